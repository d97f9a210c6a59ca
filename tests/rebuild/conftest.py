from functools import partial

import pytest

from tests.rebuild.support import Shelf


@pytest.fixture
def shelf(api):
    return Shelf(api)


@pytest.fixture
def start(start):
    """These services read no scans, so they need not load the OCR models."""
    return partial(start, ocr_enabled=False)
