"""The search indexes of one process."""

from projections.search.index import SearchIndex


class Indexes:
    def __init__(self, index: SearchIndex) -> None:
        self._index = index

    def serving(self) -> SearchIndex:
        """The one that answers searches."""
        return self._index

    def all(self) -> list[SearchIndex]:
        """Those that every write and every deletion must reach, the serving one first."""
        return [self._index]

    def close(self) -> None:
        self._index.close()
