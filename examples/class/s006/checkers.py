# only the steps so far, I ran out of time for the jumps
size = input().split()
L = int(size[0])
C = int(size[1])
pieces = []
for i in range(4 * C):
    pieces.append(list(map(int, input().split())))
row, col = map(int, input().split())

if row < L and [row + 1, col] not in pieces:
    print(row + 1, col, 1)
if col > 1 and [row, col - 1] not in pieces:
    print(row, col - 1, 1)
if col < C and [row, col + 1] not in pieces:
    print(row, col + 1, 1)
