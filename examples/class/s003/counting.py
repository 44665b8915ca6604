import sys


def ways(grid, pieces):
    """Either the first row has no piece, or it has one and we cut out that column."""
    if pieces == 0:
        return 1
    if len(grid) < pieces:
        return 0
    total = ways(grid[1:], pieces)
    for column, value in enumerate(grid[0]):
        if value == 1:
            total += ways([row[:column] + row[column + 1:] for row in grid[1:]], pieces - 1)
    return total


header = sys.stdin.readline().split()
while header not in ([], ["0", "0"]):
    grid = [tuple(map(int, sys.stdin.readline().split())) for _ in range(int(header[0]))]
    rows_used = sum(1 for row in grid if 1 in row)
    columns_used = sum(1 for column in zip(*grid) if 1 in column)
    most = min(rows_used, columns_used)
    while ways(grid, most) == 0:
        most -= 1
    print(f"the maxnumber={most}")
    for pieces in range(1, most + 1):
        print(f"{pieces}:{ways(grid, pieces)}")
    header = sys.stdin.readline().split()
