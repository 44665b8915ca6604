"""Compares an output with an answer, and says what differs. It works on bytes and does no I/O."""
