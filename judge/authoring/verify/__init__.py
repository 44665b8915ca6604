"""Checks a problem against itself: its tests, generators, validator, reference and example solutions."""
