import sys


def chains(board, here, length):
    """Every cell that a chain can end on, once for each chain."""
    board[here] = "visited"
    for way in (-1, 1, 1j - 1, 1j, 1j + 1):
        if board.get(here + way) == "piece" and board.get(here + 2 * way) == "empty":
            yield here + 2 * way, length
            yield from chains(board, here + 2 * way, length + 1)
    board[here] = "empty"


def main():
    lines = [[int(word) for word in line.split()] for line in sys.stdin]
    while lines:
        height, width = lines[0]
        board = {complex(x + 1, y + 1): "empty" for x in range(width) for y in range(height)}
        for y, x in lines[1:4 * width + 1]:
            board[complex(x, y)] = "piece"
        y, x = lines[4 * width + 1]
        del lines[:4 * width + 2]
        here = complex(x, y)
        shortest = {here + way: 1 for way in (-1, 1, 1j) if board.get(here + way) == "empty"}
        for end, length in chains(board, here, 1):
            shortest[end] = min(length, shortest.get(end, length))
        for end in sorted(shortest, key=lambda z: (-z.imag, z.real)):
            print(int(end.imag), int(end.real), shortest[end])
        if lines:
            print()


main()
