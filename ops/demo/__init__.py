"""The demo: samples that it draws, and their journey through the real service."""
