import subprocess
import sys
from collections import Counter

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from judge.kit import Invalid, Random, Reader


class Simplest(Random):
    def _below(self, bound):
        return 0


def test_the_stream_is_splitmix64():
    random = Random(1234567)
    known = [6457827717110365317, 3203168211198807973, 9817491932198370423]
    assert [random.randint(0, 10**9 - 1) for _ in known] == [word % 10**9 for word in known]


def test_values_never_change():
    random = Random(2026)
    assert [random.randint(1, 100) for _ in range(5)] == [52, 2, 35, 87, 42]
    assert random.randint(-(10**30), 10**30) == -589967122094148780645720443004
    assert random.choice("abcdef") == "c"
    assert [random.chance(0.5) for _ in range(4)] == [False, False, True, True]
    assert random.sample(range(10**9), 2) == [891177317, 590494263]
    items = list(range(6))
    random.shuffle(items)
    assert items == [1, 2, 5, 3, 0, 4]


def test_zero_draws_give_the_simplest_outcomes():
    random, items = Simplest(1), [3, 1, 2]
    random.shuffle(items)
    assert items == [3, 1, 2]
    assert (random.randint(-4, 9), random.choice("xyz"), random.chance(0.99)) == (-4, "x", False)
    assert random.sample("abcd", 2) == ["a", "b"]


def test_certain_chances_are_certain():
    random = Random(-1)
    assert Simplest(0).chance(1)
    assert all(random.chance(1) and not random.chance(0) for _ in range(100))


def test_every_order_is_about_as_likely():
    random = Random(5)
    counts = Counter("".join(random.sample("abc", 3)) for _ in range(6000))
    assert len(counts) == 6
    assert all(900 < count < 1100 for count in counts.values())


@pytest.mark.parametrize(
    ("method", "arguments"), [("randint", (2, 1)), ("choice", ([],)), ("sample", ("ab", 3)), ("chance", (50,))]
)
def test_impossible_requests_are_refused(method, arguments):
    with pytest.raises(ValueError):
        getattr(Random(0), method)(*arguments)


def read(data):
    reader = Reader(data)
    values = reader.integers((-5, 5), (0, 1000)), reader.line("[a-z]+")
    reader.require(values[1] != "no", "the word is forbidden")
    reader.end()
    return values


def test_a_valid_input_is_read():
    assert read(b"-5 1000\nyes\n") == ([-5, 1000], "yes")


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (b"", "line 1: the input ends too early"),
        (b"1 2\n", "line 2: the input ends too early"),
        (b"1 2\nyes", "line 2: the last line has no line end"),
        (b"1 2\r\nyes\r\n", "line 1: found a carriage return"),
        (b"1  2\nyes\n", "line 1: found a stray space in '1  2'"),
        (b"1 2 \nyes\n", "line 1: found a stray space in '1 2 '"),
        (b"1\nyes\n", "line 1: expected 2 integers, found '1'"),
        (b"6 2\nyes\n", "line 1: expected an integer from -5 to 5, found '6'"),
        (b"1 2\n\xff\n", "line 2: the text is not UTF-8"),
        (b"1 2\nyes!\n", "line 2: expected text that matches [a-z]+, found 'yes!'"),
        (b"1 2\nno\n", "line 2: the word is forbidden"),
        (b"1 2\nyes\n\n", "line 3: expected the end of the input"),
        (b"1 2\nyes\nx", "line 3: expected the end of the input"),
    ],
)
def test_a_fault_is_named_with_its_line(data, message):
    with pytest.raises(Invalid) as caught:
        read(data)
    assert str(caught.value) == message


@pytest.mark.parametrize("word", ["+1", "01", "-0", "1_0", "1\t", "1.0", "\u0661", "\ufeff1", "x", "9" * 9000])
def test_only_plain_integers_are_read(word):
    with pytest.raises(Invalid) as caught:
        Reader(f"{word}\n".encode()).integer(-99, 99)
    assert len(str(caught.value)) < 120


@settings(derandomize=True, max_examples=300, deadline=None)
@given(st.text("01- \n\r", max_size=6))
def test_whatever_is_accepted_is_written_in_one_way(text):
    reader = Reader(f"{text}\n".encode())
    try:
        first, second = reader.integers((-99, 99), (-99, 99))
        reader.end()
    except Invalid as fault:
        assert str(fault).startswith("line ")
    else:
        assert text == f"{first} {second}"


def test_an_uncaught_fault_ends_a_validator_without_a_traceback():
    program = "from judge import kit; kit.Reader().integer(1, 9)"
    result = subprocess.run([sys.executable, "-c", program], input="10\n", capture_output=True, text=True)
    assert (result.returncode, result.stderr) == (1, "line 1: expected an integer from 1 to 9, found '10'\n")
