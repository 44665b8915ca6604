import subprocess
import sys
import tracemalloc
from collections import Counter
from fractions import Fraction
from unicodedata import normalize

import pytest
from hypothesis import given
from hypothesis import strategies as st

from judge.compare.blocks import BLOCK
from judge.compare.modes import compare
from judge.model.problem import Spec
from tests.support.command import ROOT


def ruling(mode, expected, output, **keys):
    return compare(expected, output, Spec(compare=mode, groups=(), **keys))


@pytest.mark.parametrize(
    ("mode", "expected", "output", "verdict"),
    [
        ("exact", b"5\n", b"5\n", "AC"),
        ("exact", b"5\n", b"5", "PE"),
        ("exact", b"5\n", b"5\r\n", "PE"),
        ("exact", b"5\n", b"\n5 \n\n", "PE"),
        ("exact", b"", b"\n", "PE"),
        ("exact", b"max=4\n", b"max = 4\n", "PE"),
        ("exact", b"1 23\n", b"12 3\n", "WA"),
        ("exact", b"5\n", b"", "WA"),
        ("exact", b"Yes\n", b"yes\n", "WA"),
        ("lines", b"a b\nc\n", b"a b \t\r\nc\n\n \n", "AC"),
        ("lines", b"a b\n", b"a  b\n", "WA"),
        ("lines", b"a\n", b" a\n", "WA"),
        ("lines", b"a\nb\n", b"a\n\nb\n", "WA"),
        ("unordered", b"a\nb\nb\n", b"b \na\nb", "AC"),
        ("unordered", b"", b"\n\n", "AC"),
        ("unordered", b"a\nb\nb\n", b"a\na\nb\n", "WA"),
        ("unordered", b"a\nb\n", b"\na\nb\n", "WA"),
        ("tokens", b"1 2\n3\n", b" 1\n2 3", "AC"),
        ("tokens", b"1\n", b"1.0\n", "WA"),
        ("tokens", b"1 2\n", b"1\xc2\xa02\n", "WA"),
        ("float", b"x 0.5\n", b"x 5.000004e-1\n", "AC"),
        ("float", b"0.5\n", b"0.500001\n", "AC"),
        ("float", b"0.5\n", b"0.5000011\n", "WA"),
        ("float", b"1000000000\n", b"1000000999\n", "AC"),
        ("float", b"0.5\n", b"nan\n", "WA"),
        ("float", b"0.5\n", b"inf\n", "WA"),
        ("float", b"1e999\n", b"5\n", "WA"),
        ("float", b"5\n", b"1e99999999999999999999\n", "WA"),
        ("float", b"nan\n", b"nan\n", "AC"),
        ("float", b"1000\n", b"1_000\n", "WA"),
        ("float", b"0.5\n", b"0.5 0.5\n", "WA"),
        ("float", b"0.5 1\n", b"0.5\n", "WA"),
    ],
)
def test_verdicts(mode, expected, output, verdict):
    assert ruling(mode, expected, output).verdict == verdict


@pytest.mark.parametrize(
    ("mode", "expected", "output", "message"),
    [
        ("exact", b"1\n2\n3\n", b"1\n7\n3\n", 'line 2: expected "2", got "7"'),
        ("exact", b"5\n", b"5  \n", 'only white space differs; line 1: expected "5", got "5··"'),
        ("exact", b"5\n", b"5", 'only white space differs; line 1: the line break (\\n) after "5" is missing'),
        ("exact", b"5\n", b"\xff\x1b\t\n", 'line 1: expected "5", got "\\xff\\x1b\\t"'),
        ("exact", b"5\n", "5\u200b\n".encode(), 'line 1: expected "5", got "5\\u200b"'),
        ("lines", b"1\n2\n", b"1\n", 'line 2: expected "2", got the end of the output'),
        ("lines", b"1\n", b"1\n2\n", 'line 2: expected the end of the output, got "2"'),
        ("tokens", b"1 2 3\n", b"1\n\n2 4\n", 'line 3, word 3 of the output: expected "3", got "4"'),
        (
            "unordered",
            b"a\nb\nc\n",
            b"x\nc\nc\nc\n",
            '2 missing lines, such as "a"; 1 extra line, such as "x"; 2 repeated lines, such as "c"',
        ),
    ],
)
def test_messages(mode, expected, output, message):
    assert ruling(mode, expected, output).message == message


@pytest.mark.parametrize("mode", ["exact", "lines", "tokens", "float"])
def test_lines_in_another_order_are_named(mode):
    assert ruling(mode, b"12\n34\n", b"34\n12\n").message.startswith("the lines are in the wrong order; line 1")
    assert "order" not in ruling(mode, b"12\n34\n34\n", b"34\n12\n12\n").message


JOINED, APART = "one character (U+00E9)", "a letter and a separate mark (U+0065 U+0301)"


@pytest.mark.parametrize("mode", ["exact", "lines", "unordered", "tokens"])
@pytest.mark.parametrize(
    ("expected", "output", "ending"),
    [
        ("un caf\u00e9 noir", "un cafe\u0301 noir", f"\u00e9 has two spellings, and should be {JOINED}, not {APART}"),
        ("e\u0301te\u0301", "\u00e9t\u00e9", f"should be {APART}, not {JOINED}"),
        ("-5", "\u22125", "the minus sign (U+2212) in place of the hyphen-minus (U+002D)"),
        ("cat", "c\u0430t", "the cyrillic small letter a (U+0430) in place of the latin small letter a (U+0061)"),
    ],
)
def test_a_difference_that_cannot_be_seen_is_named(mode, expected, output, ending):
    assert ruling(mode, expected.encode(), output.encode()).message.endswith(ending)


@given(*[st.text("ae-\u00e9\u0301\u0323\u0430\u1112\u1161\ud558 ", max_size=4)] * 2)
def test_only_texts_that_look_alike_get_more_words(expected, output):
    message = ruling("exact", expected.encode(), output.encode()).message
    if "U+" in message:
        assert not (expected + output).isascii() and expected != output
    if expected != output and normalize("NFC", expected) == normalize("NFC", output):
        assert "has two spellings" in message


def test_an_accent_that_is_missing_needs_no_more_words():
    assert ruling("tokens", "caf\u00e9".encode(), b"cafe").message.endswith('got "cafe"')


def test_a_long_line_is_cut_around_the_difference():
    line = "é" * 5000
    message = ruling("exact", f"{line}A{line}".encode(), f"{line}B{line}".encode()).message
    assert "éAé" in message and "éBé" in message and "\\x" not in message and len(message) < 200


def test_a_difference_far_into_the_output_is_placed_rightly():
    expected = b"0.25 1\n" * 50_000
    output = b"0.250 1\n" * 41_234 + b"0.25 2\n" * 8_766
    assert ruling("float", expected, output).message.startswith("line 41235, word 82,470 ")


def test_options():
    assert ruling("tokens", b"Yes\n", b"YES\n", ignore_case=True).verdict == "AC"
    assert ruling("float", b"1000\n", b"1000.0001\n", tolerance_kind="absolute").verdict == "WA"
    assert ruling("float", b"0.001\n", b"0.0010001\n", tolerance_kind="relative").verdict == "WA"
    assert ruling("float", b"%d\n" % 10**18, b"%d\n" % (10**18 + 1), tolerance_kind="absolute").verdict == "WA"


TEXT = st.lists(st.sampled_from([b"a", b"b", b" ", b"\n", b"\n", b"\r", b"\t", b"\xff"]), max_size=6).map(b"".join)


def plain_lines(data):
    lines = [line.rstrip() for line in data.split(b"\n")]
    while lines and not lines[-1]:
        lines.pop()
    return lines


@pytest.mark.parametrize(
    ("mode", "meaning"),
    [
        ("exact", bytes),
        ("lines", plain_lines),
        ("unordered", lambda d: Counter(plain_lines(d))),
        ("tokens", bytes.split),
    ],
)
@given(start=TEXT, left=TEXT, right=TEXT)
def test_each_mode_agrees_with_its_definition(mode, meaning, start, left, right):
    found = ruling(mode, start + left, start + right)
    assert (found.verdict == "AC") == (meaning(start + left) == meaning(start + right))
    assert found.message.isprintable() and bool(found.message) == (found.verdict != "AC")


@given(st.integers(-(10**12), 10**12), st.integers(-12, 12), st.integers(0, 9))
def test_float_agrees_with_exact_arithmetic(wanted, error, places):
    expected, output = f"{wanted}e-{places}", f"{wanted + error}e-{places}"
    allowed = Fraction(1, 10**6) * max(1, abs(Fraction(expected)))
    accepted = ruling("float", expected.encode(), output.encode()).verdict == "AC"
    assert accepted == (abs(Fraction(output) - Fraction(expected)) <= allowed)


def test_comparison_needs_the_standard_library_alone():
    subprocess.run([sys.executable, "-S", "-E", "-c", "import judge.compare.modes"], cwd=ROOT, check=True)


@pytest.mark.parametrize(
    ("output", "verdict"),
    [
        (b"-20000000 20000007.0\n", "AC"),
        (b"-2e7 20000000\n", "AC"),
        (b"-20000007 20000000.0\n", "WA"),
        (b"-20000000.00000000000000000000000000001 20000000.0\n", "WA"),
    ],
)
def test_whole_numbers_can_be_compared_exactly(output, verdict):
    assert ruling("float", b"-20000000 20000000.0\n", output, exact_integers=True).verdict == verdict
    assert ruling("float", b"-20000000 20000000.0\n", output).verdict == "AC"


MODES = ["exact", "lines", "unordered", "tokens", "float"]


@pytest.mark.parametrize("mode", MODES)
@pytest.mark.parametrize("size", [BLOCK - 2, BLOCK - 1, BLOCK, 3 * BLOCK])
def test_lines_and_words_of_about_a_block(mode, size):
    word = b"a" * size
    spaced = ruling(mode, b"x\n" + word + b"\ny\n", b"x\n" + word.upper() + b" " * BLOCK + b"\ny", ignore_case=True)
    assert spaced.verdict == ("PE" if mode == "exact" else "AC")
    changed = ruling(mode, word + b"b\n", word + b"c\n")
    assert changed.verdict == "WA" and (mode == "unordered" or changed.message.endswith('aac"'))


def test_many_differing_lines_are_not_all_counted():
    expected = b"".join(b"%20d\n" % number for number in range(60_000))
    assert ruling("unordered", expected, expected + b"x\n").message.startswith("0 missing lines; 1 extra line")
    assert ruling("unordered", expected, expected.replace(b" ", b"0")).message.startswith("at least ")


@pytest.mark.parametrize("mode", MODES)
@pytest.mark.parametrize("separator", [b"\n", b" ", b""])
def test_comparing_makes_no_copy_of_the_output(mode, separator):
    expected = separator.join(b"%400d" % number + b"A" * 400 for number in range(10_000))
    expected = expected if separator else expected.replace(b" ", b"0")
    output = expected[:-1] + b"B \n"
    tracemalloc.start()
    try:
        assert ruling(mode, expected, output, ignore_case=True).verdict == "WA"
        assert tracemalloc.get_traced_memory()[1] < len(output) / 4
    finally:
        tracemalloc.stop()
