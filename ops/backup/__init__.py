"""Backing up to one archive, and restoring from it, on either deployment."""
