"""Taking files in."""

import time
from collections.abc import Callable
from contextlib import suppress

import anyio
from anyio import to_thread
from litestar import Response
from litestar.params import FromPath

from contracts.api.base import Body
from contracts.api.documents import DocumentForm, Ingestion, Receipt, UploadForm, VersionForm
from contracts.errors import Code, Refusal, Unavailable
from contracts.pages import FileReading
from contracts.texts import ManifestFile
from contracts.words import new_id
from domain.commands import uploads
from domain.commands.uploads import UploadedFile
from domain.document import Document
from domain.ledger import Transaction
from gateway.access import route
from gateway.call import Call, Calling, validated
from gateway.staging import Upload, staged
from projections.shelf import get_ingestion
from projections.views.documents import require_document

Command = Callable[[Transaction, str, list[UploadedFile]], str]


@route("POST", "/documents", "editor", form=DocumentForm, status=202)
async def upload_document(call: Calling) -> Response[Receipt]:
    """201 if it needed no OCR and is finished, else 202. 200 if these bytes are already on this entity."""
    async with staged(call) as upload:
        form, document_id = validated(DocumentForm, upload.fields), new_id()
        await to_thread.run_sync(call.require_reach, form.entity)

        def command(tx: Transaction, version_id: str, files: list[UploadedFile]) -> str:
            return uploads.create_document(tx, document_id, version_id, files, form)

        version_id, is_new = await to_thread.run_sync(_accept, call, document_id, upload, form, command)
    return await _answer(call, version_id, is_new)


@route("POST", "/documents/{document_id:str}/versions", "editor", form=VersionForm, status=202)
async def upload_version(call: Calling, document_id: FromPath[str]) -> Response[Receipt]:
    """As for a new document. 200 if the latest version already holds these bytes."""

    def require_visible() -> None:
        with call.tables() as tables:
            require_document(tables, call.principal, document_id)

    await to_thread.run_sync(require_visible)
    async with staged(call) as upload:
        form = validated(VersionForm, upload.fields)

        def command(tx: Transaction, version_id: str, files: list[UploadedFile]) -> str:
            return uploads.add_version(tx, document_id, version_id, files, form)

        version_id, is_new = await to_thread.run_sync(_accept, call, document_id, upload, form, command)
    return await _answer(call, version_id, is_new)


@route("POST", "/docs/text/extract", "editor", form=Body)
async def extract_text(call: Calling) -> FileReading:
    """Reads one file as `deedbook read --json` does, and stores nothing."""
    async with staged(call) as upload:
        validated(Body, upload.fields)
        if len(upload.files) > 1:
            raise Refusal(Code.INVALID_REQUEST, "Send one file a request.")
        # Waiting for OCR must not take the threads that serve other requests.
        alone = anyio.CapacityLimiter(1)
        return await to_thread.run_sync(
            call.services.reader.read, upload.files[0].path, upload.files[0].name, limiter=alone
        )


def _accept(call: Call, document_id: str, upload: Upload, form: UploadForm, command: Command) -> tuple[str, bool]:
    """Bytes first, then the event. Returns the version's id, and whether it is new."""
    files = []
    for file in upload.files:
        facts = call.services.reader.inspect(file.path, file.name)
        files.append(UploadedFile(file.file_id, file.name, file.sha256, facts.media_type, file.size, facts.pages))
    new = new_id()
    contents, kept = call.services.contents(document_id, new), False
    try:
        listed = [ManifestFile.model_validate(file, from_attributes=True) for file in files]
        contents.write_manifest(call.installation, listed)
        for file in upload.files:
            contents.write_original(file.file_id, file.path)
        # If the commit ends in anything but an answer, it may have happened. The sweeper then finds out.
        kept = True
        sent = [form, *(f"{file.sha256} {file.name}" for file in files)]
        version_id = call.run_once(lambda tx: command(tx, new, files), *sent)  # type: ignore[arg-type]
        kept = version_id == new
        return version_id, kept
    except Refusal:
        kept = False
        raise
    except Unavailable as error:
        if kept and error.code is Code.STORAGE_FULL:  # That is an answer, and each new try would take more room.
            kept = new in call.services.ledger.view().load(Document, document_id).versions
        raise
    finally:
        if not kept:
            with suppress(Unavailable):
                contents.delete()


async def _answer(call: Call, version_id: str, is_new: bool) -> Response[Receipt]:
    def look() -> Ingestion:
        with call.services.tables.fresh() as tables:
            return get_ingestion(tables, call.principal, version_id)

    waits = is_new and "respond-async" not in call.request.headers.get("prefer", "")
    deadline, pause = time.monotonic() + waits * call.services.policy.upload_wait_seconds, 0.02
    while True:
        ingestion = await to_thread.run_sync(look)
        needs_ocr = ingestion.phase == "ocr" or ingestion.reviewer is not None
        if needs_ocr or ingestion.state not in ("pending", "indexing") or time.monotonic() >= deadline:
            break
        await anyio.sleep(pause)
        pause = min(pause * 1.3, 0.2)
    finished = waits and not needs_ocr and ingestion.state in ("ready", "active", "superseded")
    status = 201 if finished else 202 if is_new else 200
    return Response(ingestion.receipt, status_code=status, headers={"Location": ingestion.receipt.status_url})
