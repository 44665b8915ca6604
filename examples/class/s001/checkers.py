import sys
from collections import deque

data = sys.stdin.read().split()
position = 0


def read_cell():
    global position
    position += 2
    return int(data[position - 2]), int(data[position - 1])


def search(height, width, occupied, origin):
    def empty(row, col):
        return 0 < row <= height and 0 < col <= width and (row, col) not in occupied

    distance = {}
    for row, col in (origin[0], origin[1] - 1), (origin[0], origin[1] + 1), (origin[0] + 1, origin[1]):
        if empty(row, col):
            distance[row, col] = 1
    waiting = deque([(origin, 0)])
    while waiting:
        (row, col), jumps = waiting.popleft()
        for drow, dcol in (0, 1), (0, -1), (1, 0), (1, 1), (1, -1):
            target = (row + drow * 2, col + dcol * 2)
            if target not in distance and empty(*target) and (row + drow, col + dcol) in occupied:
                distance[target] = jumps + 1
                waiting.append((target, jumps + 1))
    return distance


while position < len(data):
    if position > 0:
        print()
    height, width = read_cell()
    occupied = set(read_cell() for _ in range(4 * width))
    distance = search(height, width, occupied, read_cell())
    for row, col in sorted(distance, key=lambda cell: (-cell[0], cell[1])):
        print(row, col, distance[row, col])
