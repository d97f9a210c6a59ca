"""A Qdrant server, and the collections that hold our spaces on it.

A space's collections are numbered. The lowest answers; a higher one is a compacted copy in the making, which takes
over at the moment the lower is deleted.
"""

import re
import warnings
from collections.abc import Iterator
from contextlib import contextmanager

from qdrant_client import QdrantClient, models
from qdrant_client.common.client_exceptions import QdrantException
from qdrant_client.http.exceptions import ApiException, UnexpectedResponse

from contracts.errors import Code, Unavailable
from contracts.vectors import FILTERED_FIELDS

TIMEOUT_SECONDS = 20
_NAME = re.compile(r"deedbook_(?P<space>.+)_(?P<number>\d+)")


class Gone(Unavailable):
    """A collection was deleted under us, by a compaction or by hand."""


class Server:
    def __init__(self, client: QdrantClient) -> None:
        self.client = client

    @classmethod
    def at(cls, url: str, api_key: str | None) -> "Server":
        return cls(QdrantClient(url, api_key=api_key, timeout=TIMEOUT_SECONDS, check_compatibility=False))

    def spaces(self) -> list[str]:
        return sorted({name["space"] for name in self._names()})

    def numbers(self, space: str) -> list[int]:
        return sorted(int(name["number"]) for name in self._names() if name["space"] == space)

    def create(self, name: str, dimensions: int) -> None:
        """Another process may be creating it too."""
        with reporting():
            try:
                self.client.create_collection(
                    name,
                    vectors_config={"dense": models.VectorParams(size=dimensions, distance=models.Distance.DOT)},
                    sparse_vectors_config={"sparse": models.SparseVectorParams(modifier=models.Modifier.IDF)},
                )
            except UnexpectedResponse:
                if not self.client.collection_exists(name):
                    raise

    def index_fields(self, name: str) -> None:
        with reporting(), warnings.catch_warnings(action="ignore"):  # The client's local mode has no indexes.
            for field in set(FILTERED_FIELDS) - self.client.get_collection(name).payload_schema.keys():
                self.client.create_payload_index(name, field, models.PayloadSchemaType.KEYWORD)

    def delete_space(self, space: str) -> None:
        with reporting():
            for number in reversed(self.numbers(space)):
                self.client.delete_collection(collection(space, number))

    def close(self) -> None:
        self.client.close()

    def _names(self) -> list[re.Match[str]]:
        with reporting():
            return [
                name for found in self.client.get_collections().collections if (name := _NAME.fullmatch(found.name))
            ]


def collection(space: str, number: int) -> str:
    return f"deedbook_{space}_{number}"


@contextmanager
def reporting() -> Iterator[None]:
    gone = Gone(Code.VECTORS_UNAVAILABLE, "The Qdrant server does not have the collection. Check DEEDBOOK_QDRANT_URL.")
    try:
        yield
    except UnexpectedResponse as error:
        if error.status_code == 404:
            raise gone from error
        remedy = "Check DEEDBOOK_QDRANT_API_KEY." if error.status_code in (401, 403) else "See its log."
        raise Unavailable(
            Code.VECTORS_UNAVAILABLE, f"The Qdrant server answered {error.status_code}. {remedy}"
        ) from error
    except (ApiException, QdrantException) as error:
        raise Unavailable(
            Code.VECTORS_UNAVAILABLE, "The Qdrant server does not answer. Check it, and DEEDBOOK_QDRANT_URL."
        ) from error
    except ValueError as error:
        if re.fullmatch("Collection .* not found", str(error)):  # The local mode's 404
            raise gone from error
        raise
