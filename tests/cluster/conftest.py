from functools import partial

import pytest

from tests.support.deployments import empty_deployment
from tests.support.service import running


@pytest.fixture
def cluster():
    """The settings of a cluster that holds nothing yet."""
    with empty_deployment("cluster") as settings:
        yield settings


@pytest.fixture
def node(cluster, tmp_path):
    """`with node(roles) as api` runs those roles in this process, on the folder that real processes share."""
    return partial(running, tmp_path / "data", **cluster)
