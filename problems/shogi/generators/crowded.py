"""A start with no R and a piece in every row, or in every column, so that only K can be added. It has an answer."""

from rules import draw_sizes, peaceful_boards, shuffled_pieces, write

random, pieces, add = draw_sizes(fewest_pieces=5)
boards = peaceful_boards(shuffled_pieces(random, "HK"), pieces + add)
board = next(board for board in boards if len({cell // 5 for cell, _ in board}) == 5)
one_per_row = list({piece[0] // 5: piece for piece in board}.values())
start = (one_per_row + [piece for piece in board if piece not in one_per_row])[:pieces]
if random.chance(0.5):
    start = [(cell % 5 * 5 + cell // 5, kind) for cell, kind in start]
write(add, start)
