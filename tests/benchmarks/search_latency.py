"""How long a hybrid search takes through HTTP, against the bare embedding plus engine query.

    python -m tests.benchmarks.search_latency FOLDER [--chunks 25000 250000] [--documents 500] [--idle-only]

FOLDER has `corpus.jsonl` and `queries.jsonl`. The documents are uploaded. With the server stopped, their chunks
are then multiplied: the corpus's sentences, an invoice number and an amount each, and a random dense vector.
"Bare" is fastembed with its own defaults, and one Qdrant Edge query for ten points that fuses both vectors, with the
same filter, on the same shard and with no server running.
"""

import argparse
import random
import shutil
import tempfile
import threading
import time
from collections import deque
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager
from functools import partial
from pathlib import Path

import numpy as np
import psutil
import qdrant_edge as edge

from deedbook.contracts.search import Chunk, Generation, Labels
from deedbook.contracts.vectors import Probe
from deedbook.ops.settings import Settings
from deedbook.ops.wiring import open_parts
from deedbook.projections.search.query import parse
from deedbook.projections.views.generations import generations
from tests.benchmarks.search_service import enqueue, rows, served, wait_until_active
from tests.support.service import Api

FILTERS = {
    "none": {},
    "a type, 50%": {"documentType": "bill"},
    "an entity, 1%": {"entityType": "property", "entityId": "0"},
}


def upload(folder, count):
    """Returns the payload of one point of each document, with the id of its file."""
    with served(folder) as api:
        links = [{"entityType": "property", "entityId": str(number % 100)} for number in range(count)]
        kinds = [{"documentType": ("bill", "contract")[number % 2]} for number in range(count)]
        versions = [enqueue(api, f"scan{n}", f"Seed {n}", **links[n], **kinds[n]) for n in range(count)]
        wait_until_active(api, versions)
        files = {version["versionId"]: api.status(version)["files"][0]["fileId"] for version in versions}
    with opened_index(folder) as index:
        [matches] = index.vectors.query([Probe([1.0] * index.embedder.dimensions, 10 * count)])
    payloads = {match.payload["version_id"]: match.payload for match in matches}
    return [payloads[version] | {"file_id": file_id} for version, file_id in files.items()]


@contextmanager
def opened_index(folder):
    with open_parts(Settings(data=folder / "data", ocr_enabled=False)) as parts:
        yield parts.indexes.serving()


def multiply(folder, documents, sentences, pages):
    """Gives each document a chunk for each of `pages`."""
    chance, noise = random.Random(0), np.random.default_rng(0)

    def vectors(texts):
        drawn = noise.standard_normal((len(texts), 384), dtype=np.float32)
        return (drawn / np.linalg.norm(drawn, axis=1, keepdims=True)).tolist()

    def text():
        bill = f"Invoice {chance.randrange(10**5):05}-K-{chance.randrange(100)} of {chance.uniform(1, 5000):,.2f} EUR."
        return " ".join([*chance.sample(sentences, 5), bill])

    shutil.rmtree(folder / "data/vectors")
    with opened_index(folder) as index:
        index.embedder.embed = vectors
        for document in documents:
            chunks = [Chunk(text=text(), file_id=document["file_id"], page=page) for page in pages]
            index.write(Generation(id=document["generation_id"], **document), Labels(**document), chunks)
    # Or else the server would take the index for damaged, and put the uploaded texts back in it.
    with open_parts(Settings(data=folder / "data", ocr_enabled=False)) as parts, parts.tables.connect() as connection:
        connection.execute(generations.update().values(chunks=len(pages)))
        connection.commit()


def timed(ask, queries):
    """p50 and p95 in milliseconds."""
    for query in queries[:20]:
        ask(query)
    times = []
    for query in queries:
        began = time.perf_counter()
        ask(query)
        times.append(1000 * (time.perf_counter() - began))
    return np.percentile(times, [50, 95])


def english_terms(query):
    return {term: it for term, it in parse(query, "en").terms.items() if term.startswith("en:") or ":" not in term}


def bare(folder, queries, entity):
    with opened_index(folder) as index:
        terms = {query: index.hashed(english_terms(query)) for query in queries}
        name, files = index.embedder.model.name, index.embedder.model.fetch()
        index.embedder.load()  # It tells fastembed of the model.
    from fastembed import TextEmbedding

    model = TextEmbedding(name, str(files), specific_model_path=str(files))
    shard = edge.EdgeShard.load(str(next(folder.glob("data/vectors/*/*/"))))

    def ask(only, query):
        [dense] = model.query_embed(query)
        sparse = edge.SparseVector(list(terms[query]), list(terms[query].values()))
        halves = [edge.Query.Nearest(dense.tolist(), "dense"), edge.Query.Nearest(sparse, "sparse")]
        prefetches = [edge.Prefetch(10, half, filter=only) for half in halves]
        shard.query(edge.QueryRequest(10, query=edge.Fusion.Rrf(60), prefetches=prefetches, with_payload=True))

    def having(field, value):
        return edge.Filter(must=[edge.FieldCondition(field, match=edge.MatchValue(value))])

    with closing(shard):
        conditions = [None, having("document_type", "bill"), having("entity", entity)]
        return [timed(partial(ask, only), queries) for only in conditions]


def through_http(api, queries):
    def ask(filters, query):
        return api.search(query, **filters)

    times = [timed(partial(ask, filters), queries) for filters in FILTERS.values()]
    assert all(any(len(ask(filters, query)) == 10 for query in queries) for filters in FILTERS.values())
    return times


@contextmanager
def importing(url, texts):
    """Keeps the server's import lane busy."""
    stop = threading.Event()

    def feed():
        with Api(url) as api:
            waiting = deque()
            while not stop.is_set():
                text = " ".join(random.sample(texts, 40))
                waiting.append(enqueue(api, "import", text, documentType="report"))
                while len(waiting) > 5 and api.status(waiting[0])["state"] != "active":
                    time.sleep(0.2)
                if len(waiting) > 5:
                    waiting.popleft()
            wait_until_active(api, waiting)

    with ThreadPoolExecutor(1) as pool:
        feeding = pool.submit(feed)
        try:
            yield
        finally:
            stop.set()
            feeding.result()


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--chunks", nargs="+", type=int, default=[25_000, 250_000])
    parser.add_argument("--documents", type=int, default=500)
    parser.add_argument("--idle-only", action="store_true", help="leaves out the timing during an import")
    options = parser.parse_args()
    sentences = [part + "." for row in rows(options.folder / "corpus.jsonl") for part in row["text"].split(". ")]
    queries = [row["text"] for row in rows(options.folder / "queries.jsonl")]
    queries = random.Random(0).sample(queries, min(len(queries), 100))
    print("| Chunks | Filter | Bare p50, p95 | HTTP p50, p95 | Ratio of p50 | During an import | Server MiB |")
    print("|---" * 7 + "|")
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        documents = upload(folder, options.documents)
        for chunks in options.chunks:
            multiply(folder, documents, sentences, range(1, chunks // options.documents + 1))
            floors = bare(folder, queries, documents[0]["entity"])
            with served(folder) as api:
                idle = through_http(api, queries)
                memory = psutil.Process(api.process.pid).memory_info().rss >> 20
                busy = [None] * len(FILTERS)
                if not options.idle_only:
                    with importing(api.url, sentences):
                        busy = through_http(api, queries)
            assert "index.incomplete" not in (folder / "log").read_text()
            for label, *times in zip(FILTERS, floors, idle, busy, strict=True):
                floor, quiet, loaded = ("" if it is None else f"{it[0]:.1f}, {it[1]:.1f} ms" for it in times)
                ratio = times[1][0] / times[0][0]
                print(f"| {chunks:,} | {label} | {floor} | {quiet} | {ratio:.1f} | {loaded} | {memory} |", flush=True)


if __name__ == "__main__":
    main()
