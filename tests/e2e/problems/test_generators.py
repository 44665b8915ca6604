"""What the generators promise: to `judge stress`, and in the hints of their groups, whatever the secret."""

from random import Random

import pytest

from judge import kit
from tests.support.bundled import NAMES, SET, execute, generated, hidden_inputs, solver

SECRETS = [f"secret {number}" for number in range(8)]


def seeded_commands(name):
    sources = [source for group in SET.problem(name).groups for source in group.tests]
    return [source.generate for source in sources if "{seed}" in (source.generate or "")]


def solved(name, group, secret):
    return [(text, solver(name)(text)) for text in hidden_inputs(name, group, secret)]


@pytest.mark.parametrize("name", NAMES)
def test_zero_draws_give_a_tiny_valid_input(name, monkeypatch):
    monkeypatch.setattr(kit.Random, "_below", lambda self, bound: 0)
    for command in seeded_commands(name):
        text = generated(name, command, 1)
        execute(name, "validator.py", text)
        assert len(text) <= 28, command


@pytest.mark.parametrize("name", NAMES)
@pytest.mark.parametrize("cap", [1, 2, 4, 9])
def test_small_draws_give_a_valid_input(name, cap, monkeypatch):
    random = Random(cap)
    monkeypatch.setattr(kit.Random, "_below", lambda self, bound: random.randint(0, min(cap, bound - 1)))
    for command in seeded_commands(name) * 5:
        assert execute(name, "validator.py", generated(name, command, 1)) == ""


@pytest.mark.parametrize("secret", SECRETS)
def test_shogi_groups_hold_what_their_hints_say(secret):
    for text, answer in solved("shogi", "diagonals", secret):
        assert answer
        assert "R" not in answer
        assert answer.count("H") == text.count("H") * answer.count("\n")
    assert all(text.startswith("1\n") and answer for text, answer in solved("shogi", "one-piece", secret))
    assert all(answer for _, answer in solved("shogi", "search", secret))
    answered = [bool(answer) for _, answer in solved("shogi", "no-answer", secret)]
    assert answered == [True, True] + [False] * (len(answered) - 2)


def test_each_typed_shogi_clash_leaves_room_for_a_piece():
    """Otherwise a program that overlooks the clash would print nothing too."""
    (group,) = (group for group in SET.problem("shogi").groups if group.name == "no-answer")
    starts = [source.input.split()[1] for source in group.tests if source.input and source.input.count(".") > 20]
    assert len(starts) > 25
    for start in starts:
        additions = []
        for cell in (cell for cell in range(25) if start[cell] != "."):
            alone = "." * cell + start[cell] + "." * (24 - cell)
            boards = solver("shogi")(f"1\n{alone}\n").split()
            additions.append({board[:cell] + "." + board[cell + 1 :] for board in boards})
        assert set.intersection(*additions), start


def test_shogi_starts_reach_their_extremes():
    starts = [text.split()[1] for text in hidden_inputs("shogi", "no-answer", SECRETS[0])]
    assert {kind * 25 for kind in "HKR"} <= set(starts)


def checkers_moves(text, answer):
    """For each line of the answer to one case: how many cells away it is, and its count."""
    row, column = map(int, text.split()[-2:])
    lines = [tuple(map(int, line.split())) for line in answer.splitlines()]
    return {(max(abs(r - row), abs(c - column)), count) for r, c, count in lines}


@pytest.mark.parametrize("secret", SECRETS)
def test_checkers_groups_hold_what_their_hints_say(secret):
    moves = {
        group: set().union(*(checkers_moves(*test) for test in solved("checkers", group, secret)))
        for group in ("steps", "jumps", "chains")
    }
    assert (moves["steps"], moves["jumps"]) == ({(1, 1)}, {(2, 1)})
    assert max(count for _, count in moves["chains"]) >= 3


def test_checkers_reaches_its_extremes():
    def answer(name):
        return solver("checkers")(execute("checkers", f"generators/extremes.py {name}"))

    assert max(map(int, answer("snake").split()[2::3])) == 399
    assert answer("fan").count("\n") == 750
    assert answer("ladder").startswith("99 98 49\n99 100 49\n")


def test_checkers_has_cells_that_a_poor_key_confuses():
    """For each key, some case reaches two cells that share it."""
    blocks = solver("checkers")(execute("checkers", "generators/lookalikes.py")).split("\n\n")
    reached = [[tuple(map(int, line.split()[:2])) for line in block.splitlines()] for block in blocks]

    def collides(key):
        return any(len({key(*cell) for cell in cells}) < len(cells) for cells in reached)

    assert collides(lambda row, column: f"{row}{column}")
    for factor in [*range(1, 50), *range(50, 99, 2)]:
        assert collides(lambda row, column, factor=factor: row * factor + column), factor
        assert collides(lambda row, column, factor=factor: column * factor + row), factor


def is_unended(text):
    """Whether a further board would be read."""
    return solver("counting")(text + "2 2\n1 0\n0 0\n") != solver("counting")(text)


@pytest.mark.parametrize("secret", SECRETS)
def test_counting_groups_hold_what_their_hints_say(secret):
    for group in SET.problem("counting").groups:
        tests = solved("counting", group.name, secret)
        assert {is_unended(text) for text, _ in tests} == {group.name == "end-of-file"}
        assert max(answer.count("=") for _, answer in tests) == (1 if group.name in ("plain", "shapes") else 20)
    lines = "".join(answer for _, answer in solved("counting", "large", secret)).splitlines()
    assert "the maxnumber=9" in lines
    assert max(int(line.split(":")[1]) for line in lines if ":" in line) >= 2**16


def test_counting_follows_nine_pieces_with_boards_of_each_sort():
    def maxima(name):
        answer = solver("counting")(execute("counting", f"generators/full_grids.py {name}"))
        return [int(line[-1]) for line in answer.splitlines() if "=" in line]

    assert maxima("nines") == [9] * 20
    assert maxima("shrinking")[:8] == [9, 8, 2, 8, 9, 7, 2, 7]


def test_no_two_shogi_tests_are_equal():
    """Its inputs are so short that chance alone would not keep them apart."""
    samples = [sample.input.decode() for sample in SET.samples("shogi")]
    for secret in SECRETS:
        inputs = [text for group in SET.problem("shogi").groups for text in hidden_inputs("shogi", group.name, secret)]
        assert len({*inputs, *samples}) == len(inputs) + len(samples)
