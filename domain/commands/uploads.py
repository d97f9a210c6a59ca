"""Commands that take in files whose bytes are already stored."""

from dataclasses import dataclass

from contracts.api.documents import DocumentForm, VersionForm
from contracts.api.entities import EntityRef
from contracts.events.documents import Details
from contracts.events.versions import Expectation, StoredFile
from contracts.keys import Keys
from domain.document import Document
from domain.ledger import Transaction
from domain.version import Version


@dataclass(frozen=True)
class UploadedFile:
    file_id: str
    name: str
    sha256: str
    media_type: str
    size: int
    pages: int

    def sealed(self, keys: Keys, version_id: str) -> StoredFile:
        return StoredFile(
            file_id=self.file_id,
            name=keys.seal(version_id, self.name),
            sha256=keys.seal(version_id, self.sha256),
            media_type=self.media_type,
            size=self.size,
            pages=self.pages,
        )


def hashes_of(keys: Keys, version: Version) -> list[str]:
    return [keys.unseal(file.sha256) for file in version.files]


def upload_claim(tx: Transaction, entity_ref: str | None, hashes: list[str]) -> str:
    return f"upload:{tx.installation.digest(entity_ref or '', *sorted(hashes))}"


def claim_upload(tx: Transaction, document: Document, version: Version, taken: set[str] | None = None) -> None:
    """Makes the same bytes on the same entity lead to this version, unless they lead to another document."""
    link = document.details.link
    name = upload_claim(tx, link.ref if link else None, hashes_of(tx.keys, version))
    entry = tx.entry(name)
    if name not in (taken or ()) and (entry is None or entry.value == document.id):
        if entry:
            tx.release(name)
        tx.claim(name, version.id, document.id)
    if taken is not None:
        taken.add(name)


def find_duplicate(tx: Transaction, entity: EntityRef | None, hashes: list[str]) -> Version | None:
    """The latest version with these bytes on this entity. One that failed or was rejected is tried again."""
    entry = tx.entry(upload_claim(tx, tx.installation.entity(entity.type, entity.id) if entity else None, hashes))
    if entry is None:
        return None
    document = tx.load(Document, entry.value)
    same = [
        version
        for version in document.versions.values()
        if not version.gone and sorted(hashes_of(tx.keys, version)) == sorted(hashes)
    ]
    if document.active in same:
        return document.active
    if same and same[-1].state in ("failed", "rejected"):
        document.retry(same[-1].id)
    return same[-1] if same else None


def create_document(
    tx: Transaction, document_id: str, version_id: str, files: list[UploadedFile], form: DocumentForm
) -> str:
    """Returns the id of the new version, or of the one that already holds these bytes."""
    if duplicate := find_duplicate(tx, form.entity, [file.sha256 for file in files]):
        return duplicate.id
    tx.make_key(document_id)
    tx.make_key(version_id)
    document = tx.new(Document, document_id)
    document.create(
        Details(
            # A title that is only a file's name goes when that file's version is purged.
            title=tx.keys.seal(document_id, form.title) if form.title else tx.keys.seal(version_id, files[0].name),
            notes=tx.keys.seal(document_id, form.notes),
            document_type=form.document_type,
            link=tx.link(document_id, form.entity.type, form.entity.id) if form.entity else None,
        )
    )
    sealed = [file.sealed(tx.keys, version_id) for file in files]
    document.add_version(version_id, sealed, form.lane, form.activate, None)
    # Claimed without a second look, so that of two racing uploads one runs again and finds the other.
    link = document.details.link
    tx.claim(upload_claim(tx, link.ref if link else None, [file.sha256 for file in files]), version_id, document_id)
    return version_id


def add_version(
    tx: Transaction, document_id: str, version_id: str, files: list[UploadedFile], form: VersionForm
) -> str:
    """Returns the id of the new version, or of the latest one if the same upload would change nothing."""
    document = tx.load(Document, document_id)
    document.require_present()
    latest = next((version for version in reversed(document.versions.values()) if not version.gone), None)
    if latest and hashes_of(tx.keys, latest) == [file.sha256 for file in files]:
        as_asked = latest.activate == form.activate and not latest.revises
        if as_asked and latest.state in ("failed", "rejected"):
            document.retry(latest.id)
        under_way = as_asked and latest.state in ("pending", "indexing", "review_required")
        if under_way or latest.state == ("active" if form.activate else "ready"):
            return latest.id
    tx.make_key(version_id)
    expected = form.expected_active_version_id
    document.add_version(
        version_id,
        [file.sealed(tx.keys, version_id) for file in files],
        form.lane,
        form.activate,
        Expectation(active_version_id=expected) if expected else None,
    )
    claim_upload(tx, document, document.versions[version_id])
    return version_id
