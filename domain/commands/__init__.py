"""Commands. Each loads aggregates through a transaction, calls them, and leaves the commit to the ledger."""
