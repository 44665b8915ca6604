import sys


def main():
    lines = sys.stdin.read().split()[2:]
    cells = {(r, c): ch for r, line in enumerate(lines) for c, ch in enumerate(line) if ch != "#"}
    frontier = {cell for cell, ch in cells.items() if ch == "S"}
    steps = 0
    while frontier:
        if any(cells.pop(cell) == "E" for cell in frontier):
            print(steps)
            return
        around = set()
        for r, c in frontier:
            around.update([(r + 1, c), (r - 1, c), (r, c + 1), (r, c - 1)])
        frontier = around & cells.keys()
        steps += 1
    print(-1)


if __name__ == "__main__":
    main()
