"""Chunk text, which the vector store must not hold: one artifact a generation and space, one JSON line a chunk."""

import time
from concurrent.futures import ThreadPoolExecutor

from pydantic import ValidationError

from contracts import layout
from contracts.errors import Code, Refusal
from contracts.ports import ArtifactStore
from contracts.search import Chunk, Generation
from contracts.vectors import Payload

REMOTE_SECONDS = 0.002
"""A read that takes longer has crossed a network, so the next ones are worth a thread each."""


class ChunkStore:
    def __init__(self, artifacts: ArtifactStore, space: str) -> None:
        self._artifacts = artifacts
        self._space = space
        self._pool = ThreadPoolExecutor(10, thread_name_prefix="chunks")

    def put(self, generation: Generation, chunks: list[Chunk]) -> list[tuple[int, int]]:
        """Returns each chunk's offset and length."""
        content = bytearray()
        places = []
        for chunk in chunks:
            line = chunk.model_dump_json(exclude_defaults=True).encode() + b"\n"
            places.append((len(content), len(line)))
            content += line
        self._artifacts.put(self._key(generation.document_id, generation.version_id, generation.id), bytes(content))
        return places

    def get(self, points: list[Payload]) -> list[Chunk | None]:
        """None for a chunk whose artifact has just been deleted or written anew."""
        began = time.perf_counter()
        chunks = [self._one(point) for point in points[:1]]
        each = self._pool.map if time.perf_counter() - began > REMOTE_SECONDS else map
        return [*chunks, *each(self._one, points[1:])]

    def close(self) -> None:
        self._pool.shutdown(wait=False)

    def _one(self, point: Payload) -> Chunk | None:
        key = self._key(point["document_id"], point["version_id"], point["generation_id"])
        try:
            return Chunk.model_validate_json(self._artifacts.get(key, point["offset"], point["length"]))
        except ValidationError:
            return None
        except Refusal as refusal:
            if refusal.code != Code.ARTIFACT_MISSING:
                raise
            return None

    def _key(self, document_id: str, version_id: str, generation_id: str) -> str:
        return layout.chunks(document_id, version_id, generation_id, self._space)
