"""Reading a version's files again for a rebuild. What comes of it is the approved text itself, or a review."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass

from consumers.bench import Bench
from contracts.errors import Code, DeedbookError, Fault, Refusal
from contracts.events.versions import StoredFile
from contracts.pages import FileText
from contracts.texts import Change, VersionText
from contracts.words import SYSTEM, new_id
from domain.commands.documents import add_revision
from domain.document import Document
from domain.ledger import Transaction
from domain.reading.quality import require_legible
from domain.rereading import flagged, with_corrections, wording
from domain.version import Version
from projections.contents import Contents


@dataclass
class Rereading:
    bench: Bench
    document: Document
    version: Version

    def __post_init__(self) -> None:
        self.ocr_applied = False
        try:
            files = [self._read(file) for file in self.version.files]
        except DeedbookError:
            raise
        except Exception as error:
            raise Fault(Code.READING_FAILED, "An unexpected error while reading.") from error
        self._fresh = VersionText(reading=self.version.reading, files=files)
        self._corrected = with_corrections(self._fresh, self._reviews(self.version))

    def _read(self, file: StoredFile) -> FileText:
        reader, name = self.bench.reader, self.bench.keys().unseal(file.name)
        # One reader is left to people's uploads.
        with (
            self.bench.contents(self.version).original(file) as path,
            ThreadPoolExecutor(max(reader.ocr_workers - 1, 1)) as threads,
        ):
            extracted = reader.extract(path, name)
            pages = list(threads.map(lambda it: it.text or reader.ocr(path, name, it.judgement.page), extracted))
        self.ocr_applied |= any(it.text is None for it in extracted)
        require_legible(name, pages)
        return FileText(file_id=file.file_id, pages=pages)

    def _reviews(self, version: Version) -> list[list[Change]]:
        """The changes of every review that this version's text has been through, the oldest first."""
        versions, keys = self.document.versions, self.bench.keys()
        reviews = self._reviews(versions[version.revises]) if version.revises else []
        for file_id, source_id in version.reused.items():
            source, same = versions[source_id], keys.unseal(version.file(file_id).sha256)
            twin = next((it.file_id for it in source.files if keys.unseal(it.sha256) == same), None)
            reviews += [
                [change.model_copy(update={"file_id": file_id}) for change in changes if change.file_id == twin]
                for changes in self._reviews(source)
            ]
        if version.corrections:
            with suppress(Refusal):  # They were purged. The review then offers the approved lines as suggestions.
                reviews.append(self.bench.contents(version).changes(version.corrections).changes)
        return reviews

    def restore(self) -> VersionText | None:
        """Stores the lost text again, if the reading has exactly the hash that the log has of it."""
        keys, contents = self.bench.keys(), self.bench.contents(self.version)
        for text in (self._corrected, self._fresh):
            for reading in {version.reading for version in self.document.versions.values()}:
                same = text.model_copy(update={"reading": reading})
                content = same.model_dump_json(exclude_defaults=True).encode()
                if keys.digest(self.version.id, content) == self.version.text:
                    contents.write_text(same)
                    return same
        return None

    def differs_from(self, text: VersionText) -> bool:
        return wording(self._corrected) != wording(text)

    def propose(self, approved: VersionText | None, finish: Callable[[Transaction, str], bool]) -> None:
        """Puts the reading up for review, unless it is there already.

        `finish` gets the version in review, and says whether it was still wanted.
        """
        bench, source = self.bench, self.version
        keys, candidate = bench.keys(), flagged(self._corrected, self._fresh, approved)
        key = keys.make(new_id())
        new = Contents(bench.artifacts, keys, source.document_id, key.owner)

        def command(tx: Transaction) -> None:
            waiting = self._in_review(tx.load(Document, source.document_id))
            if finish(tx, waiting or key.owner) and not waiting:
                add_revision(tx, source.document_id, source.id, key, digest, candidate.flag_count, "import")

        try:
            new.copy_originals(bench.ledger.installation, bench.contents(source), source.files)
            digest = new.write_text(candidate)
            bench.ledger.run(SYSTEM, command)
        finally:
            made = bench.document(source.document_id).versions.get(key.owner)
            if made is None or made.gone:
                new.delete()

    def _in_review(self, document: Document) -> str | None:
        for other in document.versions.values():
            if other.state == "review_required" and other.revises == self.version.id:
                with suppress(Refusal):
                    if not self.differs_from(self.bench.contents(other).text(other.candidate or "")):
                        return other.id
        return None
