"""Housekeeping on demand."""

from contracts.api.health import SweepReport
from gateway.access import route
from gateway.call import Calling


@route("POST", "/admin/sweep", "admin")
def sweep(call: Calling) -> SweepReport:
    """Runs the daily sweep now: retention, orphans, and compacting erased vectors out of the index."""
    return call.services.sweep()
