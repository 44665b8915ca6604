import itertools


def covers(kind, x, y):
    for i, j in itertools.product(range(5), repeat=2):
        line = i == x or j == y
        diagonal = i + j == x + y or i - j == x - y
        near = abs(i - x) <= 1 and abs(j - y) <= 1
        if {"H": line, "K": diagonal, "R": line or near}[kind]:
            yield 5 * i + j


COVER = [{kind: set(covers(kind, *divmod(index, 5))) for kind in "HKR"} for index in range(25)]


def boards(text, pieces, open_cells, n):
    if n == 0:
        return [text]
    result = []
    for index in open_cells:
        for kind, cover in COVER[index].items():
            if cover.isdisjoint(pieces):
                rest = [other for other in open_cells if other > index and other not in cover]
                result += boards(text[:index] + kind + text[index + 1:], pieces + [index], rest, n - 1)
    return result


def main():
    n, text = int(input()), input()
    pieces = [index for index in range(25) if text[index] != "."]
    open_cells = set(range(25))
    for index in pieces:
        if len(COVER[index][text[index]].intersection(pieces)) > 1:
            return
        open_cells -= COVER[index][text[index]]
    for line in boards(text, pieces, sorted(open_cells), n):
        print(line)


main()
