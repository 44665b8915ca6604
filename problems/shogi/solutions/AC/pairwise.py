"""Keeps no tables: each new piece is compared with every piece on the board. The slowest that should pass."""

Piece = tuple[str, int, int]


def attacks(kind: str, dx: int, dy: int) -> bool:
    if kind == "K":
        return dx == dy
    return dx == 0 or dy == 0 or (kind == "R" and dx == 1 and dy == 1)


def fits(new: Piece, others: list[Piece]) -> bool:
    for kind, x, y in others:
        dx, dy = abs(x - new[1]), abs(y - new[2])
        if attacks(kind, dx, dy) or attacks(new[0], dx, dy):
            return False
    return True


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
