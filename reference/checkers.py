"""Checkers: a breadth-first search over jumps, plus the three steps."""

import sys
from collections import deque

Cell = tuple[int, int]

STEPS = [(0, -1), (0, 1), (1, 0)]
JUMPS = [*STEPS, (1, -1), (1, 1)]


def reachable(rows: int, columns: int, pieces: set[Cell], start: Cell) -> dict[Cell, int]:
    def is_free(cell: Cell) -> bool:
        return cell[0] <= rows and 1 <= cell[1] <= columns and cell not in pieces

    # The start may stay among the pieces: jumps go two cells, so a chain never passes over it.
    counts = {start: 0}
    queue = deque([start])
    while queue:
        row, column = queue.popleft()
        for up, right in JUMPS:
            landing = (row + 2 * up, column + 2 * right)
            if (row + up, column + right) in pieces and is_free(landing) and landing not in counts:
                counts[landing] = counts[row, column] + 1
                queue.append(landing)
    del counts[start]
    steps = [(start[0] + up, start[1] + right) for up, right in STEPS]
    return counts | {cell: 1 for cell in steps if is_free(cell)}


def solve(text: str) -> str:
    numbers = map(int, text.split())
    pairs = zip(numbers, numbers, strict=True)
    blocks = []
    for rows, columns in pairs:
        pieces = {next(pairs) for _ in range(4 * columns)}
        counts = reachable(rows, columns, pieces, next(pairs))
        cells = sorted(counts, key=lambda cell: (-cell[0], cell[1]))
        blocks.append("".join(f"{row} {column} {counts[row, column]}\n" for row, column in cells))
    return "\n".join(blocks)


if __name__ == "__main__":
    print(solve(sys.stdin.read()), end="")
