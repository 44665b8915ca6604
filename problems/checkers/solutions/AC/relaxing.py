"""Searches depth first, and again from any cell whose count it lowers. Pieces are kept in a plain list."""

import sys

Cell = tuple[int, int]


def is_free(row: int, column: int) -> bool:
    return row <= rows and 1 <= column <= columns and (row, column) not in pieces


def jump_from(row: int, column: int, jumps: int) -> None:
    for up, right in [(0, -1), (0, 1), (1, -1), (1, 0), (1, 1)]:
        landing = (row + 2 * up, column + 2 * right)
        if landing in best and best[landing] <= jumps + 1:
            continue
        if (row + up, column + right) in pieces and is_free(*landing):
            best[landing] = jumps + 1
            jump_from(*landing, jumps + 1)


def read_pair() -> Cell:
    first, second = lines.pop().split()
    return int(first), int(second)


lines = sys.stdin.readlines()[::-1]
while lines:
    rows, columns = read_pair()
    pieces = [read_pair() for _ in range(4 * columns)]
    row, column = read_pair()
    best = {cell: 1 for cell in [(row, column - 1), (row, column + 1), (row + 1, column)] if is_free(*cell)}
    jump_from(row, column, 0)
    for cell in sorted(best, key=lambda cell: (-cell[0], cell[1])):
        print(*cell, best[cell])
    if lines:
        print()
