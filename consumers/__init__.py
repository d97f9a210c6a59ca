"""The slow work: reading, indexing, rebuilding and housekeeping."""

import contracts  # noqa: F401  (switches telemetry off before any library loads)
