import socket

import pytest


@pytest.fixture
def dead_url():
    """A port of our own that refuses every connection."""
    with socket.socket() as reserved:
        reserved.bind(("127.0.0.1", 0))
        yield f"http://127.0.0.1:{reserved.getsockname()[1]}"
