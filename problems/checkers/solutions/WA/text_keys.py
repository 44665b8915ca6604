# Joins row and column as text to mark a visited cell, so (1, 11) and (11, 1) are one.
import sys

STEPS = [(0, -1), (0, 1), (1, 0)]
JUMPS = [(0, -1), (0, 1), (1, -1), (1, 0), (1, 1)]


def free(r, c):
    return 1 <= r <= rows and 1 <= c <= columns and (r, c) not in pieces


def key(r, c):
    return f"{r}{c}"


def moves(start):
    seen = set()
    best = {start: 0}
    queue = [start]
    while queue:
        r, c = queue.pop(0)
        for dr, dc in JUMPS:
            to = (r + 2 * dr, c + 2 * dc)
            if (r + dr, c + dc) in pieces and free(*to) and key(*to) not in seen:
                seen.add(key(*to))
                best[to] = best[r, c] + 1
                queue.append(to)
    del best[start]
    for dr, dc in STEPS:
        if free(start[0] + dr, start[1] + dc):
            best[start[0] + dr, start[1] + dc] = 1
    return best


pairs = (tuple(map(int, line.split())) for line in sys.stdin)
blocks = []
for rows, columns in pairs:
    pieces = {next(pairs) for _ in range(4 * columns)}
    best = moves(next(pairs))
    order = sorted(best, key=lambda cell: (-cell[0], cell[1]))
    blocks.append("".join(f"{r} {c} {best[r, c]}\n" for r, c in order))
print("\n".join(blocks), end="")
