"""Writes a problem as a Kattis package of the legacy format, which most judges read."""
