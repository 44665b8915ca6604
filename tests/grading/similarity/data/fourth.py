from collections import deque


def bfs(maze, start):
    visited = set()
    visited.add(start)
    queue = deque([(start[0], start[1], 0)])
    while len(queue) > 0:
        row, col, steps = queue.popleft()
        if maze[row][col] == "E":
            return steps
        for dr, dc in [(0, 1), (1, 0), (0, -1), (-1, 0)]:
            r, c = row + dr, col + dc
            if r < 0 or c < 0 or r >= len(maze) or c >= len(maze[0]):
                continue
            if maze[r][c] == "#" or (r, c) in visited:
                continue
            visited.add((r, c))
            queue.append((r, c, steps + 1))
    return -1


rows, cols = map(int, input().split())
maze = []
for i in range(rows):
    maze.append(input().strip())
    if "S" in maze[i]:
        start = (i, maze[i].find("S"))
print(bfs(maze, start))
