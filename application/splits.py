"""Proposing where a document's papers start, and splitting it there."""

from deedbook.application.splitter import Splitter
from deedbook.application.use_case import Key, run_as, run_once_as
from deedbook.application.version_store import VersionStore
from deedbook.contracts.api.splits import Parts, Split, SplitProposal, StripPage
from deedbook.contracts.errors import Code, Problem, Refusal
from deedbook.contracts.keys import Keys
from deedbook.contracts.ports import ArtifactStore, Reader
from deedbook.contracts.principal import Principal
from deedbook.contracts.splitting import CUTTABLE, HOLDERS, Section
from deedbook.contracts.texts import VersionText
from deedbook.domain.document import Document
from deedbook.domain.rights import reaches, visible_document
from deedbook.domain.splitting.parts import version_to_split
from deedbook.domain.splitting.plan import by_file, joined, numbered_through, owners_of, possible_starts
from deedbook.domain.splitting.separators import left_out
from deedbook.domain.splitting.starts import starts_of
from deedbook.domain.unit_of_work import CommandRunner, UnitOfWork
from deedbook.domain.version import Version
from deedbook.projections.queries.documents import image_url
from deedbook.projections.queries.parts import part_views
from deedbook.projections.tables import ReadTables
from deedbook.projections.views.documents import require_document


def propose(
    principal: Principal,
    runner: CommandRunner,
    artifacts: ArtifactStore,
    reader: Reader,
    document_id: str,
    up_to: int | None,
) -> SplitProposal:
    """Returns a document's pages, or its first ones, and the first of each paper among them."""
    try:
        version = run_as(principal, runner, "editor", lambda uow: version_to_split(visible_document(uow, document_id)))
        return _proposal(runner, artifacts, reader, version, up_to)
    except Refusal as refusal:
        if refusal.code not in (Code.WRONG_STATE, Code.DOCUMENT_SPLIT):
            raise
        return SplitProposal(blocked=refusal.problem)


def _proposal(
    runner: CommandRunner, artifacts: ArtifactStore, reader: Reader, version: Version, up_to: int | None
) -> SplitProposal:
    text = _text(artifacts, runner.keys(), version)
    pages, sections = numbered_through(text), sections_of(runner, artifacts, reader, version, text)
    places = [(file.file_id, page.page) for file in text.files for page in file.pages]
    possible, separators = possible_starts(sections), left_out(pages)
    pages, places = pages[:up_to], places[:up_to]
    return SplitProposal(
        version_id=version.id,
        starts=starts_of(pages, [it for it in _across_pictures(version, sections) if it.first <= len(pages)]),
        pages=[
            StripPage(
                number=page.page,
                image_url=image_url(version.id, *place) if page.has_image else None,
                label=page.lines[0].text[:100] if page.lines and not page.has_image else "",
                may_start=page.page in possible,
                separator=page.page in separators,
            )
            for page, place in zip(pages, places, strict=True)
        ],
    )


def _across_pictures(version: Version, sections: list[Section]) -> list[Section]:
    """Takes pictures that were uploaded together as the pages of one scan, and not as a paper each."""
    are_pictures = all(file.media_type.startswith("image/") for file in version.files)
    return [Section(1, sections[-1].last, "pages")] if are_pictures else sections


def split(
    principal: Principal,
    runner: CommandRunner,
    tables: ReadTables,
    artifacts: ArtifactStore,
    reader: Reader,
    key: Key,
    document_id: str,
    wanted: Split,
) -> Parts:
    """Splits a document, and returns its parts. The same request again gets the same parts."""
    with tables.connect() as connection:
        require_document(connection, principal, document_id)
    document, warnings = runner.view().load(Document, document_id), list[Problem]()
    if document.split:
        version = document.versions[document.split.version_id]
    else:
        version = run_as(principal, runner, "editor", lambda uow: _splittable(uow, document_id, wanted)[1])
    owners = None
    if version.text or version.candidate:
        text = _text(artifacts, runner.keys(), version)
        by_page = owners_of(
            numbered_through(text), sections_of(runner, artifacts, reader, version, text), wanted.starts
        )
        if len(set(by_page)) < 2:
            raise Refusal(Code.INVALID_REQUEST, "starts: This makes no cut. Name the first page of another part too.")
        owners = by_file(text, by_page)
    if document.split and document.split.owners != owners:
        raise document.split_refusal()
    if owners and not document.split:
        splitter = Splitter(runner, tables, artifacts, reader, version, owners)

        def command(uow: UnitOfWork) -> str:
            if (done := uow.load(Document, document_id).split) and done.owners == owners:
                return document_id
            source, current = _splittable(uow, document_id, wanted)
            if current.upload != version.upload:
                raise _moved(current)
            splitter.record(uow, source, current, _text(artifacts, uow.keys, current))
            return document_id

        splitter.commit(lambda: run_once_as(principal, runner, "editor", key, command, wanted))
        warnings = splitter.warnings
    with tables.fresh() as connection:
        return Parts(items=part_views(connection, principal, document_id), warnings=warnings)


def _splittable(uow: UnitOfWork, document_id: str, wanted: Split) -> tuple[Document, Version]:
    document = visible_document(uow, document_id)
    if not reaches(uow, document.entity):
        raise Refusal(Code.FORBIDDEN, "Your rights cover a further link of this document, but not its main one.")
    version = version_to_split(document)
    if wanted.version_id and document.version(wanted.version_id).upload != version.upload:
        raise _moved(version)
    return document, version


def _moved(version: Version) -> Refusal:
    detail = f"Version {version.number} has other pages. Look at the document again, then decide."
    return Refusal(Code.ACTIVE_VERSION_MOVED, detail)


def _text(artifacts: ArtifactStore, keys: Keys, version: Version) -> VersionText:
    return VersionStore(artifacts, keys, version.document_id, version.id).text(version.text or version.candidate or "")


def sections_of(
    runner: CommandRunner, artifacts: ArtifactStore, reader: Reader, version: Version, text: VersionText
) -> list[Section]:
    """Returns the sections of all of a version's files, which must still have the pages that `text` has."""
    keys, found = runner.keys(), []
    for read in text.files:
        file, sections = version.file(read.file_id), [Section(1, len(read.pages), "whole")]
        if file.media_type in (*CUTTABLE, *HOLDERS):
            with VersionStore(artifacts, keys, version.document_id, version.id).original(file) as path:
                sections = reader.sections(path, name := keys.unseal(file.name))
            if sections[-1].last != len(read.pages):
                detail = f"{name} has other pages now than when it was read. Read it again with `deedbook rebuild`."
                raise Refusal(Code.WRONG_STATE, detail)
        found.append(sections)
    return joined(found)
