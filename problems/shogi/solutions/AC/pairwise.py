"""Keeps no tables: each new piece is compared with every piece on the board. The slowest that should pass."""

Piece = tuple[str, int, int]


def attacks(piece: Piece, target: Piece) -> bool:
    kind, x, y = piece
    _, a, b = target
    if kind == "K":
        return abs(a - x) == abs(b - y)
    return a == x or b == y or (kind == "R" and abs(a - x) < 2 and abs(b - y) < 2)


def fits(new: Piece, others: list[Piece]) -> bool:
    return not any(attacks(new, other) or attacks(other, new) for other in others)


def search(cell: int, pieces: list[Piece], left: int) -> None:
    if left == 0:
        board = ["."] * 25
        for kind, x, y in pieces:
            board[5 * x + y] = kind
        print("".join(board))
    elif cell < 25:
        search(cell + 1, pieces, left)
        for kind in "RKH":
            new = (kind, cell // 5, cell % 5)
            if fits(new, pieces):
                search(cell + 1, [*pieces, new], left - 1)


n = int(input())
start = [(kind, cell // 5, cell % 5) for cell, kind in enumerate(input()) if kind != "."]
if all(fits(piece, start[:index]) for index, piece in enumerate(start)):
    search(0, start, n)
