"""Signing in. A session dies with the token or the password that opened it."""

from datetime import timedelta

from contracts.errors import Code, Refusal
from contracts.store import Entry
from domain.commands.users import credential_name, name_claim, new_secret, password_owner
from domain.ledger import Transaction
from domain.user import User

SESSION_LIFE = timedelta(days=14)
LINK_LIFE = timedelta(days=1)
MOST_ATTEMPTS = 5
ATTEMPT_LIFE = timedelta(minutes=15)


def open_session(tx: Transaction, credential: Entry, user_id: str) -> str:
    """`credential` is the entry of the token, password or link that the caller showed."""
    # Loading the user makes a revocation at this very moment a conflict.
    if not tx.load(User, user_id).present or tx.entry(credential.name) != credential:
        raise Refusal(Code.UNAUTHENTICATED, "These credentials no longer hold.")
    tx.claim(credential_name("session", secret := new_secret()), credential.owner, user_id, SESSION_LIFE)
    return secret


def close_session(tx: Transaction, secret: str) -> None:
    tx.release(credential_name("session", secret))


def use_password_attempt(tx: Transaction, name: str) -> tuple[str, Entry] | None:
    """The user's id and password entry. The attempt is taken first, so parallel guesses gain nothing."""
    claim = name_claim(tx, name)
    free = next((slot for n in range(MOST_ATTEMPTS) if not tx.entry(slot := f"attempt:{claim}:{n}")), None)
    if free is None:
        raise Refusal(Code.TOO_MANY_ATTEMPTS, "Too many wrong passwords. Wait 15 minutes, or sign in with a token.")
    tx.claim(free, f"attempts:{claim}", "", ATTEMPT_LIFE)
    user = tx.entry(claim)
    password = tx.entry(password_owner(user.value)) if user else None
    return (user.value, password) if user and password else None


def forget_password_attempts(tx: Transaction, name: str) -> None:
    tx.shred(f"attempts:{name_claim(tx, name)}")


def make_link(tx: Transaction, user_id: str) -> str:
    """A secret that signs the user in once."""
    tx.claim(credential_name("link", secret := new_secret()), password_owner(user_id), user_id, LINK_LIFE)
    return secret


def use_link(tx: Transaction, secret: str) -> str:
    link = tx.entry(credential_name("link", secret))
    if link is None or tx.entry(f"used:{link.name}"):
        raise Refusal(Code.UNAUTHENTICATED, "This link has been used or is too old. Sign in with a token or password.")
    tx.claim(f"used:{link.name}", link.owner, "", LINK_LIFE)
    return open_session(tx, link, link.value)


def make_local_token(tx: Transaction, user_id: str, server: str) -> str:
    """The token of client commands on a server's own machine. It replaces that server's last one."""
    owner = revoke_local_token(tx, server)
    tx.claim(credential_name("token", secret := new_secret()), owner, user_id)
    return secret


def revoke_local_token(tx: Transaction, server: str) -> str:
    tx.shred(owner := f"local:{tx.installation.digest(server)}")
    return owner
