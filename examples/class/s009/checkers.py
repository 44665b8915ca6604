# Chinese checkers
import sys

everything = sys.stdin.readlines()
k = 0
while k < len(everything):
    if k != 0:
        print()
    top, right = everything[k].split()
    top, right = int(top), int(right)
    cells = [tuple(int(w) for w in line.split()) for line in everything[k + 1:k + 4 * right + 2]]
    k += len(cells) + 1
    r, c = cells.pop()
    holes = {(y, x) for y in range(r, top + 1) for x in range(1, right + 1)} - set(cells)
    listing = [(y, x, 1) for y, x in holes & {(r + 1, c), (r, c + 1), (r, c - 1)}]
    front = {(r, c)}
    depth = 0
    while front:
        depth += 1
        ends = set()
        for y, x in front:
            for y2, x2 in cells:
                if y2 - y in (0, 1) and abs(x2 - x) <= 1:
                    ends.add((2 * y2 - y, 2 * x2 - x))
        front = ends & holes
        holes -= front
        listing += [(y, x, depth) for y, x in front]
    lines = sorted("{} {} {}".format(*entry) for entry in listing)
    for line in sorted(lines, key=lambda line: line.split()[0], reverse=True):
        print(line)
