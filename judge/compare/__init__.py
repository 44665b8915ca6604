"""Compares an output with an answer, and says what differs. It needs the standard library alone."""
