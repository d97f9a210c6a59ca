"""How much of `deedbook read`'s rate the service keeps, and a worker's memory over many pages.

python -m tests.benchmarks.reading_service rate CORPUS
python -m tests.benchmarks.reading_service memory CORPUS
"""

import os
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from itertools import cycle, islice
from pathlib import Path

from tests.benchmarks.reading import command_for, corpus_pages, timed
from tests.support.processes import served
from tests.support.service import SETTLED, ok

WORKERS = len(os.sched_getaffinity(0))


def rate(images):
    """The service is timed from the first upload until the last version awaits review, one document a page."""
    timed(command_for("deedbook", images[:1]))
    alone = timed(command_for("deedbook", images))[1]
    with tempfile.TemporaryDirectory() as folder, served(Path(folder, "data"), ocr_workers=WORKERS) as server:
        server.ready()
        api = server.api
        began = time.perf_counter()
        with ThreadPoolExecutor(2) as threads:
            uploads = threads.map(
                lambda image: ok(api.upload((image.name, image.read_bytes()), headers={"Prefer": "respond-async"})),
                images,
            )
            for version in reversed(list(uploads)):
                while (state := api.status(version)["state"]) not in SETTLED:
                    time.sleep(0.25)
                assert state == "review_required", state
        through = time.perf_counter() - began
    print(f"{len(images)} pages: read {alone:.1f} s, the service {through:.1f} s, {alone / through:.0%} of the rate")


def memory(images, pages=500):
    """Sampled five times a second, over the worker and whichever replace it."""
    os.environ["DEEDBOOK_OCR_WORKERS"] = "1"
    read, seconds, peak = timed(command_for("deedbook", list(islice(cycle(images), pages))))
    print(f"{len(read)} pages on one worker in {seconds:.0f} s: at most {peak} MiB resident")


if __name__ == "__main__":
    {"rate": rate, "memory": memory}[sys.argv[1]](corpus_pages(Path(sys.argv[2]))[0])
