"""The base of all aggregates."""

from contracts.events.base import Event, Stamp


class Aggregate:
    """Public methods check the rules and `record`. `apply` only sets state, since it runs again at every load."""

    def __init__(self, id: str, stamp: Stamp) -> None:
        self.id = id
        self.stamp = stamp
        """Who acts now, and when."""
        self.stored_version = 0
        self.pending: list[Event] = []

    def apply(self, event: Event, stamp: Stamp) -> None:
        pass

    def record(self, event: Event) -> None:
        self.apply(event, self.stamp)
        self.pending.append(event)
