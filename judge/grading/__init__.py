"""Turns reports into marks: weights, lateness, overrides, statistics and similarity."""
