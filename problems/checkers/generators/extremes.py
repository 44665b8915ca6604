"""Cases of 100 by 100 cells that each push one quantity to its limit. The argument names the case."""

import sys

from layout import Cell, lay_out

from judge import kit


def case(start: Cell, pieces: list[Cell]) -> str:
    """The cells on which a chain could land stay empty."""
    landings = [(row, column) for row in range(start[0], 101, 2) for column in range(2 - start[1] % 2, 101, 2)]
    return lay_out(kit.Random(0), (100, 100), start, dict.fromkeys(landings, False) | dict.fromkeys(pieces, True))


def snake() -> str:
    """The longest chain: 399 jumps, to and fro, through the last row and the last column."""
    across = [(row, column) for row in range(86, 101, 2) for column in range(3, 100, 2)]
    turns = [(row, 100 if row % 4 == 3 else 2) for row in range(87, 100, 2)]
    return case((86, 2), across + turns)


def fan() -> str:
    """Far more reachable cells than pieces: above the first row, each piece is crossed along both diagonals."""
    across = [(72, column) for column in range(2, 99, 2)]
    return case((72, 51), across + [(row, column) for row in range(73, 100, 2) for column in range(2, 99, 4)])


def ladder() -> str:
    """From the first row to the last but one, with a number of shortest chains that doubles at every jump."""
    rungs = [(row, column) for row in range(1, 100) for column in (98, 99, 100) if row % 2 == 0 or column == 99]
    return case((1, 100), rungs)


def mesh() -> str:
    """Every jump is possible within a square, so chains to one cell come in many lengths."""
    square = [(row, column) for row in range(80, 101) for column in range(1, 24)]
    return case((80, 11), [(row, column) for row, column in square if row % 2 == 1 or column % 2 == 0])


def corners() -> str:
    """The largest input: 100 cases that end in the top corners, where a piece left from the last case would show."""
    random = kit.Random(0)
    cases = []
    for _ in range(100):
        columns = random.choice([range(1, 6), range(96, 101)])
        plan = {(row, column): random.chance(0.4) for row in range(96, 101) for column in columns}
        cases.append(lay_out(random, (100, 100), random.choice(list(plan)), plan))
    return "".join(cases)


print({make.__name__: make for make in (snake, fan, ladder, mesh, corners)}[sys.argv[1]](), end="")
