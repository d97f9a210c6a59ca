"""How long a person's one-page scan waits while an import of 200 scans is queued, with two OCR workers.

The log says how many of the import's pages were finished between the moment the person's page was queued and the
moment it was read. Each worker finishes the page in hand, and the other worker may finish one more meanwhile.
"""

import argparse
import statistics
import tempfile
import time
from pathlib import Path

from tests.benchmarks.workers import read
from tests.benchmarks.workers_scans import drawn_scan
from tests.support.deployments import DEPLOYMENTS, empty_deployment
from tests.support.processes import served
from tests.support.service import ok, until

SCANS, PAGES, TRIES = 200, 2, 7


def overtaken(api):
    """For the latest upload."""
    mine = api.events(documentId=api.json("/documents", limit=1)["items"][0]["documentId"])
    queued, finished = (
        next(it["position"] for it in mine if it["type"] == name) for name in ("page.judged", "page.read")
    )
    return sum(it["position"] < finished for it in api.events(type="page.read", after=queued))


def measure(deployment):
    with tempfile.TemporaryDirectory() as folder, empty_deployment(deployment) as settings:
        wide = {"kafka_partitions": 12} if settings else {}
        with served(Path(folder, "data"), ocr_workers=2, **settings | wide) as server:
            api = server.ready().api
            read(api, drawn_scan(4))
            alone = [read(api, drawn_scan(1)) for _ in range(3)]
            scan = drawn_scan(PAGES)
            for number in range(SCANS):
                file = (f"{number}.pdf", scan + f"%{number}\n".encode())
                ok(api.upload(file, lane="import", headers={"Prefer": "respond-async"}))

            def queues():
                return server.health()["parts"]["queues"]["figures"]

            until(lambda: time.sleep(0.5) or "extract.import" not in queues(), 600)
            most, behind, passed = queues()["ocr.import"], [], []
            for _ in range(TRIES):
                behind.append(read(api, drawn_scan(1)))
                passed.append(overtaken(api))
            return (
                f"| {deployment} | {most:.0f} to {queues()['ocr.import']:.0f} | {statistics.median(alone):.1f} "
                f"| {statistics.median(behind):.1f} | {max(behind):.1f} | {', '.join(map(str, passed))} |"
            )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--on", nargs="+", choices=DEPLOYMENTS, default=DEPLOYMENTS)
    rows = [measure(deployment) for deployment in parser.parse_args().on]
    print("| Deployment | Import pages queued | Alone, s | Median, s | Worst, s | Import pages finished meanwhile |")
    print("|---" * 6 + "|", *rows, sep="\n")
