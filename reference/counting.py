"""Counting: go through the rows, and count the placements for each set of used columns."""

import sys
from collections import Counter


def placements(board: list[list[int]]) -> Counter[int]:
    """How many ways there are to place each number of pieces, from none to the most that fit."""
    ways = Counter({0: 1})  # by the set of used columns, one bit for each
    for row in board:
        columns = [1 << column for column, value in enumerate(row) if value]
        for used, count in list(ways.items()):
            for column in columns:
                if not used & column:
                    ways[used | column] += count
    totals: Counter[int] = Counter()
    for used, count in ways.items():
        totals[used.bit_count()] += count
    return totals


def solve(text: str) -> str:
    numbers = map(int, text.split())
    lines = []
    while rows := next(numbers, 0):
        columns = next(numbers)
        totals = placements([[next(numbers) for _ in range(columns)] for _ in range(rows)])
        lines.append(f"the maxnumber={max(totals)}\n")
        lines += [f"{pieces}:{totals[pieces]}\n" for pieces in range(1, max(totals) + 1)]
    return "".join(lines)


if __name__ == "__main__":
    print(solve(sys.stdin.read()), end="")
