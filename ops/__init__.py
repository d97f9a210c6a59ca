"""The command line, settings, wiring, transports and storage."""

import contracts  # noqa: F401  (switches telemetry off before any library loads)
