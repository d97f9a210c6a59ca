"""The rules of reading: which text layers to trust, what order lines come in, which tokens to doubt."""
