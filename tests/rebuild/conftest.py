import pytest

from tests.rebuild.support import Shelf


@pytest.fixture
def shelf(api):
    return Shelf(api)
