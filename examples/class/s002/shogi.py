"""Starter for shogi. Two parts are yours to write, and both are marked TODO."""

SIZE = 5
CELLS = SIZE * SIZE

board = ["."] * CELLS  # the cell in row x and column y is board[SIZE * x + y]
attackers = [0] * CELLS  # how many pieces attack each cell


def attacked_cells(kind: str, cell: int) -> list[int]:
    """The other cells that a piece of this kind attacks from this cell."""
    x, y = divmod(cell, SIZE)
    cells = []
    for other in range(CELLS):
        dx, dy = abs(other // SIZE - x), abs(other % SIZE - y)
        if kind == "H":
            attacked = dx == 0 or dy == 0
        elif kind == "K":
            attacked = dx == dy
        else:
            attacked = dx * dy <= 1
        if attacked and other != cell:
            cells.append(other)
    return cells


# Worked out once, because the search asks for them very often.
TARGETS = {(k, c): attacked_cells(k, c) for k in "HKR" for c in range(CELLS)}


def place(kind: str, cell: int) -> None:
    """Puts a piece on a cell, without checking whether it may stand there."""
    board[cell] = kind
    for target in TARGETS[kind, cell]:
        attackers[target] += 1


def lift(cell: int) -> None:
    """Takes the piece off a cell."""
    for target in TARGETS[board[cell], cell]:
        attackers[target] -= 1
    board[cell] = "."


def show() -> None:
    print("".join(board))


def solve(n: int) -> None:
    """Shows every board that has n more pieces, and on which no piece attacks another."""
    if any(attackers[i] for i in range(25) if board[i] != "."):
        return

    def go(depth):
        if depth == n:
            show()
            return
        for i in [i for i in range(25) if board[i] == "." and not attackers[i]]:
            for piece in ["H", "K", "R"]:
                if all(board[j] == "." for j in TARGETS[piece, i]):
                    place(piece, i)
                    go(depth + 1)
                    lift(i)

    go(0)


def main() -> None:
    n = int(input())
    for cell, kind in enumerate(input().strip()):
        if kind != ".":
            place(kind, cell)
    solve(n)


main()
