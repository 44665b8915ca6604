"""Compares an output with an answer, and says what differs. It needs only the standard library of Python 3.9."""
