from contextlib import ExitStack
from functools import cache

import pytest

from tests.faults.by_hand import DATABASES, driven_by_hand


@pytest.fixture(scope="package")
def _by_hand(tmp_path_factory):
    with ExitStack() as stack:
        yield cache(lambda database: stack.enter_context(driven_by_hand(tmp_path_factory.mktemp(database), database)))


@pytest.fixture(params=DATABASES)
def hands(request, _by_hand):
    """A shared service with no workers, on each database. No work is left from an earlier test."""
    (shared := _by_hand(request.param)).drain()
    return shared


@pytest.fixture
def sqlite_hands(_by_hand):
    """As `hands`, for what does not depend on the database."""
    (shared := _by_hand("sqlite")).drain()
    return shared
