"""Aggregates, commands and pure rules."""

import contracts  # noqa: F401  (switches telemetry off before any library loads)
