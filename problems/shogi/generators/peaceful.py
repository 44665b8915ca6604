"""A start without a clash. It has an answer whenever old and new pieces together are at most eight."""

from rules import MOST_IN_PEACE, draw_sizes, peaceful_boards, shuffled_pieces, write

random, pieces, add = draw_sizes(fewest_pieces=0)
total = pieces + add if pieces + add <= MOST_IN_PEACE else pieces
write(add, next(peaceful_boards(shuffled_pieces(random), total))[:pieces])
