# Tries every set of cells, and checks each one only when it is complete.
import sys
from itertools import combinations

for line in sys.stdin:
    m, n = map(int, line.split())
    if m == 0:
        break
    cells = [(row, column) for row in range(m) for column, value in enumerate(input().split()) if value == "1"]
    ways = []
    while True:
        size = len(ways) + 1
        chosen = combinations(cells, size)
        count = sum(len({r for r, _ in some}) == size == len({c for _, c in some}) for some in chosen)
        if count == 0:
            break
        ways.append(count)
    print(f"the maxnumber={len(ways)}")
    for i, count in enumerate(ways, 1):
        print(f"{i}:{count}")
