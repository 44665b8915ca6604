"""Reads and writes files safely: YAML, archives, atomic writes and the cache. It knows nothing of problems."""
