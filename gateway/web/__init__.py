"""The web app."""

from litestar.types import ControllerRouterHandler


def web_routes() -> list[ControllerRouterHandler]:
    return []
