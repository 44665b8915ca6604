"""What the generators share: their arguments, the rules of attack, and the input format."""

import argparse
from collections.abc import Iterator

from judge import kit

Piece = tuple[int, str]  # cell and kind

MOST_IN_PEACE = 8  # no board holds more pieces without a clash


def draw_sizes(fewest_pieces: int) -> tuple[kit.Random, int, int]:
    """The random source, the number of starting pieces, and N.

    Each size is a huge draw cut down to its argument. So a test has the sizes that problem.yaml asks for, and tests
    with different arguments differ, while `judge stress` can still make them smaller by lowering the draws.
    """
    parser = argparse.ArgumentParser()
    parser.add_argument("--pieces", type=int, required=True, help="pieces on the starting board")
    parser.add_argument("--add", type=int, required=True, help="N, the pieces to add")
    parser.add_argument("--seed", type=int, required=True)
    args = parser.parse_args()
    random = kit.Random(args.seed)
    pieces = max(fewest_pieces, min(args.pieces, random.randint(fewest_pieces, 10**6)))
    return random, pieces, min(args.add, random.randint(1, 10**6))


def attacks(piece: Piece, cell: int) -> bool:
    rows, columns = abs(piece[0] // 5 - cell // 5), abs(piece[0] % 5 - cell % 5)
    if piece[1] == "K":
        return rows == columns
    return rows == 0 or columns == 0 or (piece[1] == "R" and rows == columns == 1)


def clash(one: Piece, other: Piece) -> bool:
    """Also true of two pieces on one cell."""
    return attacks(one, other[0]) or attacks(other, one[0])


def shuffled_pieces(random: kit.Random, kinds: str = "HKR") -> list[Piece]:
    """Each kind on each cell."""
    pieces = [(cell, kind) for cell in range(25) for kind in kinds]
    random.shuffle(pieces)
    return pieces


def peaceful_boards(options: list[Piece], count: int) -> Iterator[list[Piece]]:
    """Every way to take `count` options that do not clash, those with early options first."""
    if count == 0:
        yield []
        return
    for index, piece in enumerate(options):
        rest = [other for other in options[index + 1 :] if not clash(piece, other)]
        for board in peaceful_boards(rest, count - 1):
            yield [piece, *board]


def write(add: int, pieces: list[Piece]) -> None:
    kinds = dict(pieces)
    print(add)
    print("".join(kinds.get(cell, ".") for cell in range(25)))
