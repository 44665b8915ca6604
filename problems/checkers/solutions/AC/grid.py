"""The ordinary solution: a breadth-first search on a grid, reading line by line."""


def solve(rows: int, columns: int) -> None:
    taken = [[False] * (columns + 1) for _ in range(rows + 1)]
    for _ in range(4 * columns):
        row, column = map(int, input().split())
        taken[row][column] = True
    start_row, start_column = map(int, input().split())
    found = []
    for row, column in [(start_row, start_column - 1), (start_row, start_column + 1), (start_row + 1, start_column)]:
        if row <= rows and 1 <= column <= columns and not taken[row][column]:
            found.append((-row, column, 1))
    seen = set()
    queue = [(start_row, start_column, 0)]
    while queue:
        row, column, jumps = queue.pop(0)
        for up, right in [(0, -1), (0, 1), (1, -1), (1, 0), (1, 1)]:
            r, c = row + 2 * up, column + 2 * right
            if r > rows or c < 1 or c > columns or (r, c) in seen:
                continue
            if taken[row + up][column + right] and not taken[r][c]:
                seen.add((r, c))
                found.append((-r, c, jumps + 1))
                queue.append((r, c, jumps + 1))
    for row, column, jumps in sorted(found):
        print(-row, column, jumps)


first = True
while True:
    try:
        line = input()
    except EOFError:
        break
    if not first:
        print()
    first = False
    solve(*map(int, line.split()))
