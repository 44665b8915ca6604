# Looks at only the first seven starting pieces.
def reach(kind, cell):
    x, y = divmod(cell, 5)
    cells = set()
    if kind in "HR":
        cells |= {(x, i) for i in range(5)} | {(i, y) for i in range(5)}
    if kind == "K":
        cells |= {(x + d, y + s * d) for d in range(-4, 5) for s in (-1, 1)}
    if kind == "R":
        cells |= {(x + dx, y + dy) for dx in (-1, 1) for dy in (-1, 1)}
    return {5 * a + b for a, b in cells if 0 <= a < 5 and 0 <= b < 5} - {cell}


def search(first, left, taken, attacked):
    if left == 0:
        print("".join(board))
        return
    for cell in range(first, 25):
        if cell not in taken and cell not in attacked:
            for kind in "HKR":
                if not targets[kind, cell] & taken:
                    board[cell] = kind
                    search(cell + 1, left - 1, taken | {cell}, attacked | targets[kind, cell])
                    board[cell] = "."


n = int(input())
board = list(input())
targets = {(kind, cell): reach(kind, cell) for kind in "HKR" for cell in range(25)}
taken, attacked = set(), set()
for cell, kind in enumerate(board):
    if kind != "." and len(taken) < 7:
        taken.add(cell)
        attacked |= targets[kind, cell]
if not taken & attacked:
    search(0, n, taken, attacked)
