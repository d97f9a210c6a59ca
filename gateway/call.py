"""One request, as a route sees it: who calls, with which filters, and the way to run a command in their name."""

from collections.abc import Callable
from contextlib import AbstractContextManager
from typing import Annotated, Any, TypeVar

from litestar import Request
from litestar.di import NamedDependency
from litestar.params import SkipValidationMarker
from pydantic import BaseModel, ValidationError
from sqlalchemy import Connection

from contracts.api.base import Body
from contracts.api.entities import EntityRef
from contracts.errors import Code, Refusal
from contracts.keys import Installation
from domain.ledger import Once, Transaction
from gateway.access import Rule
from gateway.problems import invalid
from gateway.services import Services
from projections.rights import Principal, require_reach

B = TypeVar("B", bound=Body)
T = TypeVar("T")


def validated(model: type[B], values: dict[str, Any]) -> B:
    try:
        return model.model_validate(values)
    except ValidationError as error:
        raise invalid(error) from None


class Call:
    def __init__(self, request: Request[Any, Any, Any]) -> None:
        self.request = request
        self.services: Services = request.app.state.services
        given = request.query_params.dict()
        if repeated := [name for name, values in given.items() if len(values) > 1]:
            raise Refusal(Code.INVALID_REQUEST, f"{repeated[0]} is given more than once.")
        rule: Rule = request.route_handler.opt["rule"]
        self._query = validated(rule.query or Body, {name: values[0] for name, values in given.items()})

    @property
    def principal(self) -> Principal:
        principal: Principal = self.request.user
        return principal

    @property
    def installation(self) -> Installation:
        return self.services.ledger.installation

    def query(self, model: type[B]) -> B:
        assert isinstance(self._query, model), "the route declares another query"
        return self._query

    def tables(self) -> AbstractContextManager[Connection]:
        """Fresh as of the request's arrival, or of its last command."""
        return self.services.tables.connect()

    def ref(self, entity: EntityRef | None) -> str | None:
        return self.installation.entity(entity.type, entity.id) if entity else None

    def require_reach(self, entity: EntityRef | None) -> None:
        with self.tables() as tables:
            require_reach(tables, self.principal, self.ref(entity))

    def run(self, command: Callable[[Transaction], T]) -> T:
        result = self.services.ledger.run(self.principal.user_id, command)
        self.services.tables.refresh()
        return result

    def run_once(self, command: Callable[[Transaction], str], *sent: BaseModel | str | None) -> str:
        """For a POST. `sent` is what makes two requests to this address the same; `command` returns an id of ours."""
        parts = [part.model_dump_json() if isinstance(part, BaseModel) else part for part in sent]
        key = self.request.headers.get("idempotency-key")
        once = Once(key, repr([self.request.url.path, *parts])) if key else None
        result = self.services.ledger.run_once(self.principal.user_id, once, command)
        self.services.tables.refresh()
        return result


def provide_call(request: Request[Any, Any, Any]) -> Call:
    return Call(request)


Calling = Annotated[NamedDependency[Call], SkipValidationMarker()]
