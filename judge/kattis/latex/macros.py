"""Prepares LaTeX for conversion: drops what is commented out, and puts in \\input files, constants and macros.

It works on text, since a macro may stand for part of a formula.
"""

import re
from collections.abc import Callable, Mapping

from msgspec import Struct

from judge.kattis.latex.conditions import Conditions

MAX_CHARACTERS = 200_000
_MAX_STEPS = 20_000
VERBATIM = (
    r"\\begin\{(?P<env>verbatim|Verbatim|lstlisting|minted)\}.*?\\end\{(?P=env)\}|\\verb\*?(?P<bar>[^\w\s]).*?(?P=bar)"
)
_COMMENT = r"(?P<comment>\\begin\{comment\}.*?\\end\{comment\})"
_TOKEN = re.compile(
    rf"{VERBATIM}|{_COMMENT}|\\(?:url|href)\{{[^{{}}]*\}}|\\(?P<name>[A-Za-z]+)|\\.|%[^\n]*\n?[ \t]*", re.DOTALL
)
_DEFINES = ("newcommand", "renewcommand", "providecommand", "def", "DeclareMathOperator")
_HEAD = re.compile(r"\*?\s*\{?\s*\\([A-Za-z]+)\s*\}?\s*(?:\[(\d)\]\s*(?:\[([^\]]*)\])?|((?:#\d)*))")
_ARGUMENT = re.compile(r"\s*(\\[A-Za-z]+|\\.|.)?", re.DOTALL)


class TooLarge(Exception):
    """The text is past the limit, or its macros do not end."""


class _Macro(Struct, frozen=True):
    body: str
    arguments: int = 0
    default: str | None = None  # of the first argument, which is then optional


def expand_macros(text: str, read: Callable[[str], str | None], constants: Mapping[str, str]) -> str:
    macros: dict[str, _Macro] = {}
    conditions = Conditions()
    done: list[str] = []
    place = size = steps = 0
    while token := _TOKEN.search(text, place):
        name, end = token["name"], token.end()
        put = None
        if token[0].startswith("%"):
            put = "\n" if text.startswith("\n", end) else ""  # a blank line after a comment still ends a paragraph
        elif token["comment"]:
            put = ""
        elif name and (branch := conditions.apply(name, text, end)):
            put, end = branch
        elif name in _DEFINES and (head := _HEAD.match(text, end)):
            body, end = argument(text, head.end())
            body = f"\\operatorname{{{body}}}" if name == "DeclareMathOperator" else body
            macros[head[1]], put = _Macro(body, int(head[2] or len(head[4] or "") // 2), head[3]), ""
        elif name in macros:
            put, end = _applied(macros[name], text, end)
        elif name in ("input", "constant"):
            key, after = argument(text, end)
            put = read(key) if name == "input" else constants.get(key)
            end = end if put is None else after
        done.append(text[place : end if put is None else token.start()])
        if put and put[0].isalpha() and re.search(r"\\[A-Za-z]+$", "".join(done[-2:])[-40:]):
            put = f" {put}"  # or \le\maxn, with \maxn as N, would become \leN
        size += len(done[-1])
        text, place = (put + text[end:], 0) if put else (text, end)
        steps += bool(put)
        if size + len(text) - place > MAX_CHARACTERS or steps > _MAX_STEPS:
            raise TooLarge
    if len(text) - place > MAX_CHARACTERS:
        raise TooLarge
    return "".join(done) + text[place:]


def _applied(macro: _Macro, text: str, end: int) -> tuple[str, int]:
    values = []
    if macro.default is not None:
        given = re.compile(r"\[([^\]]*)\]").match(text, end)
        values, end = ([given[1]], given.end()) if given else ([macro.default], end)
    while len(values) < macro.arguments:
        value, end = argument(text, end)
        values.append(value)
    if macro.body.count("#") * max(map(len, values), default=0) > MAX_CHARACTERS:
        raise TooLarge
    body = re.sub(r"#([1-9])", lambda found: "".join(values[int(found[1]) - 1 : int(found[1])]), macro.body)
    return body + " " * bool(re.search(r"\\[A-Za-z]+$", body) and text[end : end + 1].isalpha()), end


def argument(text: str, start: int) -> tuple[str, int]:
    """What stands in the braces at this place, or else the next token; and where it ends."""
    first = _ARGUMENT.match(text, start)
    if first is None or first[1] != "{":
        return (first[1] or "", first.end()) if first else ("", start)
    depth = 1
    for brace in re.compile(r"\\.|[{}]", re.DOTALL).finditer(text, first.end()):
        depth += {"{": 1, "}": -1}.get(brace[0], 0)
        if depth == 0:
            return text[first.end() : brace.start()], brace.end()
    return text[first.end() :], len(text)
