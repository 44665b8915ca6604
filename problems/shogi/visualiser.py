"""Draws the starting board and the first few answers as SVG. Usage: visualiser.py INPUT ANSWER"""

import sys
from pathlib import Path

CELL = 20
SIDE = 5 * CELL
GAP = 10
CAPTION = 20
PER_ROW = 3
MOST_ANSWERS = 5
INK, ADDED = "#1f2430", "#0b5cad"


def text(x: float, y: float, words: str, colour: str = INK, weight: str = "normal") -> str:
    return f'<text x="{x:g}" y="{y:g}" fill="{colour}" font-weight="{weight}">{words}</text>'


def draw_board(board: str, start: str, caption: str) -> str:
    parts = [text(SIDE / 2, SIDE + 15, caption)]
    for cell, kind in enumerate(board):
        x, y = cell % 5 * CELL, cell // 5 * CELL
        added = kind != start[cell]
        fill = ADDED if added else "#f6e7c5"
        parts.append(f'<rect x="{x}" y="{y}" width="{CELL}" height="{CELL}" fill="{fill}" stroke="#9c8454"/>')
        if kind != ".":
            parts.append(text(x + CELL / 2, y + 14.5, kind, "#fff" if added else INK, "bold"))
    return "".join(parts)


def main() -> None:
    count, start = Path(sys.argv[1]).read_text().split()
    answers = Path(sys.argv[2]).read_text().split()
    panels = [draw_board(start, start, f"start, N = {count}")]
    for number, board in enumerate(answers[:MOST_ANSWERS], 1):
        panels.append(draw_board(board, start, f"{number} of {len(answers)}"))
    if not answers:
        panels.append(text(SIDE / 2, SIDE / 2 + 4, "no answer"))
    width = min(len(panels), PER_ROW) * (SIDE + GAP) + GAP
    height = -(-len(panels) // PER_ROW) * (SIDE + CAPTION + GAP) + GAP
    print(
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}" viewBox="0 0 {width} {height}"'
        ' font-family="sans-serif" font-size="12" text-anchor="middle">'
    )
    print("<title>The starting board and its first answers, with the added pieces on blue</title>")
    print(f'<rect width="{width}" height="{height}" rx="6" fill="#fff"/>')
    for index, panel in enumerate(panels):
        x, y = GAP + index % PER_ROW * (SIDE + GAP), GAP + index // PER_ROW * (SIDE + CAPTION + GAP)
        print(f'<g transform="translate({x} {y})">{panel}</g>')
    print("</svg>")


main()
