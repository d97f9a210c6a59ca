"""The HTTP API, one module a subject. Every handler that these modules define is served."""

import pkgutil
from collections.abc import Iterable
from importlib import import_module

from litestar.handlers import BaseRouteHandler
from litestar.types import ControllerRouterHandler

SUBJECTS = [module.name for module in pkgutil.iter_modules(__path__)]


def api_routes(subjects: Iterable[str]) -> list[ControllerRouterHandler]:
    defined = (value for subject in subjects for value in vars(import_module(f"{__name__}.{subject}")).values())
    return [value for value in defined if isinstance(value, BaseRouteHandler)]
