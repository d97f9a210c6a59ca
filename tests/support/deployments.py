"""The deployments that the behaviour suite runs on."""

from contextlib import contextmanager

DEPLOYMENTS = ["embedded"]


@contextmanager
def empty_deployment(name):
    """The settings, beside a data folder, of a deployment that holds nothing yet."""
    yield {}
