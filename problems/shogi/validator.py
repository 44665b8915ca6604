"""Accepts a line with N and a line with a board. The starting pieces may clash."""

from judge import kit

reader = kit.Reader()
reader.integer(1, 25)
board = reader.line()
reader.require(len(board) == 25 and set(board) <= set(".HKR"), "expected 25 characters from .HKR")
reader.end()
