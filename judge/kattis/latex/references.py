"""Puts in the number that each \\ref stands for, and shows that number on the figure, table, equation or section.

A kind of thing that the text never refers to is left without numbers.
"""

import re
from collections import Counter

from msgspec import Struct

from judge.kattis.latex.macros import VERBATIM

_TOKEN = re.compile(
    rf"{VERBATIM}"
    r"|\\(?P<command>begin|end|label|tag|eqref|autoref|[cCv]?ref)\*?\s*\{(?P<argument>[^{}]*)\}"
    r"|\\(?P<caption>caption|subcaption|captionof\s*\{(?P<kind>figure|table)\})\s*(?:\[[^\[\]]*\]\s*)?\{"
    r"|\\(?P<heading>(?:sub){0,2}section)(?P<star>\*?)\s*\{(?=(?P<title>[^{}]*))"
    r"|\\(?P<word>item\b(?!\s*\[)|nonumber|notag|\\)|\\.",
    re.DOTALL,
)
_FLOATS = {"figure": "Figure", "wrapfigure": "Figure", "table": "Table", "wraptable": "Table", "longtable": "Table"}
_SUBFLOATS = {"subfigure": "Figure", "subtable": "Table"}
_EQUATIONS_BY_ROW = ("align", "eqnarray", "gather")
_EQUATIONS = ("equation", "multline", *_EQUATIONS_BY_ROW)
_REFERENCES = ("ref", "vref", "eqref", "autoref", "cref", "Cref")


class _Target(Struct, frozen=True):
    """Something that a label can name."""

    kind: str
    number: str
    place: int = 0  # where in the text it shows its number,
    mark: str = ""  # and how


class _Environment(Struct):
    name: str
    current: _Target | None = None  # what a label here names
    waiting: list[str] = []  # labels that came before their target
    count: int = 0  # of its items or subfigures
    tag: str | None = None  # of this row of an equation, in place of a number; "" for none at all


def resolve_references(tex: str) -> str:
    """The text with numbers for its references. One to an unknown label stays."""
    numbering = _Numbering()
    tokens = list(_TOKEN.finditer(tex))
    for token in tokens:
        numbering.read(token)
    edits = []
    kinds: set[str] = set()
    for token in tokens:
        if token["kind"]:
            edits.append((*token.span(), "\\caption{"))
        if token["command"] not in _REFERENCES:
            continue
        labels = [label.strip() for label in token["argument"].split(",")]
        if all(label in numbering.labels for label in labels):
            targets = [numbering.labels[label] for label in labels]
            kinds.update(target.kind for target in targets)
            edits.append((*token.span(), ", ".join(_wording(token["command"], target) for target in targets)))
    edits += [(target.place, target.place, target.mark) for target in numbering.targets if target.kind in kinds]
    pieces = []
    done = 0
    for start, end, text in sorted(edits):
        pieces += [tex[done:start], text]
        done = end
    return "".join(pieces) + tex[done:]


def _wording(command: str, target: _Target) -> str:
    if command in ("ref", "vref"):
        return target.number
    if command == "eqref":
        return f"({target.number})"
    return f"{target.kind}~{target.number}"


class _Numbering:
    """Counts as LaTeX does, and learns what each label names."""

    def __init__(self) -> None:
        self.labels: dict[str, _Target] = {}
        self.targets: list[_Target] = []
        self._open = [_Environment("")]
        self._counts: Counter[str] = Counter()
        self._sections: list[int] = []

    def read(self, token: re.Match[str]) -> None:
        command, word = token["command"], token["word"]
        if command == "begin":
            self._open.append(_Environment(token["argument"]))
        elif command == "end" and len(self._open) > 1:
            self._end(token.start())
        elif command == "label":
            self._label(token["argument"].strip())
        elif command == "tag" or word in ("nonumber", "notag"):
            self._open[-1].tag = token["argument"] or ""
        elif word == "\\" and self._open[-1].name in _EQUATIONS_BY_ROW:
            self._equation(token.start())
        elif word == "item" and self._open[-1].name == "enumerate":
            self._item()
        elif token["caption"]:
            self._caption(token)
        elif token["heading"]:
            self._heading(token)

    def _add(self, environment: _Environment, target: _Target) -> None:
        environment.current = target
        if target.mark:
            self.targets.append(target)
        self.labels |= dict.fromkeys(environment.waiting, target)
        environment.waiting = []

    def _label(self, label: str) -> None:
        environment = self._open[-1]
        if environment.current:
            self.labels[label] = environment.current
        else:
            environment.waiting.append(label)

    def _end(self, place: int) -> None:
        if self._open[-1].name in _EQUATIONS:
            self._equation(place)
        closed = self._open.pop()
        for label in closed.waiting:
            self._label(label)

    def _equation(self, place: int) -> None:
        """Numbers the equation, or the row of one, that ends here."""
        environment = self._open[-1]
        if environment.tag is None:
            self._counts["Equation"] += 1
            number = str(self._counts["Equation"])
            self._add(environment, _Target("Equation", number, place, f"\\qquad({number})"))
        elif environment.tag:
            self._add(environment, _Target("Equation", environment.tag))
        environment.current = environment.tag = None

    def _item(self) -> None:
        self._open[-1].count += 1
        number = ".".join(str(each.count) for each in self._open if each.name == "enumerate")
        self._add(self._open[-1], _Target("Item", number))

    def _caption(self, token: re.Match[str]) -> None:
        floats = [each for each in self._open if each.name.rstrip("*") in _FLOATS]
        if token["kind"]:
            kind, owner = token["kind"].title(), self._open[-1]
        elif floats:
            kind, owner = _FLOATS[floats[-1].name.rstrip("*")], floats[-1]
        else:
            return
        if token["caption"] == "subcaption" or self._open[-1].name in _SUBFLOATS:
            letter = chr(ord("a") + owner.count % 26)
            owner.count += 1
            whole = self._counts[kind] + (owner.current is None)  # the float's own caption may be yet to come
            self._add(self._open[-1], _Target(kind, f"{whole}{letter}", token.end(), f"({letter}) "))
            return
        self._counts[kind] += 1
        number = str(self._counts[kind])
        self._add(owner, _Target(kind, number, token.end(), f"{kind}~{number}: "))

    def _heading(self, token: re.Match[str]) -> None:
        if token["star"]:  # it has no number, so it goes by its title
            self._add(self._open[-1], _Target("Section", f"``{token['title']}''"))
            return
        depth = token["heading"].count("sub")
        self._sections = [*self._sections, 0, 0, 0][: depth + 1]
        self._sections[depth] += 1
        number = ".".join(map(str, self._sections))
        self._add(self._open[-1], _Target("Section", number, token.end(), f"{number} "))
