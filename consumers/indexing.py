"""Indexing a version's trusted text: chunk, embed, write, count, and only then record it."""

from consumers.bench import Bench
from contracts.errors import Code, Fault
from contracts.events.documents import Details
from contracts.search import Generation, Labels
from contracts.words import SYSTEM
from contracts.work import Work
from domain.chunking import chunk_text
from domain.document import Document
from domain.ledger import Transaction
from domain.version import Version
from projections.search.index import SearchIndex


def labels_of(details: Details) -> Labels:
    link = details.link
    return Labels(
        document_type=details.document_type,
        entity_type=link.type if link else None,
        entity=link.ref if link else None,
    )


def write_generation(bench: Bench, index: SearchIndex, document: Document, version: Version, generation: str) -> int:
    """Returns the number of chunks, all of which the index now holds."""
    keys, embedder = bench.keys(), index.embedder
    embedder.load()
    typed = [document.details.title, *(file.name for file in version.files), document.details.notes]
    details = "\n".join(dict.fromkeys(filter(None, map(keys.unseal, typed))))
    text = bench.contents(version).text(version.text or "")
    chunks = chunk_text(text.files, details, embedder.count_tokens, embedder.max_tokens)
    written = Generation(id=generation, document_id=document.id, version_id=version.id, checksum=version.text or "")
    index.write(written, labels_of(document.details), chunks)
    if index.count(generation) != len(chunks):
        raise Fault(Code.INDEXING_FAILED, "The vector store holds another number of chunks than was written.")
    return len(chunks)


def index(bench: Bench, work: Work) -> None:
    document = bench.document(work.document_id)
    version = document.versions[work.version_id or ""]
    if version.building != work.subject:
        return
    chunks, *_ = [write_generation(bench, it, document, version, work.subject) for it in bench.indexes.all()]

    def finish(tx: Transaction) -> None:
        tx.load(Document, document.id).finish_indexing(version.id, work.subject, chunks, document.revision)

    bench.ledger.run(SYSTEM, finish)
    # A slower twin of the worker that finished this generation may have written labels that have changed since.
    if (now := bench.document(document.id)).revision != document.revision and now.state == "present":
        relabel(bench, work)


def relabel(bench: Bench, work: Work) -> None:
    while (document := bench.document(work.document_id)).state == "present":
        for index in bench.indexes.all():
            index.relabel(document.id, labels_of(document.details))
        if bench.ledger.run(SYSTEM, lambda tx: tx.load(Document, document.id).finish_relabel(document.revision)):
            return
