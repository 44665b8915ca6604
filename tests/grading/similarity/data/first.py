import sys
from collections import deque


def read_maze():
    rows, cols = map(int, sys.stdin.readline().split())
    return rows, cols, [sys.stdin.readline().rstrip("\n") for _ in range(rows)]


def locate(maze, symbol):
    for r, row in enumerate(maze):
        if symbol in row:
            return r, row.index(symbol)
    raise ValueError("no such cell")


def search(maze, rows, cols):
    start, goal = locate(maze, "S"), locate(maze, "E")
    dist = {start: 0}
    queue = deque([start])
    while queue:
        r, c = queue.popleft()
        if (r, c) == goal:
            return dist[goal]
        for nr, nc in ((r + 1, c), (r - 1, c), (r, c + 1), (r, c - 1)):
            if 0 <= nr < rows and 0 <= nc < cols and maze[nr][nc] != "#" and (nr, nc) not in dist:
                dist[nr, nc] = dist[r, c] + 1
                queue.append((nr, nc))
    return -1


def main():
    rows, cols, maze = read_maze()
    print(search(maze, rows, cols))


main()
