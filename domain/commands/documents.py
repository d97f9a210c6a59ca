"""Commands on a document that exists."""

from contracts.api.documents import DocumentPatch
from contracts.events.base import Link
from contracts.store import Entry
from contracts.words import Lane
from domain.commands.uploads import claim_upload, hashes_of, upload_claim
from domain.document import Document
from domain.ledger import Transaction


def change_details(tx: Transaction, document_id: str, patch: DocumentPatch) -> None:
    document = tx.load(Document, document_id)
    document.require_present()
    before = document.details
    update: dict[str, object] = {"document_type": patch.document_type or before.document_type}
    for name, text, sealed in (("title", patch.title, before.title), ("notes", patch.notes, before.notes)):
        if text is not None and text != tx.keys.unseal(sealed):
            update[name] = tx.keys.seal(document_id, text)
    link = tx.link(document_id, patch.entity.type, patch.entity.id) if patch.entity else None
    moves = patch.relinks and _ref(link) != _ref(before.link)
    document.change(before.model_copy(update=update | ({"link": link} if moves else {})))
    if moves:
        _renew_upload_claims(tx, document, _ref(before.link))


def _ref(link: Link | None) -> str | None:
    return link.ref if link else None


def _renew_upload_claims(tx: Transaction, document: Document, old_ref: str | None) -> None:
    taken: set[str] = set()
    for version in document.versions.values():
        if not version.gone:
            old = tx.entry(upload_claim(tx, old_ref, hashes_of(tx.keys, version)))
            if old and old.value == document.id:
                tx.release(old.name)
            claim_upload(tx, document, version, taken)


def add_revision(
    tx: Transaction, document_id: str, source_id: str, key: Entry, candidate: str, flags: int, lane: Lane
) -> str:
    """The new version's id is the owner of `key`, under which its files and its candidate are already stored."""
    document, version_id = tx.load(Document, document_id), key.owner
    tx.make_key(version_id, key)
    files = [
        file.model_copy(
            update={part: tx.keys.seal(version_id, tx.keys.unseal(getattr(file, part))) for part in ("name", "sha256")}
        )
        for file in document.version(source_id).files
    ]
    document.revise(source_id, version_id, files, candidate, flags, lane)
    return version_id


def purge_version(tx: Transaction, document_id: str, version_id: str) -> None:
    document = tx.load(Document, document_id)
    document.purge(version_id)
    tx.shred(version_id)
    _renew_upload_claims(tx, document, _ref(document.details.link))
    if document.details.title.owner == version_id:
        heir = document.active or next((other for other in document.versions.values() if not other.gone), None)
        title = heir.files[0].name if heir else tx.keys.seal(document_id, "Untitled")
        document.change(document.details.model_copy(update={"title": title}))


def erase_document(tx: Transaction, document_id: str) -> None:
    document = tx.load(Document, document_id)
    document.erase()
    tx.shred(document_id, *document.versions)
