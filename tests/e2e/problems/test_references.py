"""Each reference against known values, and against a second solver that follows the statement word for word."""

import itertools
import math
from random import Random

import pytest

from tests.support.bundled import solver


def shogi_attacks(kind, cell):
    rays = [(1, 1), (1, -1), (-1, 1), (-1, -1)] if kind == "K" else [(0, 1), (0, -1), (1, 0), (-1, 0)]
    offsets = [(dx * far, dy * far) for dx, dy in rays for far in range(1, 5)]
    if kind == "R":
        offsets += itertools.product((-1, 1), repeat=2)
    cells = [(cell // 5 + dx, cell % 5 + dy) for dx, dy in offsets]
    return {5 * x + y for x, y in cells if x in range(5) and y in range(5)}


ATTACKS = {(kind, cell): shogi_attacks(kind, cell) for kind in "HKR" for cell in range(25)}


def shogi_by_cell_sets(count, start):
    """Chooses the cells first. Each piece may then be any kind that attacks none of the others."""
    old = {cell for cell in range(25) if start[cell] != "."}
    for new in itertools.combinations(sorted(set(range(25)) - old), count):
        taken = old.union(new)
        if not any(ATTACKS[start[cell], cell] & taken for cell in old):
            kinds = {cell: [kind for kind in "HKR" if not ATTACKS[kind, cell] & taken] for cell in new}
            if all(kinds.values()):
                yield from map("".join, itertools.product(*(kinds.get(cell, start[cell]) for cell in range(25))))


def test_shogi_agrees_with_a_search_over_sets_of_cells():
    random, answered = Random(1), 0
    for _ in range(400):
        pieces = {cell: random.choice("HKKR") for cell in random.sample(range(25), random.randint(0, 4))}
        count, start = (
            random.choice([1, 2, 3, 4 if len(pieces) > 1 else 2]),
            "".join(pieces.get(cell, ".") for cell in range(25)),
        )
        expected = sorted(shogi_by_cell_sets(count, start))
        assert sorted(solver("shogi")(f"{count}\n{start}\n").split()) == expected, (count, start)
        answered += bool(expected)
    assert 150 < answered < 350


def test_shogi_on_the_empty_board():
    counts = [solver("shogi")(f"{count}\n{'.' * 25}\n").count("\n") for count in range(1, 10)]
    assert counts == [75, 1504, 9702, 20328, 14256, 4672, 784, 48, 0]


def checkers_by_every_chain(rows, columns, pieces, start):
    """Lifts the piece, and plays every move that does not come back to a cell."""
    others = set(pieces) - {start}
    empty = set(itertools.product(range(1, rows + 1), range(1, columns + 1))) - others
    moves = [(cell, 1) for cell in empty if cell[0] >= start[0] and math.dist(cell, start) == 1]

    def play(chain):
        row, column = chain[-1]
        for over in others & set(itertools.product((row, row + 1), (column - 1, column, column + 1))):
            behind = (2 * over[0] - row, 2 * over[1] - column)
            if behind in empty and behind not in chain:
                moves.append((behind, len(chain)))
                play([*chain, behind])

    play([start])
    best = dict(sorted(moves, reverse=True))
    grid = itertools.product(range(rows, 0, -1), range(1, columns + 1))
    return "".join(f"{row} {column} {best[row, column]}\n" for row, column in grid if (row, column) in best)


def test_checkers_agrees_with_playing_every_chain():
    random, counts = Random(2), set()
    for _ in range(600):
        text, blocks = "", []
        for _ in range(random.randint(1, 4)):
            rows, columns = random.randint(4, 12), random.randint(1, 11)
            pieces = random.sample(list(itertools.product(range(1, rows + 1), range(1, columns + 1))), 4 * columns)
            start = random.choice(pieces[: 2 * columns])
            text += "".join(f"{a} {b}\n" for a, b in [(rows, columns), *pieces, start])
            blocks.append(checkers_by_every_chain(rows, columns, pieces, start))
        assert solver("checkers")(text) == "\n".join(blocks), text
        counts.update("".join(blocks).split()[2::3])
    assert counts >= set("123456")


def test_checkers_on_the_opening_position():
    pairs = [(8, 4), *itertools.product((1, 2, 7, 8), (1, 2, 3, 4)), (1, 4)]
    assert solver("checkers")("".join(f"{a} {b}\n" for a, b in pairs)) == "3 2 1\n3 4 1\n"


def rook_polynomial(cells):
    """The first cell is either left out, or holds a piece and removes its row and column."""
    if not cells:
        return [1]
    (row, column), *rest = cells
    without, holding = rook_polynomial(rest), rook_polynomial([c for c in rest if c[0] != row and c[1] != column])
    return [a + b for a, b in itertools.zip_longest(without, [0, *holding], fillvalue=0)]


def test_counting_agrees_with_the_rook_polynomial():
    random, maxima = Random(3), set()
    for number in range(250):
        text = expected = ""
        for _ in range(random.randint(1, 3)):
            m, n = (9, 9) if number == 0 else (random.randint(2, 9), random.randint(2, 9))
            most = (m * n - 1) // 2
            count = most if number == 0 else random.randint(1, min(most, 26))
            cells = sorted(random.sample(list(itertools.product(range(m), range(n))), count))
            text += f"{m} {n}\n"
            text += "".join(" ".join(str(int((r, c) in cells)) for c in range(n)) + "\n" for r in range(m))
            ways = rook_polynomial(cells)[1:]
            expected += f"the maxnumber={len(ways)}\n" + "".join(f"{i}:{d}\n" for i, d in enumerate(ways, 1))
            maxima.add(len(ways))
        assert solver("counting")(text + random.choice(["", "0 0\n"])) == expected, text
    assert maxima == set(range(1, 10))


@pytest.mark.parametrize("ending", ["", "0 0\n"])
def test_counting_on_the_known_board(ending):
    board = "5 5\n0 1 1 1 0\n0 1 0 0 0\n1 1 1 0 0\n0 0 1 0 0\n0 0 1 1 0\n"
    assert solver("counting")(board + ending) == "the maxnumber=4\n1:10\n2:28\n3:24\n4:5\n"
