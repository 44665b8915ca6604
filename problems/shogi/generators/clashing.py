"""A start with a clash, chosen so that a program that overlooks the clash is likely to find room for N pieces."""

from rules import clash, draw_sizes, peaceful_boards, shuffled_pieces, write

random, pieces, add = draw_sizes(fewest_pieces=2)
options = shuffled_pieces(random)
board = next(peaceful_boards(options, pieces - 1 + add))
start, room = board[: pieces - 1], board[pieces - 1 :]
intruders = [new for new in options if new[0] not in dict(start) and any(clash(new, old) for old in start)]
write(add, [*start, min(intruders, key=lambda new: sum(clash(new, other) for other in room + start))])
