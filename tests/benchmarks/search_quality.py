"""nDCG@10 of each search mode through the HTTP API.

    python -m tests.benchmarks.search_quality FOLDER...

Each folder has `corpus.jsonl` and `queries.jsonl`, or is a folder of such folders. Every document is uploaded as a
text file that is named by its id. A query asks for ten hits, which are reduced to their documents.
"""

import argparse
import math
import tempfile
from pathlib import Path
from statistics import mean

from tests.benchmarks.search_service import enqueue, rows, served, wait_until_active

MODES = ("keyword", "semantic", "hybrid")


def ndcg(ranked, relevant):
    gains = [1 / math.log2(place + 2) for place in range(10)]
    found = sum(gain for gain, name in zip(gains, dict.fromkeys(ranked), strict=False) if name in relevant)
    return found / sum(gains[: len(relevant)])


def measure(corpus):
    with tempfile.TemporaryDirectory() as folder, served(Path(folder)) as api:
        versions = {row["id"]: enqueue(api, row["id"], row["text"]) for row in rows(corpus / "corpus.jsonl")}
        wait_until_active(api, versions.values())
        names = {version["documentId"]: name for name, version in versions.items()}
        queries = rows(corpus / "queries.jsonl")

        def score(query, mode):
            hits = api.search(query["text"], mode=mode, limit=10)
            return ndcg([names[hit["documentId"]] for hit in hits], set(query["relevant"]))

        scores = [f"{mean(score(query, mode) for query in queries):.3f}" for mode in MODES]
    print("|", " | ".join([corpus.name, str(len(versions)), str(len(queries)), *scores]), "|", flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("folders", nargs="+", type=Path)
    corpora = [found.parent for folder in parser.parse_args().folders for found in sorted(folder.rglob("corpus.jsonl"))]
    print(f"| Set | Documents | Queries | {' | '.join(MODES)} |\n{'|---' * 6}|")
    for corpus in corpora:
        measure(corpus)


if __name__ == "__main__":
    main()
