"""Indexing a version's trusted text: chunk, embed, write, count, and only then record it."""

from dataclasses import dataclass

from consumers.bench import Bench
from contracts import layout
from contracts.api.rebuilds import Space
from contracts.errors import Code, Fault
from contracts.events.documents import Details
from contracts.events.spaces import SPACES, GenerationWritten
from contracts.search import Chunk, Generation, Labels
from contracts.texts import VersionText
from contracts.words import SYSTEM
from contracts.work import Work
from domain.chunking import chunk_text
from domain.document import Document
from domain.ledger import Transaction
from domain.spaces import SearchSpaces
from domain.version import Version
from projections.search.index import SearchIndex


def labels_of(details: Details) -> Labels:
    link = details.link
    return Labels(
        document_type=details.document_type,
        entity_type=link.type if link else None,
        entity=link.ref if link else None,
    )


def characters_of(text: VersionText) -> int:
    return sum(len(line.text.strip()) for file in text.files for page in file.pages for line in page.lines)


@dataclass
class Writing:
    """One generation on its way into the spaces."""

    bench: Bench
    document: Document
    version: Version
    generation: str
    text: VersionText

    def __post_init__(self) -> None:
        self.written: dict[Space, int] = {}
        """How many chunks each space has got."""
        self._touched: set[str] = set()

    def chunks(self, index: SearchIndex) -> list[Chunk]:
        keys, embedder, details = self.bench.keys(), index.embedder, self.document.details
        embedder.load()
        typed = [details.title, *(file.name for file in self.version.files), details.notes]
        about = "\n".join(dict.fromkeys(filter(None, map(keys.unseal, typed))))
        return chunk_text(self.text.files, about, embedder.count_tokens, embedder.max_tokens)

    def write(self, space: Space) -> None:
        index, version = self.bench.indexes.of(space), self.version
        chunks = self.chunks(index)
        self._touched.add(space.name)
        index.write(
            Generation(
                id=self.generation, document_id=version.document_id, version_id=version.id, checksum=version.text or ""
            ),
            labels_of(self.document.details),
            chunks,
        )
        if index.count(self.generation) != len(chunks):
            raise Fault(Code.INDEXING_FAILED, "The vector store holds another number of chunks than was written.")
        self.written[space] = len(chunks)

    def write_all(self) -> None:
        for space in self.bench.indexes.spaces().written:
            if space not in self.written:
                self.write(space)

    def finish(self, tx: Transaction) -> bool:
        """False if a switch has begun meanwhile, and `write_all` is due again. So no switch misses a generation."""
        chosen = tx.load(SearchSpaces, SPACES)
        spaces = chosen.spaces.written if chosen.turn else list(self.written)
        if any(space not in self.written for space in spaces):
            return False
        document = tx.load(Document, self.document.id)
        if document.versions[self.version.id].building == self.generation:
            document.finish_indexing(self.version.id, self.generation, self.written[spaces[0]], self.document.revision)
            self.note(tx, spaces[1] if len(spaces) > 1 else None)
        return True

    def note(self, tx: Transaction, building: Space | None) -> None:
        characters, chunks = characters_of(self.text), self.written[building] if building else None
        tx.note(GenerationWritten(generation_id=self.generation, characters=characters, next_chunks=chunks))

    def tidy(self) -> None:
        """For after the writes, which may have come later than a relabelling, or than the deletion of their space."""
        bench, spaces = self.bench, self.bench.indexes.spaces()
        for name in self._touched - {space.name for space in (spaces.serving, spaces.wanted) if space}:
            if name not in spaces.retired:
                bench.indexes.delete(name)
            bench.artifacts.delete(layout.chunks(self.document.id, self.version.id, self.generation, name))
        if bench.document(self.document.id).revision != self.document.revision:
            _relabel(bench, self.document.id)


def index(bench: Bench, work: Work) -> None:
    document = bench.document(work.document_id)
    version = document.versions[work.version_id or ""]
    if version.building != work.subject:
        return
    writing = Writing(bench, document, version, work.subject, bench.contents(version).text(version.text or ""))
    try:
        writing.write_all()
        while not bench.ledger.run(SYSTEM, writing.finish):
            writing.write_all()
    finally:
        writing.tidy()


def relabel(bench: Bench, work: Work) -> None:
    _relabel(bench, work.document_id)


def _relabel(bench: Bench, document_id: str) -> None:
    while (document := bench.document(document_id)).state == "present":
        for index in bench.indexes.all():
            index.relabel(document.id, labels_of(document.details))
        if bench.ledger.run(SYSTEM, lambda tx: tx.load(Document, document.id).finish_relabel(document.revision)):
            return
