"""Search."""

from contracts.api.search import Hits, SearchQuery
from contracts.errors import Code, Refusal
from gateway.access import route
from gateway.call import Calling
from gateway.metrics import SEARCH_SECONDS
from projections.search.finder import find


@route("GET", "/search", "reader", query=SearchQuery)
def search(call: Calling) -> Hits:
    """Only the active version of each document answers."""
    services, query = call.services, call.query(SearchQuery)
    if len(query.q) > (most := services.policy.max_query_chars):
        raise Refusal(Code.INVALID_REQUEST, f"A query has at most {most} characters. Shorten it.")
    with SEARCH_SECONDS.labels(query.mode).time():
        return Hits(hits=find(services.tables, services.indexes.serving(), call.principal, call.installation, query))
