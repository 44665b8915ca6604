"""The redacted view of a result, which holds only what its student may see."""
