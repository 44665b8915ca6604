"""Random boards. The last has the full size and the most cells, and the others are anything up to that.

A full size is a huge draw cut down to its argument, so that `judge stress` can make it smaller by lowering the draw.
"""

import argparse

from judge import kit

Cell = tuple[int, int]

HUGE = 10**6


def candidates(random: kit.Random, rows: int, columns: int, shape: str, count: int) -> list[Cell]:
    """The cells that a board of this shape, with at most `count` cells, may use. There is always at least one."""
    grid = [(row, column) for row in range(rows) for column in range(columns)]
    if shape == "any":
        return grid
    if shape == "even":  # diagonals spread the cells evenly over the lines, which gives nearly the most placements
        row_order, column_order = random.sample(range(rows), rows), random.sample(range(columns), columns)
        grid.sort(key=lambda cell: (column_order[cell[1]] - row_order[cell[0]]) % columns)
        return grid[:count]
    some_rows = random.sample(range(rows), random.randint(1, rows - 1))
    some_columns = random.sample(range(columns), random.randint(1, columns - 1))
    if shape == "holes":  # whole rows and columns are empty
        return [(row, column) for row, column in grid if row in some_rows and column in some_columns]
    # A few lines cover the board, so fewer pieces fit than it has rows or columns.
    return [(row, column) for row, column in grid if row in some_rows[:2] or column in some_columns[:2]]


def main() -> None:
    parser = argparse.ArgumentParser()
    parser.add_argument("shapes", nargs="+", choices=["any", "even", "holes", "crosses"])
    parser.add_argument("--boards", type=int, default=1)
    parser.add_argument("--rows", type=int, required=True)
    parser.add_argument("--columns", type=int, required=True)
    parser.add_argument("--cells", type=int, default=40)
    parser.add_argument("--unended", action="store_true", help="leave out the line 0 0")
    parser.add_argument("--seed", type=int, required=True)
    args = parser.parse_args()
    random = kit.Random(args.seed)
    for left in range(min(args.boards, random.randint(1, HUGE)), 0, -1):
        rows = min(args.rows, random.randint(2, HUGE if left == 1 else args.rows))
        columns = min(args.columns, random.randint(2, HUGE if left == 1 else args.columns))
        most = min(args.cells, (rows * columns - 1) // 2)
        count = min(most, random.randint(1, HUGE if left == 1 else most * 3 // 2))
        allowed = candidates(random, rows, columns, random.choice(args.shapes), count)
        cells = random.sample(allowed, min(count, len(allowed)))
        print(rows, columns)
        for row in range(rows):
            print(*(int((row, column) in cells) for column in range(columns)))
    if not args.unended:
        print(0, 0)


main()
