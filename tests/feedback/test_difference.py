import html
import re

import pytest
from hypothesis import given
from hypothesis import strategies as st
from msgspec.structs import replace

from judge.compare.modes import compare
from judge.feedback.difference import difference
from judge.model.report import Evidence, Verdict
from judge.model.text import excerpt
from tests.support.grades import MAZE


def shown(expected, output, verdict=Verdict.WA, **spec):
    evidence = Evidence("", excerpt(expected.encode()), excerpt(output.encode()), "")
    return difference(evidence, verdict, replace(MAZE, **spec))


def plain(markup):
    return html.unescape(re.sub(r"<[^>]*>", "", markup))


def marked(panel):
    """The lines that differ, with what is marked in brackets and a line end as $."""
    signs = {"<mark>": "[", "</mark>": "]", '<span class="end">': "$"}
    lines = [str(line.html) for line in panel.lines if line.differs]
    return [plain(re.sub("|".join(signs), lambda tag: signs[tag[0]], line)) for line in lines]


@pytest.mark.parametrize(
    ("spec", "expected", "output", "left", "right"),
    [
        ({}, "a\nsum 15\n", "a\nsum 25\n", ["sum [1]5"], ["sum [2]5"]),
        ({}, "5\n", "5 \n", ["5"], ["5[ ]"]),
        ({}, "5\n", "5", ["5[$]"], ["5"]),
        ({}, "5\n", "5\r\n", ["5"], ["5[\\r]"]),
        ({}, "a\nb\n", "debug\na\nb\n", [], ["debug"]),
        ({"compare": "lines"}, "a\nb\n", "a \r\nc\n\n", ["[b]"], ["[c]"]),
        ({"compare": "lines", "ignore_case": True}, "YES\n1\n", "yes\n2\n", ["[1]"], ["[2]"]),
        ({"compare": "unordered"}, "a\nb\nc\n", "c\na\na\n", ["b"], ["a"]),
        ({"compare": "tokens"}, "1 2\n3 4\n", "1\n2 3  5\n", ["3 [4]"], ["2 3  [5]"]),
        ({"compare": "float"}, "0.5\n1\n", "0.50\n2\n", [], []),
        ({"compare": "numbers"}, "1 2\n", "I got 1.0 and 3\n", [], []),
        ({"library": "m"}, "{1, 2}", "{2, 1, 3}", [], []),
        ({"compare": "checker"}, "1\n", "2\n", [], []),
        ({"allow_prompts": True}, "1\n", "n? 2\n", [], []),
        ({"verdict": Verdict.TLE}, "1\n", "", [], []),
    ],
)
def test_marks_follow_the_comparison(spec, expected, output, left, right):
    result = shown(expected, output, **spec)
    assert (marked(result.expected), marked(result.output)) == (left, right)


@pytest.mark.parametrize("mode", ["exact", "lines", "tokens", "unordered"])
def test_nothing_is_marked_for_being_cut(mode):
    lines = [f"{'x' * 30}{i}\n" for i in range(100)]
    output = "".join(reversed(lines) if mode == "unordered" else lines)
    result = shown("".join(lines) + "end\n", output if mode == "exact" else output.replace("\n", " \n"), compare=mode)
    assert marked(result.expected) == marked(result.output) == []
    assert result.output.note == "The rest is left out."


texts = st.text("aAb<& \t\r\n", max_size=12)


@given(texts, texts, st.sampled_from(["exact", "lines", "tokens", "unordered"]), st.booleans())
def test_accepted_output_has_no_marks_and_no_text_is_lost(expected, output, mode, ignore_case):
    spec = {"compare": mode, "ignore_case": ignore_case}
    result = shown(expected, output, **spec)
    if compare(expected.encode(), output.encode(), replace(MAZE, **spec)).verdict == Verdict.AC:
        assert not result.legend
    elif mode != "tokens":
        assert result.legend
    assert "\n".join(plain(line.html) for line in result.output.lines) == excerpt(output.encode()).removesuffix("\n")


@pytest.mark.parametrize("mode", ["exact", "lines", "tokens"])
def test_lines_in_another_order_are_marked_whole(mode):
    found = shown("1 2\n3 4\n5 6\n", "3 4\n1 2\n5 6\n", compare=mode)
    assert marked(found.output) == ["3 4", "1 2"]
    assert found.legend.startswith("The lines are in the wrong order.")
