"""The HTTP API, the live socket and the web app."""

import contracts  # noqa: F401  (switches telemetry off before any library loads)
