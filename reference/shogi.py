"""Shogi: add pieces in the order of their cells, keeping a list of the pieces that still fit."""

from collections.abc import Iterator
from itertools import combinations

Piece = tuple[int, str]  # cell and kind


def clash(one: Piece, other: Piece) -> bool:
    """Whether two pieces share a cell, or either attacks the other."""
    (x, y), (a, b) = divmod(one[0], 5), divmod(other[0], 5)
    kinds = one[1] + other[1]
    if abs(a - x) == abs(b - y):
        return "K" in kinds or a == x or ("R" in kinds and abs(a - x) < 2)
    return (a == x or b == y) and kinds != "KK"


def solve(count: int, start: str) -> list[str]:
    old = [(cell, kind) for cell, kind in enumerate(start) if kind != "."]
    if any(clash(*pair) for pair in combinations(old, 2)):
        return []
    every = [(cell, kind) for cell in range(len(start)) for kind in "HKR"]
    fitting = [new for new in every if not any(clash(new, piece) for piece in old)]
    later = {one: {other for other in fitting if other > one and not clash(one, other)} for one in fitting}

    def extend(board: str, options: set[Piece], left: int) -> Iterator[str]:
        if left == 0:
            yield board
            return
        for cell, kind in sorted(options):
            yield from extend(board[:cell] + kind + board[cell + 1 :], options & later[cell, kind], left - 1)

    return list(extend(start, set(fitting), count))


if __name__ == "__main__":
    print("".join(board + "\n" for board in solve(int(input()), input())), end="")
