"""Hashing and checking passwords."""

import threading
from contextlib import suppress

from argon2 import PasswordHasher
from argon2.exceptions import VerificationError

from contracts.errors import Code, Refusal
from contracts.store import Entry
from contracts.words import SYSTEM
from domain.commands.sessions import forget_password_attempts, use_password_attempt
from domain.ledger import Ledger

_hasher = PasswordHasher()
_slots = threading.Semaphore(2)
"""Each hash takes 64 MiB."""


def hash_password(password: str) -> str:
    with _slots:
        return _hasher.hash(password)


def check_password(ledger: Ledger, name: str, password: str) -> tuple[str, Entry]:
    """Returns the user's id and the password's entry."""
    if found := ledger.run(SYSTEM, lambda tx: use_password_attempt(tx, name)):
        with suppress(VerificationError):
            with _slots:
                _hasher.verify(found[1].value, password)
            ledger.run(SYSTEM, lambda tx: forget_password_attempts(tx, name))
            return found
    else:
        hash_password(password)  # An unknown name takes as long as a wrong password.
    raise Refusal(Code.UNAUTHENTICATED, "The name or the password is wrong.")
