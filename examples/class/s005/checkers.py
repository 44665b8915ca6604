import sys

MAX = 100
INF = 10 ** 9
stream = iter(sys.stdin)
outputs = []

for first_line in stream:
    L, C = map(int, first_line.split())
    piece = [[False] * MAX for _ in range(MAX)]
    cost = [[INF] * MAX for _ in range(MAX)]
    for _ in range(4 * C):
        a, b = map(int, next(stream).split())
        piece[a][b] = True
    a, b = map(int, next(stream).split())
    cost[a][b] = 0
    stack = [(a, b)]
    while stack:
        i, j = stack.pop()
        for u, v in (i, j - 2), (i, j + 2), (i + 2, j - 2), (i + 2, j), (i + 2, j + 2):
            if u <= L and 1 <= v <= C and piece[(i + u) // 2][(j + v) // 2] and not piece[u][v]:
                if cost[i][j] + 1 < cost[u][v]:
                    cost[u][v] = cost[i][j] + 1
                    stack.append((u, v))
    for u, v in (a, b - 1), (a, b + 1), (a + 1, b):
        if u <= L and 1 <= v <= C and not piece[u][v]:
            cost[u][v] = 1
    out = ""
    for u in reversed(range(1, L + 1)):
        for v in range(1, C + 1):
            if 0 < cost[u][v] < INF:
                out += "{} {} {}\n".format(u, v, cost[u][v])
    outputs.append(out)

sys.stdout.write("\n".join(outputs))
