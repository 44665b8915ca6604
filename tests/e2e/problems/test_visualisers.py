from xml.etree import ElementTree

import pytest

from tests.support.bundled import NAMES, SET, execute, generated, solver

SVG = "{http://www.w3.org/2000/svg}"


@pytest.fixture
def draw(tmp_path, monkeypatch):
    def draw(name, text):
        monkeypatch.chdir(tmp_path)
        (tmp_path / "in").write_text(text)
        (tmp_path / "ans").write_text(solver(name)(text))
        picture = execute(name, "visualiser.py in ans", text)
        return ElementTree.fromstring(picture) if picture else None

    return draw


def sample(name, number):
    return SET.samples(name)[number - 1].input.decode()


def words(picture, **attributes):
    wanted = {(key.replace("_", "-"), value) for key, value in attributes.items()}
    return [text.text for text in picture.iter(f"{SVG}text") if wanted <= set(text.items())]


@pytest.mark.parametrize("name", NAMES)
def test_every_sample_is_drawn_narrow_enough_for_a_phone(name, draw):
    for each in SET.samples(name):
        picture = draw(name, each.input.decode())
        assert picture.tag == f"{SVG}svg"
        assert int(picture.get("width")) <= 340


def test_shogi_marks_the_added_pieces(draw):
    assert words(draw("shogi", sample("shogi", 1)), fill="#fff") == list("HKRKK")
    assert "no answer" in words(draw("shogi", sample("shogi", 3)))
    assert words(draw("shogi", f"2\n{'.' * 25}\n")).count("5 of 1504") == 1


def test_checkers_puts_each_count_on_its_own_board(draw):
    boards = draw("checkers", sample("checkers", 2)).findall(f"{SVG}g")
    assert [words(board, font_weight="bold") for board in boards] == [["1", "1", "2", "1"], [], ["1"]]


@pytest.mark.parametrize("names", ["full", "full top", "top step", "chain walled"])
def test_checkers_draws_empty_blocks_in_any_place(names, draw):
    picture = draw("checkers", execute("checkers", f"generators/blocks.py {names}"))
    assert len(picture.findall(f"{SVG}g")) == len(names.split())


def test_counting_places_the_most_pieces(draw):
    for seed in range(40):
        command = "generators/random_boards.py any crosses --boards 3 --rows 7 --columns 6 --cells 12 --seed {seed}"
        text = generated("counting", command, seed)
        maxima = [int(line.split("=")[1]) for line in solver("counting")(text).splitlines() if "=" in line]
        boards = draw("counting", text).findall(f"{SVG}g")
        assert [len(board.findall(f"{SVG}circle")) for board in boards] == maxima


def test_a_large_input_is_not_drawn(draw):
    assert draw("checkers", execute("checkers", "generators/extremes.py snake")) is None
    assert draw("counting", "2 2\n1 0\n0 0\n" * 20) is None
