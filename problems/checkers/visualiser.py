"""Draws each case, with the count on every reachable cell, as SVG. Usage: visualiser.py INPUT ANSWER

It prints nothing for an input with too many cases or too large a board.
"""

import sys
from pathlib import Path
from typing import NamedTuple

Cell = tuple[int, int]

CELL = 24
LABELS = 20  # room for the numbers of the rows and columns
GAP = 10
WIDEST = 340  # boards stand side by side up to this width
MOST_CASES, MOST_ROWS, MOST_COLUMNS = 6, 24, 16
INK, PLAYER_1, PLAYER_2, SELECTED = "#1f2430", "#39404e", "#fff", "#0b5cad"


class Case(NamedTuple):
    rows: int
    columns: int
    pieces: list[Cell]
    selected: Cell


def read_cases(text: str) -> list[Case]:
    numbers = map(int, text.split())
    pairs = zip(numbers, numbers, strict=True)
    return [Case(rows, columns, [next(pairs) for _ in range(4 * columns)], next(pairs)) for rows, columns in pairs]


def read_blocks(text: str) -> list[dict[Cell, int]]:
    blocks: list[dict[Cell, int]] = [{}]
    for line in text.splitlines():
        if line:
            row, column, count = map(int, line.split())
            blocks[-1][row, column] = count
        else:
            blocks.append({})
    return blocks


def label(x: int, y: int, words: object, style: str = "") -> str:
    return f'<text x="{x}" y="{y + 4}"{style}>{words}</text>'


def disc(x: int, y: int, fill: str) -> str:
    return f'<circle cx="{x}" cy="{y}" r="8" fill="{fill}" stroke="{INK}"/>'


def draw_case(case: Case, counts: dict[Cell, int]) -> str:
    fills = {cell: PLAYER_1 if index < 2 * case.columns else PLAYER_2 for index, cell in enumerate(case.pieces)}
    parts = []
    for row in range(1, case.rows + 1):
        top = (case.rows - row) * CELL
        parts.append(label(LABELS // 2 - 2, top + CELL // 2, row))
        for column in range(1, case.columns + 1):
            left, cell = LABELS + (column - 1) * CELL, (row, column)
            x, y = left + CELL // 2, top + CELL // 2
            fill = "#bfdcfa" if cell in counts else "#f6e7c5"
            parts.append(f'<rect x="{left}" y="{top}" width="{CELL}" height="{CELL}" fill="{fill}" stroke="#9c8454"/>')
            if cell in counts:
                parts.append(label(x, y, counts[cell], ' font-weight="bold"'))
            elif cell == case.selected:
                parts.append(disc(x, y, SELECTED) + f'<circle cx="{x}" cy="{y}" r="3" fill="#fff"/>')
            elif cell in fills:
                parts.append(disc(x, y, fills[cell]))
    parts += [label(LABELS + n * CELL + CELL // 2, case.rows * CELL + 11, n + 1) for n in range(case.columns)]
    return "".join(parts)


def main() -> None:
    cases = read_cases(Path(sys.argv[1]).read_text())
    if len(cases) > MOST_CASES or any(case.rows > MOST_ROWS or case.columns > MOST_COLUMNS for case in cases):
        return
    panels = []
    x, y, width, height = GAP, GAP, 0, 0
    for case, counts in zip(cases, read_blocks(Path(sys.argv[2]).read_text()), strict=True):
        across = LABELS + case.columns * CELL + GAP
        if x > GAP and x + across > WIDEST:
            x, y = GAP, height
        panels.append(f'<g transform="translate({x} {y})">{draw_case(case, counts)}</g>')
        x += across
        width, height = max(width, x), max(height, y + case.rows * CELL + LABELS + GAP)
    print(
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}" viewBox="0 0 {width} {height}"'
        f' font-family="sans-serif" font-size="12" text-anchor="middle" fill="{INK}">'
    )
    print("<title>Each board, with a dot on the selected piece and the count on every cell that it reaches</title>")
    print(f'<rect width="{width}" height="{height}" rx="6" fill="#fff"/>', *panels, "</svg>", sep="\n")


main()
