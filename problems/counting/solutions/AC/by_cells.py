"""Reads word.in, writes word.out, and searches the cells afresh for each number. The slowest that should pass."""

from pathlib import Path


def count(cells: list[tuple[int, int]], first: int, left: int, rows: list[int], columns: list[int]) -> int:
    if left == 0:
        return 1
    total = 0
    for index in range(first, len(cells)):
        row, column = cells[index]
        if row not in rows and column not in columns:
            total += count(cells, index + 1, left - 1, [*rows, row], [*columns, column])
    return total


lines = Path("word.in").read_text().splitlines()
with Path("word.out").open("w") as out:
    while lines and lines[0] != "0 0":
        m, n = map(int, lines.pop(0).split())
        board = [lines.pop(0).split() for _ in range(m)]
        cells = [(row, column) for row in range(m) for column in range(n) if board[row][column] == "1"]
        ways: list[int] = []
        while total := count(cells, 0, len(ways) + 1, [], []):
            ways.append(total)
        print(f"the maxnumber={len(ways)}", file=out)
        for i, total in enumerate(ways, 1):
            print(f"{i}:{total}", file=out)
