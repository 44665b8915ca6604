# Clears the counts between boards, but not the one for nine pieces.
import sys


def search(row, used):
    if row == m:
        ways[len(used)] += 1
        return
    search(row + 1, used)
    for column in range(n):
        if board[row][column] and column not in used:
            search(row + 1, used + [column])


ways = [0] * 10
for line in sys.stdin:
    m, n = map(int, line.split())
    if m == 0:
        break
    board = [list(map(int, input().split())) for _ in range(m)]
    for i in range(9):
        ways[i] = 0
    search(0, [])
    most = max(i for i in range(10) if ways[i])
    print(f"the maxnumber={most}")
    for i in range(1, most + 1):
        print(f"{i}:{ways[i]}")
