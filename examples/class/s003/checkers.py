import sys

DIRECTIONS = {"right": (0, 1), "left": (0, -1), "up": (1, 0), "up-left": (1, -1), "up-right": (1, 1)}


class Game:
    def __init__(self, header):
        self.rows, self.columns = map(int, header.split())
        self.pieces = set()
        self.moves = {}
        for _ in range(self.columns * 4):
            self.pieces.add(tuple(map(int, sys.stdin.readline().split())))

    def can_land(self, row, column):
        if row > self.rows or column < 1 or column > self.columns:
            return False
        return (row, column) not in self.pieces and (row, column) not in self.moves

    def step(self, row, column):
        for name in ["left", "right", "up"]:
            a, b = DIRECTIONS[name]
            if self.can_land(row + a, column + b):
                self.moves[(row + a, column + b)] = 1

    def jump(self, row, column, count):
        for a, b in DIRECTIONS.values():
            if (row + a, column + b) in self.pieces and self.can_land(row + 2 * a, column + 2 * b):
                self.moves[(row + 2 * a, column + 2 * b)] = count
                self.jump(row + 2 * a, column + 2 * b, count + 1)


header = sys.stdin.readline()
while header:
    game = Game(header)
    selected = tuple(map(int, sys.stdin.readline().split()))
    game.step(*selected)
    game.jump(*selected, 1)
    for (row, column), count in sorted(game.moves.items(), key=lambda item: (-item[0][0], item[0][1])):
        print(f"{row} {column} {count}")
    header = sys.stdin.readline()
    if header:
        print()
