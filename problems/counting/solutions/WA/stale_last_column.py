# Marks the cells in one grid for all boards, and never clears its ninth column.
import sys


def search(row, used):
    if row == m:
        ways[len(used)] += 1
        return
    search(row + 1, used)
    for column in range(n):
        if board[row][column] and column not in used:
            search(row + 1, used + [column])


board = [[0] * 9 for _ in range(9)]
for line in sys.stdin:
    m, n = map(int, line.split())
    if m == 0:
        break
    for row in range(m):
        board[row][:8] = [0] * 8
        for column, value in enumerate(input().split()):
            if value == "1":
                board[row][column] = 1
    ways = [0] * 10
    search(0, [])
    most = max(i for i in range(10) if ways[i])
    print(f"the maxnumber={most}")
    for i in range(1, most + 1):
        print(f"{i}:{ways[i]}")
