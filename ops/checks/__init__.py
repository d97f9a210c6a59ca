"""Read-only checks of an installation. Each returns findings."""
