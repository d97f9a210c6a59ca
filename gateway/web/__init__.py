"""The web app: one page of templates, and the modules that fill them from the API.

The page holds nothing of a user's, so anyone may fetch it. All that it shows comes through the API's own guards.
"""

from hashlib import sha256
from pathlib import Path
from typing import get_args

from jinja2 import Environment, FileSystemLoader, StrictUndefined
from litestar import MediaType, Response, get
from litestar.datastructures import CacheControlHeader, State
from litestar.static_files import create_static_files_router
from litestar.types import ControllerRouterHandler

from contracts.api.rebuilds import ItemStatus
from contracts.words import ROLES, DocumentType, EntityType, Urgency
from gateway.access import Rule

STATIC = Path(__file__).with_name("static")
TEMPLATES = Path(__file__).with_name("templates")
YEAR = 365 * 24 * 3600
POLICY = "; ".join(
    [
        "default-src 'none'",
        "script-src 'self'",
        "style-src 'self'",
        "img-src 'self'",
        "connect-src 'self'",
        "base-uri 'none'",
        "form-action 'none'",
        "frame-ancestors 'none'",
        # With no policy allowed, the browser refuses every way of turning a string into markup.
        "require-trusted-types-for 'script'",
        "trusted-types 'none'",
    ]
)


def web_routes() -> list[ControllerRouterHandler]:
    files = sorted(path for path in STATIC.rglob("*") if path.is_file())
    # The address changes with the contents, so browsers keep the files for good and never mix two releases.
    assets = f"/app/static/{sha256(b''.join(path.read_bytes() for path in files)).hexdigest()[:12]}"
    templates = Environment(
        loader=FileSystemLoader(TEMPLATES),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    templates.globals |= {
        "assets": assets,
        "files": [path.relative_to(STATIC).as_posix() for path in files],
        "parts": templates.list_templates(filter_func=lambda name: "/" in name),
        "roles": ROLES,
        "document_types": get_args(DocumentType),
        "entity_types": get_args(EntityType),
        "priorities": get_args(Urgency),
        "item_statuses": get_args(ItemStatus),
    }
    public = {"rule": Rule(None)}

    @get(["/", "/app", "/app/{page:path}"], opt=public, include_in_schema=False)
    async def web_app(state: State) -> Response[str]:
        html = templates.get_template("app.html").render(policy=state.services.policy)
        headers = {"Content-Security-Policy": POLICY, "Cross-Origin-Opener-Policy": "same-origin"}
        return Response(html, media_type=MediaType.HTML, headers=headers)

    kept = CacheControlHeader(max_age=YEAR, immutable=True)
    return [web_app, create_static_files_router(assets, [STATIC], opt=public, cache_control=kept)]
