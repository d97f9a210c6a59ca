"""The search index: keyword and vector search over chunks."""
