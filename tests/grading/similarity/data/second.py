from collections import deque

n, m = map(int, input().split())
grid = [input() for _ in range(n)]
dx = [0, 0, 1, -1]
dy = [1, -1, 0, 0]
dist = [[-1] * m for _ in range(n)]
q = deque()
for i in range(n):
    for j in range(m):
        if grid[i][j] == "S":
            q.append((i, j))
            dist[i][j] = 0
        if grid[i][j] == "E":
            ex, ey = i, j
while q:
    x, y = q.popleft()
    for k in range(4):
        nx = x + dx[k]
        ny = y + dy[k]
        if 0 <= nx < n and 0 <= ny < m and grid[nx][ny] != "#" and dist[nx][ny] == -1:
            dist[nx][ny] = dist[x][y] + 1
            q.append((nx, ny))
print(dist[ex][ey])
