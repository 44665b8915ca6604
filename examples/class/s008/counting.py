import functools
import sys


def polynomial(board):
    size = len(board)

    @functools.cache
    def rooks(row, columns, k):
        if k == 0 or row == size:
            return int(k == 0)
        here = [c for c in range(size) if board[row][c] == "1" and c not in columns]
        return rooks(row + 1, columns, k) + sum(rooks(row + 1, columns | {c}, k - 1) for c in here)

    return [d for d in (rooks(0, frozenset(), k) for k in range(1, size + 1)) if d > 0]


def main():
    for line in sys.stdin:
        m = int(line.split()[0])
        if m > 0:
            numbers = polynomial([next(sys.stdin).split() for _ in range(m)])
            print("the maxnumber=", len(numbers), sep="")
            for i, d in enumerate(numbers, start=1):
                print(i, d, sep=":")


main()
