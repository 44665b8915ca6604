"""Marking by hand, in the browser."""
