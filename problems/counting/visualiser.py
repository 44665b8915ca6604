"""Draws each board, with one placement of the most pieces, as SVG. Usage: visualiser.py INPUT ANSWER

It prints nothing for an input with too many boards.
"""

import sys
from pathlib import Path

Board = list[list[int]]

CELL = 24
CAPTION = 20
NARROWEST = 64  # so that a caption fits
GAP = 12
WIDEST = 340  # boards stand side by side up to this width
MOST_BOARDS = 6


def read_boards(text: str) -> list[Board]:
    numbers = map(int, text.split())
    boards = []
    while rows := next(numbers, 0):
        columns = next(numbers)
        boards.append([[next(numbers) for _ in range(columns)] for _ in range(rows)])
    return boards


def largest_placement(board: Board) -> dict[int, int]:
    """The row of the piece in each column. Each row takes a column, moving earlier pieces aside if it must."""
    rows: dict[int, int] = {}

    def seat(row: int, tried: set[int]) -> bool:
        for column, value in enumerate(board[row]):
            if value and column not in tried:
                tried.add(column)
                if column not in rows or seat(rows[column], tried):
                    rows[column] = row
                    return True
        return False

    for row in range(len(board)):
        seat(row, set())
    return rows


def draw_board(board: Board) -> str:
    parts = []
    for wanted, style in enumerate(['fill="none" stroke="#d5d8de"', 'fill="#f6e7c5" stroke="#9c8454"']):
        for y, row in enumerate(board):
            cells = [x for x, value in enumerate(row) if value == wanted]
            parts += [f'<rect x="{x * CELL}" y="{y * CELL}" width="{CELL}" height="{CELL}" {style}/>' for x in cells]
    placement = largest_placement(board)
    for x, y in sorted(placement.items()):
        parts.append(f'<circle cx="{x * CELL + CELL // 2}" cy="{y * CELL + CELL // 2}" r="7" fill="#0b5cad"/>')
    parts.append(f'<text y="{len(board) * CELL + 16}" fill="#1f2430">at most {len(placement)}</text>')
    return "".join(parts)


def main() -> None:
    boards = read_boards(Path(sys.argv[1]).read_text())
    if len(boards) > MOST_BOARDS:
        return
    panels = []
    x, y, width, height = GAP, GAP, 0, 0
    for board in boards:
        across = max(len(board[0]) * CELL, NARROWEST) + GAP
        if x > GAP and x + across > WIDEST:
            x, y = GAP, height
        panels.append(f'<g transform="translate({x} {y})">{draw_board(board)}</g>')
        x += across
        width, height = max(width, x), max(height, y + len(board) * CELL + CAPTION + GAP)
    print(
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}" viewBox="0 0 {width} {height}"'
        ' font-family="sans-serif" font-size="12">'
    )
    print("<title>Each board, with one way to place the most pieces</title>")
    print(f'<rect width="{width}" height="{height}" rx="6" fill="#fff"/>', *panels, "</svg>", sep="\n")


main()
