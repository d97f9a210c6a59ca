"""Counting failed attempts at a piece of work in the log, so that a restart neither uses one nor forgets one."""

from contracts.errors import Code
from contracts.events.attempts import AttemptFailed
from contracts.words import derived_id
from contracts.work import Work
from domain.aggregate import Aggregate
from domain.ledger import Transaction

MOST_ATTEMPTS = 3


def use_attempt(tx: Transaction, work: Work, code: Code) -> bool:
    """Whether any are left."""
    attempts = tx.load(Aggregate, derived_id("attempts", work.key))
    attempts.record(AttemptFailed(work=work.key, document_id=work.document_id, code=code))
    return attempts.stored_version + 1 < MOST_ATTEMPTS
