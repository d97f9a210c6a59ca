"""Who am I, and signing in and out."""

from litestar import Response
from litestar.datastructures import Cookie
from litestar.params import JSONBody

from contracts.api.users import PasswordChange, SignIn, Validation
from contracts.errors import Code, Refusal
from contracts.words import SYSTEM
from domain.commands import sessions
from domain.commands.users import credential_name, password_owner, set_password
from domain.ledger import Transaction
from gateway.access import COOKIE, require_own_origin, route
from gateway.call import Call, Calling
from gateway.passwords import check_password, hash_password


def _with_cookie(call: Call, secret: str) -> Response[None]:
    """An empty secret removes the cookie."""
    cookie = Cookie(
        key=COOKIE,
        value=secret,
        httponly=True,
        samesite="strict",
        secure=call.request.headers.get("origin", "").startswith("https:"),
        max_age=int(sessions.SESSION_LIFE.total_seconds()) if secret else 0,
    )
    return Response(None, status_code=204, cookies=[cookie])


@route("GET", "/auth/validate", "reader")
def validate_token(call: Calling) -> Validation:
    who = call.principal
    return Validation(
        user_id=who.user_id,
        name=who.name,
        role=who.role,
        scopes=list(who.scopes.values()),
        has_password=who.has_password,
        installation_id=call.installation.mark,
    )


@route("POST", "/auth/session", None, status=204, request_max_body_size=10_000)
def sign_in(call: Calling, data: JSONBody[SignIn]) -> Response[None]:
    """Sets the web app's cookie."""
    if "origin" in call.request.headers:
        require_own_origin(call.request)
    ledger = call.services.ledger
    if link := data.link:
        return _with_cookie(call, ledger.run(SYSTEM, lambda tx: sessions.use_link(tx, link)))
    if data.name and data.password:
        user_id, credential = check_password(ledger, data.name.strip(), data.password)
    elif token := ledger.view().entry(credential_name("token", (data.token or "").strip())):
        user_id, credential = token.value, token
    else:
        raise Refusal(Code.UNAUTHENTICATED, "Give a name with its password, or a token that has not been revoked.")
    return _with_cookie(call, ledger.run(user_id, lambda tx: sessions.open_session(tx, credential, user_id)))


@route("DELETE", "/auth/session", "reader", status=204)
def sign_out(call: Calling) -> Response[None]:
    call.run(lambda tx: sessions.close_session(tx, call.request.cookies.get(COOKIE, "")))
    return _with_cookie(call, "")


@route("PUT", "/auth/password", "reader", status=204)
def change_password(call: Calling, data: JSONBody[PasswordChange]) -> Response[None]:
    """Ends every session that the old password opened. A browser gets a new one."""
    who = call.principal
    if who.has_password:
        try:
            check_password(call.services.ledger, who.name, data.current_password or "")
        except Refusal as refusal:
            wrong = Refusal(Code.FORBIDDEN, "The current password is wrong.")
            raise wrong if refusal.code == Code.UNAUTHENTICATED else refusal from None
    hashed = hash_password(data.password)
    call.run(lambda tx: set_password(tx, who.user_id, hashed))

    def renew(tx: Transaction) -> str:
        entry = tx.entry(password_owner(who.user_id))
        return sessions.open_session(tx, entry, who.user_id) if entry else ""

    return _with_cookie(call, call.run(renew)) if COOKIE in call.request.cookies else Response(None, status_code=204)
