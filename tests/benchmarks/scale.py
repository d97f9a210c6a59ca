"""Do a long file and a big store cost in proportion? Each is measured at a tenth of its size too, on a real server.

python -m tests.benchmarks.scale [--deployment cluster] [--pages 1000] [--documents 100000] [--keep FOLDER]

Work on a whole file or store should grow about tenfold, and an upload, an erasure or a page of a list not at all.
A quiet day is 20 uploads, a changed title and an erasure. Figures of requests are medians. The two sizes take turns,
request by request, since a machine's speed drifts: a measurement is a generator that yields after each turn.
"""

import os
import re
import statistics
import subprocess
import tempfile
import time
from collections import defaultdict
from contextlib import ExitStack, contextmanager
from functools import partial
from itertools import zip_longest
from pathlib import Path
from unittest.mock import patch

import click
import psutil

from deedbook.adapters.reader.process_pool import IDLE_SECONDS
from deedbook.ops.wiring import make_sweeper, open_parts
from tests.benchmarks.scale_store import BATCH, grow
from tests.support.deployments import DEPLOYMENTS, empty_deployment
from tests.support.files import native_pdf, scanned_pdf, word
from tests.support.papers import bill, change, supplier
from tests.support.processes import COMMAND, served
from tests.support.service import ok, settings_for, until

FUTURE, PAST = "2999-01-01", "2001-01-01"
NAMED_SEARCH = "/search?q=water+bill+of+Supplier+7+in+March+2024"
# A filter that matches nothing is the worst case: no page fills, so nothing ends the scan.
READS = [
    "/documents",
    "/documents?q=Supplier",
    "/documents?q=nowhere",
    "/documents?state=active",
    "/documents?state=review_required",
    "/documents?documentType=bill",
    "/documents?documentType=photo",
    "/documents?entityType=party",
    "/documents?entityType=property&entityId=property-1",
    "/documents?uploader=nobody",
    f"/documents?since={FUTURE}",
    f"/documents?until={PAST}",
    "/documents?issuer=Supplier+7&minTotal=500",
    "/documents?issuer=nobody",
    "/documents?endsAfter=2025-06-01&endsBefore=2025-08-30",
    "/documents?duplicate=true",
    "/documents?duplicate=false",
    "/documents?sort=-total",
    "/ingestions",
    "/ingestions?state=review_required",
    "/ingestions?lane=import",
    "/ingestions?flagged=true",
    "/entities?q=nowhere",
    "/audit?order=newest",
    "/audit?type=document.erased",
    "/audit?type=maintenance",
    "/audit?actor=nobody",
    f"/audit?since={FUTURE}",
    "/overview",
    "/metrics",
    "/search?q=rent",
    NAMED_SEARCH,
    "/totals?entityType=property&entityId=property-1&groupBy=month,service",
    "/totals?service=water&dateFrom=2025-01-01&dateTo=2025-12-31",
    "/totals?groupBy=month,service",
]
ROUNDS = 7
SCOPED_READS = [
    "/documents",
    "/ingestions",
    "/entities",
    "/audit?order=newest",
    "/overview",
    "/search?q=rent",
    NAMED_SEARCH,
]
PORTFOLIO = ("party", "portfolio")


class Meter:
    def __init__(self):
        self.figures, self._took = {}, defaultdict(list)

    @contextmanager
    def timing(self, name):
        """Times a block. Of several with one name, the figure is the median."""
        began = time.perf_counter()
        yield
        self._took[name].append(1000 * (time.perf_counter() - began))
        self.figures[f"{name}, ms"] = statistics.median(self._took[name])

    def request(self, name, send):
        send().raise_for_status()
        for _ in range(ROUNDS):
            yield
            with self.timing(name):
                send().raise_for_status()

    def command(self, server, *arguments):
        with self.timing(arguments[0]):
            process = subprocess.Popen([*COMMAND, *arguments], env=server.environment, stdout=subprocess.DEVNULL)
            _, status, usage = os.wait4(process.pid, 0)
        assert status == 0, arguments
        self.figures[f"{arguments[0]}, peak MiB"] = usage.ru_maxrss / 1024

    def peaks(self, server):
        own, *readers = memory(server, "VmHWM")
        lock = re.search(r"^deedbook_write_lock_longest_seconds (\S+)", server.api.get("/metrics").text, re.M)
        self.figures["write lock, longest ms"] = 1000 * float(lock[1])
        self.figures |= {"server, peak MiB": own, "largest reader, peak MiB": max(readers)}


def memory(server, kind):
    """Returns the MiB of one line of /proc's status, for the server and then for each of its readers."""
    process = psutil.Process(server.process.pid)
    statuses = [Path(f"/proc/{it.pid}/status").read_text() for it in (process, *process.children())]
    return [int(re.search(rf"{kind}:\s*(\d+)", status)[1]) / 1024 for status in statuses]


def finish(api, pause=0.1):
    """Slower than `Api.idle`, whose polling would be a good part of what is measured."""
    api.json("/auth/validate")
    while api.get("/health/ready").json()["parts"]["queues"]["figures"]:
        time.sleep(pause)


def long_file(data, settings, meter, pages):
    content = native_pdf(
        *(f"Clause {number}. The tenant keeps the flat in good repair.\n" * 6 for number in range(pages))
    )
    with served(data, **settings) as server:
        api = server.ready().api
        api.add(("warm.pdf", native_pdf(word())))
        with meter.timing("upload until active"):
            version = ok(api.upload(("long.pdf", content)))
            finish(api)
        document, ingestion = f"/documents/{version['documentId']}", f"/ingestions/{version['versionId']}"
        yield from meter.request("status", partial(api.get, ingestion))
        yield from meter.request("text", partial(api.get, f"{ingestion}/text"))
        yield from meter.request("search", partial(api.get, "/search?q=repair"))
        revision = ok(api.post(f"{document}/versions/{version['versionId']}/revise"))
        for name, query in (("review", ""), ("review of one page", "?page=1")):
            yield from meter.request(name, partial(api.get, f"{revision['statusUrl']}/review{query}"))
        body = {"candidateSha256": api.json(f"{revision['statusUrl']}/review", page=1)["candidateSha256"]}
        with meter.timing("approval until active"):
            ok(api.post(f"{revision['statusUrl']}/approve", json=body))
            finish(api)
        assert api.status(revision)["state"] == "active"
        with meter.timing("erasure until scrubbed"):
            ok(api.delete(document))
            finish(api)
        meter.peaks(server)


def seed(data, settings, documents):
    with open_parts(settings_for(data, **settings)) as parts:
        if not parts.runner.store.head():
            grow(parts, range(documents))
        parts.tables.catch_up()
        with patch("os.fsync", int):
            make_sweeper(parts).sweep_if_due()  # Else the server would begin with the first, which looks at everything.
    if "kafka" in settings:  # The relay has yet to publish the whole log, and the projector to pass over it.
        with served(data, **settings) as server:
            until(lambda: not any(it["figures"].get("lag") for it in server.health()["parts"].values()), 3600)
            server.stop()


def active(api, version):
    while api.status(version)["state"] != "active":
        time.sleep(0.01)
    return version


def changes(api, meter):
    for waiting in api.json("/ingestions", state="review_required", limit=ROUNDS)["items"]:
        yield
        with meter.timing("upload until active"):
            version = active(api, ok(api.upload(("bill.txt", bill(supplier())))))
        with meter.timing("review opened, and approved until active"):
            body = {"candidateSha256": api.review(waiting)["candidateSha256"]}
            active(api, ok(api.post(f"/ingestions/{waiting['versionId']}/approve", json=body)))
        finish(api)
        with meter.timing("erasure until scrubbed"):
            ok(api.delete(f"/documents/{version['documentId']}"))
            finish(api, 0.01)


def quiet_days(api, meter):
    assert not ok(api.post("/admin/sweep?quick=true", timeout=None))["failures"]
    old = iter(api.json("/documents", state="active", sort="-total")["items"])
    for _ in range(3):
        yield
        for _ in range(20):
            ok(api.upload(("bill.txt", bill(supplier()))))
        change(api, next(old), title=word())
        ok(api.delete(f"/documents/{next(old)['documentId']}"))
        finish(api)
        with meter.timing("sweep after a quiet day"):
            report = ok(api.post("/admin/sweep?quick=true", timeout=None))
        assert report["indexCompacted"] and not report["failures"], report


def scoped_reads(api, meter, documents):
    ok(api.entity(*PORTFOLIO))
    for number in range(0, documents // BATCH, 2):
        ok(api.entity("property", f"property-{number}", PORTFOLIO))
    finish(api)
    for who, scope in (("one property", ("property", "property-1")), ("half of all", PORTFOLIO)):
        with api.user("reader", scope) as user:
            for path in SCOPED_READS:
                yield from meter.request(f"{who}: {path}", partial(user.get, path))


def big_store(data, settings, meter, documents, commands):
    seed(data, settings, documents)
    yield
    with ExitStack() as stack:
        with meter.timing("start that checks the databases whole"):
            server = stack.enter_context(served(data, **settings)).ready()
        server.stop()
    yield
    with ExitStack() as stack:
        with meter.timing("start after a clean stop"):
            api = (server := stack.enter_context(served(data, **settings)).ready()).api
        version = api.add(("warm.txt", word()))
        assert api.json("/overview")["documents"] > documents
        api.search("warm")
        finish(api)
        yield from changes(api, meter)
        yield from meter.request("status", partial(api.get, f"/ingestions/{version['versionId']}"))
        yield from meter.request(
            "audit of one document", partial(api.get, f"/audit?documentId={version['documentId']}")
        )
        for path in READS:
            yield from meter.request(path, partial(api.get, path))
        yield from scoped_reads(api, meter, documents)
        yield from quiet_days(api, meter)
        meter.peaks(server)
        api.add(("scan.pdf", scanned_pdf(word())))
        meter.figures["server and readers after a scan, MiB"] = sum(memory(server, "VmRSS"))
        idle_at = time.monotonic() + IDLE_SECONDS + 10
        yield
        if "backup" in commands:
            meter.command(server, "backup", str(backup := data.with_name("backup.zip")))
            backup.unlink()
        yield
        time.sleep(max(idle_at - time.monotonic(), 0))
        meter.figures["the same when idle, MiB"] = sum(memory(server, "VmRSS"))
        meter.figures["of which not mapped from files, MiB"] = sum(memory(server, "RssAnon"))
        yield
        if "verify" in commands:
            meter.command(server, "verify")


def compare(measure, deployment, unit, size, keep=None):
    meters = {size // 10: Meter(), size: Meter()}
    with ExitStack() as stack:
        folder = keep or stack.enter_context(tempfile.TemporaryDirectory(prefix="deedbook-scale-"))
        runs = [
            measure(Path(folder, str(each), "data"), stack.enter_context(empty_deployment(deployment)), meter, each)
            for each, meter in meters.items()
        ]
        for run in runs:
            stack.callback(run.close)
        for _ in zip_longest(*runs):
            pass
    figures = [meter.figures for meter in meters.values()]
    click.echo(f"\n| {unit} | {size // 10:,} | {size:,} | ratio |\n|---|--:|--:|--:|")
    for name, small in figures[0].items():
        ratio = f"{figures[1][name] / small:.1f}" if small else ""
        click.echo(f"| {name} | {small:,.0f} | {figures[1][name]:,.0f} | {ratio} |")


@click.command(help=__doc__)
@click.option("--deployment", type=click.Choice(DEPLOYMENTS), default="embedded")
@click.option("--pages", default=1000, help="0 leaves the file out.")
@click.option("--documents", default=100_000, help="Whole thousands. 0 leaves the store out.")
@click.option("--keep", type=Path, help="Keep the embedded stores in this folder, and use those that are there.")
@click.option("--commands", default="backup,verify", help="Which of these two slow commands to time.")
def main(deployment, pages, documents, keep, commands):
    if keep and deployment != "embedded":
        raise click.UsageError("A cluster's database is temporary, so its store cannot be kept.")
    if pages:
        compare(long_file, deployment, "Pages", pages)
    if documents:
        compare(partial(big_store, commands=commands.split(",")), deployment, "Documents", documents, keep)


if __name__ == "__main__":
    main()
