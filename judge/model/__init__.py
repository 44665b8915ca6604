"""Frozen values that cross the layers. Nothing here does I/O."""
