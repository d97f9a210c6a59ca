"""Splitting a batch, a mail, an mbox or a ZIP into documents."""

from litestar.params import FromPath, JSONBody

from deedbook.application import splits
from deedbook.contracts.api.splits import FirstPages, Parts, Split, SplitProposal
from deedbook.gateway.access import route
from deedbook.gateway.dependencies import Artifacts, Caller, Key, Query, Reader, Runner, Tables

SPLIT = "/documents/{document_id:str}/split"


@route("GET", SPLIT, "editor", pool="images")
def propose_split(
    principal: Caller,
    runner: Runner,
    artifacts: Artifacts,
    reader: Reader,
    document_id: FromPath[str],
    params: Query[FirstPages],
) -> SplitProposal:
    """Lists a document's pages, and proposes where each paper starts. It changes nothing."""
    return splits.propose(principal, runner, artifacts, reader, document_id, params.up_to)


@route("POST", SPLIT, "editor", status=201, pool="uploads")
def split_document(
    principal: Caller,
    runner: Runner,
    tables: Tables,
    artifacts: Artifacts,
    reader: Reader,
    key: Key,
    document_id: FromPath[str],
    data: JSONBody[Split],
) -> Parts:
    """Makes a document of each part, with the text and the review that its pages have, and answers with these."""
    return splits.split(principal, runner, tables, artifacts, reader, key, document_id, data)


ROUTES = [propose_split, split_document]
