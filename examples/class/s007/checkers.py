# Chinese checkers, with BFS
import sys
from collections import deque

tokens = sys.stdin.read().split()
at = 0


def next_pair():
    global at
    at += 2
    return int(tokens[at - 2]), int(tokens[at - 1])


def bfs(L, C, stones, me):
    def ok(r, c):
        return 0 < r <= L and 0 < c <= C and (r, c) not in stones

    # steps first
    dist = {}
    for r, c in (me[0], me[1] - 1), (me[0], me[1] + 1), (me[0] + 1, me[1]):
        if ok(r, c):
            dist[r, c] = 1
    # then jumps
    q = deque([(me, 0)])
    while q:
        (r, c), n = q.popleft()
        for dr, dc in (0, 1), (0, -1), (1, 0), (1, 1), (1, -1):
            t = (r + dr * 2, c + dc * 2)
            if t not in dist and ok(*t) and (r + dr, c + dc) in stones:
                dist[t] = n + 1
                q.append((t, n + 1))
    return dist


while at < len(tokens):
    if at > 0:
        print()
    L, C = next_pair()
    stones = set(next_pair() for _ in range(4 * C))
    dist = bfs(L, C, stones, next_pair())
    for r, c in sorted(dist, key=lambda cell: (-cell[0], cell[1])):
        print(r, c, dist[r, c])
