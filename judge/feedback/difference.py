"""A failed run as a reader needs it: input, expected and actual output, with what differs marked.

A mark must never point at something that the problem's comparison accepts. Where the excerpts cannot tell (a
checker, a tolerance, Python's values, allowed prompts, unordered output that was cut), nothing is marked and the
message speaks alone.
"""

import re
from collections import Counter
from collections.abc import Iterator
from difflib import SequenceMatcher
from html import escape, unescape

from markupsafe import Markup
from msgspec import Struct

from judge.model.problem import Kind, Problem
from judge.model.report import Evidence, Verdict

_MAX_LINES = 120
_CUT = re.compile(r"… \[[\d,]+ more bytes\]\Z")  # how model.text.excerpt ends what it cuts
# The stylesheet draws these signs, so that what is copied from the page is still the real text.
_SIGNS = {
    " ": ('<span class="space"> </span>', "A · is a space."),
    "\t": ('<span class="tab">\t</span>', "A → is a tab."),
    "\n": ('<span class="end"></span>', "A ↵ is a line end."),
}
_SPELLINGS = {ord(char): html for char, (html, _) in _SIGNS.items()}

_Marks = dict[int, tuple[int, int]]  # by line: the start and end of what differs
_WHOLE = (0, 0)  # the line has no counterpart, so it is tinted and no part of it stands out


class DiffLine(Struct, frozen=True):
    html: Markup
    differs: bool


class DiffPanel(Struct, frozen=True):
    lines: tuple[DiffLine, ...]
    note: str  # that it is empty, or that some is left out

    @property
    def text(self) -> str:
        return "".join(unescape(re.sub("<[^>]*>", "", line.html)) + "\n" for line in self.lines)


class Difference(Struct, frozen=True, kw_only=True):
    input: DiffPanel
    expected: DiffPanel
    output: DiffPanel
    error: str
    legend: str  # what the marks mean; empty if there are none
    one_of_many: bool  # other output than the expected may be right too


class _Excerpt(Struct, frozen=True):
    lines: list[str]  # each with its line end, if it has one
    cut: bool

    @classmethod
    def read(cls, excerpt: str, most: int = _MAX_LINES) -> "_Excerpt":
        text, cut = _CUT.subn("", excerpt)
        lines = re.findall(r"[^\n]*\n|[^\n]+", text)
        return cls(lines[:most], bool(cut) or len(lines) > most)


def difference(
    evidence: Evidence, verdict: Verdict, problem: Problem, kind: Kind | None = None, *, compares_output: bool = True
) -> Difference:
    """`kind` is that of the test, where it is not the problem's."""
    expected, output = _Excerpt.read(evidence.expected), _Excerpt.read(evidence.output)
    one_of_many = problem.compare == "checker"
    marks: tuple[_Marks, _Marks] = {}, {}
    legend = "What differs is marked."
    if verdict in (Verdict.WA, Verdict.PE) and compares_output and _compares_text(problem, kind or problem.kind):
        left, right = _compared_lines(expected, problem), _compared_lines(output, problem)
        is_whole = not (expected.cut or output.cut)
        if problem.compare in ("exact", "lines", "tokens") and is_whole and _are_reordered(left, right):
            moved = {i: _WHOLE for i, line in enumerate(left) if line != right[i]}
            marks, legend = (moved, moved), "The lines are in the wrong order. Those that are out of place are marked."
        elif problem.compare in ("exact", "lines"):
            marks = _in_order(left, right, cut=not is_whole)
        elif problem.compare == "tokens":
            marks, legend = _first_word(left, right), "The first word that differs is marked."
        elif problem.compare == "unordered" and is_whole:
            marks = _unmatched_lines(left, right), _unmatched_lines(right, left)
            legend = "The order of lines does not matter. Lines that the other side lacks are marked."
    panels = _panel(expected, marks[0]), _panel(output, marks[1])
    marked = "".join(line.html for panel in panels for line in panel.lines if line.differs)
    legend += "".join(f" {meaning}" for html, meaning in _SIGNS.values() if html in marked)
    return Difference(
        input=plain_panel(evidence.input),
        expected=panels[0],
        output=panels[1],
        error=evidence.error,
        legend=legend if any(marks) else "",
        one_of_many=one_of_many,
    )


def plain_panel(excerpt: str) -> DiffPanel:
    """With every line of the excerpt, since the start of an input is of no use to a student who copies it."""
    return _panel(_Excerpt.read(excerpt, most=len(excerpt)), {})


def _compares_text(problem: Problem, kind: Kind) -> bool:
    """Whether the two excerpts are the very texts that were compared."""
    if kind is Kind.CALL:
        return problem.library_language != "python"
    return kind is Kind.STREAMS and not problem.allow_prompts


def _compared_lines(text: _Excerpt, problem: Problem) -> list[str]:
    """The lines as the comparison sees them. What is kept of a line keeps its columns."""
    lines = text.lines[:-1] if text.cut else text.lines
    if problem.ignore_case:
        lines = [line.encode().lower().decode() for line in lines]
    if problem.compare == "exact":
        return lines
    # An excerpt spells a carriage return out.
    lines = [line.replace("\\r", "  ").rstrip(" \t\n") for line in lines]
    while lines and not lines[-1]:
        lines.pop()
    return lines


def _are_reordered(left: list[str], right: list[str]) -> bool:
    return sorted(left) == sorted(right) and "\n".join(left).split() != "\n".join(right).split()


def _in_order(left: list[str], right: list[str], *, cut: bool) -> tuple[_Marks, _Marks]:
    ours: _Marks = {}
    theirs: _Marks = {}
    for change, a, a_end, b, b_end in SequenceMatcher(None, left, right).get_opcodes():
        # Lines that only one side shows at the end may be in the part of the other that was cut.
        if change == "equal" or (cut and change != "replace" and (a_end, b_end) == (len(left), len(right))):
            continue
        ours.update(dict.fromkeys(range(a, a_end), _WHOLE))
        theirs.update(dict.fromkeys(range(b, b_end), _WHOLE))
        for i, j in zip(range(a, a_end), range(b, b_end), strict=False):
            start = _common_prefix(left[i], right[j])
            end = _common_prefix(left[i][start:][::-1], right[j][start:][::-1])
            ours[i], theirs[j] = (start, len(left[i]) - end), (start, len(right[j]) - end)
    return ours, theirs


def _common_prefix(left: str, right: str) -> int:
    """How many characters two texts share at their start."""
    for index, (a, b) in enumerate(zip(left, right, strict=False)):
        if a != b:
            return index
    return min(len(left), len(right))


def _first_word(left: list[str], right: list[str]) -> tuple[_Marks, _Marks]:
    for (i, a), (j, b) in zip(_words(left), _words(right), strict=False):
        if a[0] != b[0]:
            return {i: a.span()}, {j: b.span()}
    return {}, {}


def _words(lines: list[str]) -> Iterator[tuple[int, re.Match[str]]]:
    """Each word, with the number of its line."""
    for number, line in enumerate(lines):
        for word in re.finditer(r"[^ \t]+", line):
            yield number, word


def _unmatched_lines(lines: list[str], others: list[str]) -> _Marks:
    unmatched = Counter(others)
    marks = {}
    for i, line in enumerate(lines):
        unmatched[line] -= 1
        if unmatched[line] < 0:
            marks[i] = _WHOLE
    return marks


def _panel(text: _Excerpt, marks: _Marks) -> DiffPanel:
    lines = tuple(DiffLine(_html(line, marks.get(i)), i in marks) for i, line in enumerate(text.lines))
    if text.cut:
        return DiffPanel(lines, "The rest is left out.")
    if not lines:
        return DiffPanel(lines, "Nothing.")
    return DiffPanel(lines, "")


def _html(line: str, mark: tuple[int, int] | None) -> Markup:
    if mark is None:
        return Markup(escape(line.removesuffix("\n")))
    start, end = mark
    marked = f"<mark>{_with_signs(line[start:end])}</mark>" if start < end else ""
    return Markup(_with_signs(line[:start]) + marked + _with_signs(line[end:].removesuffix("\n")))


def _with_signs(text: str) -> str:
    return escape(text).translate(_SPELLINGS)
