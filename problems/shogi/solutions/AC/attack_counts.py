"""The ordinary solution: backtracking over the cells, with a count of attackers for each cell."""


def attacked_cells(kind: str, cell: int) -> list[int]:
    x, y = divmod(cell, 5)
    cells = []
    for other in range(25):
        a, b = divmod(other, 5)
        straight = a == x or b == y
        diagonal = abs(a - x) == abs(b - y)
        touching = abs(a - x) < 2 and abs(b - y) < 2
        if other != cell and {"H": straight, "K": diagonal, "R": straight or touching}[kind]:
            cells.append(other)
    return cells


def mark(kind: str, cell: int, change: int) -> None:
    for target in targets[kind][cell]:
        attackers[target] += change


def fits(kind: str, cell: int) -> bool:
    return attackers[cell] == 0 and all(board[target] == "." for target in targets[kind][cell])


def search(first: int, left: int) -> None:
    if left == 0:
        print("".join(board))
        return
    for cell in range(first, 25):
        for kind in "HKR":
            if board[cell] == "." and fits(kind, cell):
                board[cell] = kind
                mark(kind, cell, 1)
                search(cell + 1, left - 1)
                mark(kind, cell, -1)
                board[cell] = "."


n = int(input())
board = list(input())
targets = {kind: [attacked_cells(kind, cell) for cell in range(25)] for kind in "HKR"}
attackers = [0] * 25
start = [(kind, cell) for cell, kind in enumerate(board) if kind != "."]
for kind, cell in start:
    mark(kind, cell, 1)
if all(fits(kind, cell) for kind, cell in start):
    search(0, n)
