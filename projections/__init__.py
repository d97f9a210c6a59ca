"""Read models built from the log, and search."""

import contracts  # noqa: F401  (switches telemetry off before any library loads)
