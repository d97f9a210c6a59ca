"""The worker threads of either transport: who takes which lane, and what becomes of work that did not finish."""

import threading
import time
from collections.abc import Collection, Sequence
from typing import Protocol

import structlog

from contracts.errors import Unavailable
from contracts.words import LANES, Lane
from contracts.work import ROLE_OF, Outcome, Queue, Work

log = structlog.get_logger()
REST_SECONDS = 1.0
LONGEST_WAIT = 5.0


class Source(Protocol):
    def oldest(self, queue: Queue, lane: Lane, skip: Collection[str]) -> Work | None:
        """It stays on offer until a run of it is done. `skip` holds keys."""

    def run(self, work: Work) -> Outcome: ...


class Crew:
    """The workers of one queue."""

    def __init__(self, queue: Queue, workers: list[Sequence[Lane]], source: Source) -> None:
        self._queue, self._source = queue, source
        self._changed = threading.Condition()
        self._stopping = False
        self._in_hand: set[str] = set()
        self._resting: dict[str, float] = {}
        """Work that did not finish, and when it can be taken again."""
        self._pause = self._paused_until = 0.0
        self.threads = [threading.Thread(target=self._work, args=(it,), name=queue, daemon=True) for it in workers]

    def wake(self) -> None:
        with self._changed:
            self._changed.notify_all()

    def dismiss(self) -> None:
        self._stopping = True
        self.wake()

    def _work(self, lanes: Sequence[Lane]) -> None:
        while work := self._next(lanes):
            try:
                outcome = self._source.run(work)
            except Exception:  # Handlers raise nothing, so it is the database, of which health and the log tell.
                outcome = Outcome.WAIT
            self._put_down(work, outcome)

    def _next(self, lanes: Sequence[Lane]) -> Work | None:
        with self._changed:
            while not self._stopping:
                now = time.monotonic()
                try:
                    if work := self._take(lanes, now):
                        self._in_hand.add(work.key)
                        return work
                except Exception as error:
                    if not isinstance(error, Unavailable):
                        log.exception("work.not_taken", queue=self._queue)
                    self._paused_until = now + REST_SECONDS
                ends = [end - now for end in (self._paused_until, *self._resting.values()) if end > now]
                self._changed.wait(min([LONGEST_WAIT, *ends]))
        return None

    def _take(self, lanes: Sequence[Lane], now: float) -> Work | None:
        if now >= self._paused_until:
            skip = {key for key, until in self._resting.items() if until > now}
        elif self._queue == "cleanup":
            # An erasure deletes its text before it needs the vector store, so each gets its first try at once.
            skip = set(self._resting)
        else:
            return None
        skip |= self._in_hand
        return next(filter(None, (self._source.oldest(self._queue, lane, skip) for lane in lanes)), None)

    def _put_down(self, work: Work, outcome: Outcome) -> None:
        with self._changed:
            now = time.monotonic()
            self._in_hand.discard(work.key)
            if outcome is Outcome.WAIT:
                self._pause = min(max(self._pause * 2, 0.25), LONGEST_WAIT)
                self._paused_until = now + self._pause
            else:
                self._pause = self._paused_until = 0
            if outcome is Outcome.DONE:
                self._resting = {key: until for key, until in self._resting.items() if until > now}
            else:
                # Longer than the pause, so that the next in line is tried after it.
                self._resting[work.key] = now + self._pause + REST_SECONDS
            self._changed.notify_all()


class Crews:
    def __init__(self, source: Source, roles: Collection[str], ocr_workers: int) -> None:
        # A whole file is one piece of work in `extract` and `index`, so there a worker is kept free for people.
        workers: dict[Queue, list[Sequence[Lane]]] = {
            "extract": [LANES, LANES[:1]],
            "index": [LANES, LANES[:1]],
            "ocr": [LANES] * ocr_workers,
        }
        self._crews = {
            queue: Crew(queue, workers.get(queue, [LANES]), source) for queue, role in ROLE_OF.items() if role in roles
        }

    def start(self) -> None:
        for crew in self._crews.values():
            for thread in crew.threads:
                thread.start()

    def wake(self, *queues: Queue) -> None:
        for queue in self._crews.keys() & queues:
            self._crews[queue].wake()

    def stop(self) -> None:
        """Returns when the work in hand is finished."""
        for crew in self._crews.values():
            crew.dismiss()
        for crew in self._crews.values():
            for thread in crew.threads:
                thread.join()
