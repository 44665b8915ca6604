"""20 boards in the largest grids, to show anything that one of them leaves behind. The argument names the test."""

import sys

Cell = tuple[int, int]
Board = tuple[int, int, set[Cell]]  # rows, columns and cells


def nine_pieces(shift: int) -> Board:
    """One cell in each row and each column."""
    return 9, 9, {(row, (row + shift) % 9) for row in range(9)}


def nines() -> list[Board]:
    """The longest input, and the most lines of output."""
    return [nine_pieces(shift) for shift in range(20)]


def shrinking() -> list[Board]:
    """Boards that fill the last row, the last column or the last count, each before one that needs less."""
    edges = 9, 9, {(8, line) for line in range(9)} | {(line, 8) for line in range(9)}
    sizes = [(9, 9), (8, 8), (9, 8), (8, 9), (2, 2)]
    smaller = [(rows, columns, {(line, line) for line in range(min(rows, columns) - 1)}) for rows, columns in sizes]
    return [board for small in smaller for board in (nine_pieces(1), small, edges, small)]


for rows, columns, cells in {make.__name__: make for make in (nines, shrinking)}[sys.argv[1]]():
    print(rows, columns)
    for row in range(rows):
        print(*(int((row, column) in cells) for column in range(columns)))
print(0, 0)
