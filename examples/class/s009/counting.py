# Counting placements
import sys

best = 0
tally = [0 for k in range(10)]


def put(cells, depth):
    global best
    best = max(best, depth)
    tally[depth] += 1
    for r, c in cells:
        put([(r2, c2) for r2, c2 in cells if r2 > r and c2 != c], depth + 1)


everything = sys.stdin.readlines()
k = 0
while k < len(everything) and everything[k][0] != "0":
    m = int(everything[k][0])
    cells = []
    for r in range(m):
        for c, ch in enumerate(everything[k + 1 + r].replace(" ", "")):
            if ch == "1":
                cells.append((r, c))
    k += m + 1
    best = 0
    put(cells, 0)
    print("the maxnumber={}".format(best))
    for depth in range(1, best + 1):
        print("{}:{}".format(depth, tally[depth]))
