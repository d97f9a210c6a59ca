"""The embedded transport: one thread feeds the read tables from the log, and workers take what those show is due."""

import threading
import time
from collections.abc import Collection, Sequence

import structlog

from consumers.dispatch import Dispatcher
from contracts.api.health import Part
from contracts.errors import Code, Problem, Unavailable
from contracts.words import LANES, Lane
from contracts.work import ROLE_OF, Outcome, Queue, Work
from projections.tables import ReadTables
from projections.views.work import busy_queues, oldest_work

log = structlog.get_logger()
POLL_SECONDS = 0.5
LONGEST_WAIT = 5.0


class EmbeddedTransport:
    def __init__(self, tables: ReadTables, dispatcher: Dispatcher, roles: Collection[str], ocr_workers: int) -> None:
        self._tables, self._dispatcher = tables, dispatcher
        self._stopping = threading.Event()
        self._taking = threading.Lock()
        self._in_hand: set[str] = set()
        self._resting: dict[str, float] = {}
        """Work that was handled and may still be in the table, and when it can be taken again."""
        self._stuck: Problem | None = None
        # A whole file is one piece of work in `extract` and `index`, so there a worker is kept free for people.
        crews: dict[Queue, list[Sequence[Lane]]] = {
            "extract": [LANES, LANES[:1]],
            "index": [LANES, LANES[:1]],
            "ocr": [LANES] * ocr_workers,
            "cleanup": [LANES],
            "rebuild": [LANES],
        }
        self._threads = [threading.Thread(target=self._project, name="projections", daemon=True)] + [
            threading.Thread(target=self._work, args=(queue, lanes), name=queue, daemon=True)
            for queue, crew in crews.items()
            for lanes in crew
            if ROLE_OF[queue] in roles
        ]
        self._crews: dict[Queue, threading.Condition] = {queue: threading.Condition() for queue in crews}

    def start(self) -> None:
        for thread in self._threads:
            thread.start()

    def stop(self) -> None:
        """Returns when the work in hand is finished."""
        self._stopping.set()
        self._wake(self._crews)
        for thread in self._threads:
            thread.join()

    def health(self) -> dict[str, Part]:
        lag = self._tables.store.head() - self._tables.position()
        return {"projections": Part(ok=self._stuck is None, problem=self._stuck, figures={"lag": max(lag, 0)})}

    def _wake(self, queues: Collection[Queue]) -> None:
        for queue in queues:
            with self._crews[queue]:
                self._crews[queue].notify_all()

    def _project(self) -> None:
        position = 0
        while not self._stopping.is_set():
            try:
                self._tables.store.wait(position, POLL_SECONDS)
                position, self._stuck = self._tables.catch_up(), None
                with self._tables.connect() as connection:
                    self._wake(busy_queues(connection))
            except Unavailable as error:
                self._stuck = error.problem
                self._stopping.wait(POLL_SECONDS)
            except Exception:
                log.exception("projections.stopped")
                detail = "An event cannot be applied, so nothing can be read. The log names it."
                self._stuck = Problem(code=Code.INTERNAL_ERROR, detail=detail)
                self._stopping.wait(LONGEST_WAIT)

    def _take(self, queue: Queue, lanes: Sequence[Lane]) -> Work | None:
        with self._taking, self._tables.connect() as connection:
            now = time.monotonic()
            self._resting = {key: until for key, until in self._resting.items() if until > now}
            for lane in lanes:
                if work := oldest_work(connection, queue, lane, self._in_hand | self._resting.keys()):
                    self._in_hand.add(work.key)
                    return work
        return None

    def _next(self, queue: Queue, lanes: Sequence[Lane]) -> Work | None:
        with self._crews[queue]:
            if self._stopping.is_set() or (work := self._take(queue, lanes)) is None:
                self._crews[queue].wait(0 if self._stopping.is_set() else LONGEST_WAIT)
                return None
            return work

    def _work(self, queue: Queue, lanes: Sequence[Lane]) -> None:
        pause = 0.0
        while not self._stopping.wait(pause):
            work, outcome = None, Outcome.DONE
            try:
                if work := self._next(queue, lanes):
                    outcome = self._dispatcher.handle(work)
                    self._tables.catch_up()
            except Exception:  # The projections' thread reports why the tables are away.
                outcome = Outcome.WAIT
            finally:
                if work:
                    self._put_down(work, outcome)
            pause = min(max(pause * 2, 0.25), LONGEST_WAIT) if outcome is Outcome.WAIT else 0

    def _put_down(self, work: Work, outcome: Outcome) -> None:
        with self._taking:
            self._in_hand.discard(work.key)
            if outcome is not Outcome.DONE:
                # Others get their turn meanwhile: one erasure that waits for the vector store must not hold the next.
                self._resting[work.key] = time.monotonic() + 1
