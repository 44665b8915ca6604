"""Cases that a program gets wrong if it gives two cells one key, in its set of pieces or in its set of visited cells.

Such keys are row * K + column with K below C, column * K + row with K below L, and the two numbers joined as text,
which makes (1, 11) and (11, 1) alike. The boards are square, wide and tall, so that K may also be the wrong side.
"""

from layout import Cell, lay_out

from judge import kit


def arms(size: Cell) -> str:
    """Three cases: a chain along the first row, a chain up the first column, and both.

    With one chain, the step to (2, 1) meets (1, 1 + K), or the step to (1, 2) meets (1 + K, 1). With both, (3, 1) meets
    (1, 1 + 2K), (1, 3) meets (1 + 2K, 1), and (1, 11) meets (11, 1).
    """
    across = {(1, column): column % 2 == 0 for column in range(2, size[1] + 1)}
    up = {(row, 1): row % 2 == 0 for row in range(2, size[0] + 1)}
    plans = [across | {(2, 1): False}, up | {(1, 2): False}, across | up]
    return "".join(lay_out(kit.Random(0), size, (1, 1), plan) for plan in plans)


def full_row(size: Cell) -> str:
    """The only move is the step to (11, 1), which meets the pieces on (10, 1 + K) and (1, 11)."""
    pieces = {(10, column): True for column in range(2, size[1] + 1)}
    return lay_out(kit.Random(0), size, (10, 1), {(11, 1): False, (11, 2): False, (1, 11): True} | pieces)


def full_column(size: Cell) -> str:
    """The only move is the step to (1, 2), which meets the pieces on (1 + K, 1)."""
    pieces = {(row, 1): True for row in range(2, size[0] + 1)}
    return lay_out(kit.Random(0), size, (1, 1), {(1, 2): False, (2, 2): False} | pieces)


for board in (100, 100), (30, 99), (99, 30):
    print(arms(board), full_row(board), full_column(board), sep="", end="")
