"""The ordinary solution: each row gets one piece or none, and every placement is visited once."""


def search(row: int, pieces: int) -> None:
    if row == m:
        ways[pieces] = ways.get(pieces, 0) + 1
        return
    search(row + 1, pieces)
    for column in range(n):
        if board[row][column] == 1 and not used[column]:
            used[column] = True
            search(row + 1, pieces + 1)
            used[column] = False


while True:
    try:
        m, n = map(int, input().split())
    except EOFError:
        break
    if m == 0:
        break
    board = [list(map(int, input().split())) for _ in range(m)]
    used = [False] * n
    ways: dict[int, int] = {}
    search(0, 0)
    print(f"the maxnumber={max(ways)}")
    for i in range(1, max(ways) + 1):
        print(f"{i}:{ways[i]}")
