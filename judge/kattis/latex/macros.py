"""Prepares LaTeX for conversion: drops what is commented out, and puts in \\input files, constants and macros.

It works on text, since a macro may stand for part of a formula.
"""

import re
from collections.abc import Callable, Mapping

from msgspec import Struct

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
_ENDS_IN_COMMAND = re.compile(r"\\[A-Za-z]+$")
_OPTIONAL_ARGUMENT = re.compile(r"\[([^\]]*)\]")
_ARGUMENT = re.compile(r"\s*(\\[A-Za-z]+|\\.|.)?", re.DOTALL)
_COMMAND = re.compile(r"\\([A-Za-z]+)|\\.|%[^\n]*", re.DOTALL)
_CONDITIONAL = re.compile(r"\s*\\(if[A-Za-z]+)")
_ZERO = re.compile(r"\s*0")
_LET = re.compile(r"\s*\\(if[A-Za-z]+)\s*=?\s*\\if(true|false)")
_OPENS_CONDITIONAL = re.compile(r"\\if(?!f\b)[A-Za-z]*+(?!\{)")  # \iff is an arrow, and \ifthenelse{...} has no \fi

# A statement becomes a web page, so it is read as plasTeX reads it, which lets no text change these.
_FIXED = {"iftrue": True, "ifplastex": True} | dict.fromkeys(("iffalse", "ifpdf", "ifxetex", "ifluatex"), False)


class TooLarge(Exception):
    """The text is past the limit, or its macros do not end."""


class _Macro(Struct, frozen=True):
    body: str
    arguments: int = 0
    default: str | None = None  # of the first argument, which is then optional


def expand_macros(text: str, read: Callable[[str], str | None], constants: Mapping[str, str]) -> str:
    """The text with everything put in. `read` gives an \\input file by its name, or None. Raises TooLarge."""
    expander = _Expander(read, constants)
    done: list[str] = []
    place = size = steps = 0
    while token := _TOKEN.search(text, place):
        replacement, end = expander.replacement(token, text)
        done.append(text[place : end if replacement is None else token.start()])
        size += len(done[-1])
        place = end
        if replacement:
            if replacement[0].isalpha() and _ENDS_IN_COMMAND.search("".join(done[-2:])[-40:]):
                replacement = f" {replacement}"  # or \le\maxn, with \maxn as N, would become \leN
            text = replacement + text[end:]  # it may hold further macros
            place = 0
            steps += 1
        if size + len(text) - place > MAX_CHARACTERS or steps > _MAX_STEPS:
            raise TooLarge
    if len(text) - place > MAX_CHARACTERS:
        raise TooLarge
    return "".join(done) + text[place:]


class _Expander:
    """Remembers the definitions so far, and says what each token stands for."""

    def __init__(self, read: Callable[[str], str | None], constants: Mapping[str, str]) -> None:
        self._read = read
        self._constants = constants
        self._macros: dict[str, _Macro] = {}
        self._conditionals = _Conditionals()

    def replacement(self, token: re.Match[str], text: str) -> tuple[str | None, int]:
        """What replaces a token and its arguments, or None if it stays; and where they end."""
        name, end = token["name"], token.end()
        if token[0].startswith("%"):
            ends_paragraph = text.startswith("\n", end)  # a blank line after a comment still does
            return "\n" if ends_paragraph else "", end
        if token["comment"]:
            return "", end
        if name and (branch := self._conditionals.apply(name, text, end)):
            return branch
        if name in _DEFINES and (head := _HEAD.match(text, end)):
            return "", self._define(name, head, text)
        if name in self._macros:
            return _applied(self._macros[name], text, end)
        if name in ("input", "constant"):
            key, after = _argument(text, end)
            value = self._read(key) if name == "input" else self._constants.get(key)
            if value is not None:
                return value, after
        return None, end

    def _define(self, command: str, head: re.Match[str], text: str) -> int:
        """Records a macro, and returns where its definition ends."""
        name, count, default, parameters = head.groups()
        body, end = _argument(text, head.end())
        if command == "DeclareMathOperator":
            body = f"\\operatorname{{{body}}}"
        arguments = int(count) if count else (parameters or "").count("#")
        self._macros[name] = _Macro(body, arguments, default)
        return end


def _applied(macro: _Macro, text: str, end: int) -> tuple[str, int]:
    """A macro's body with the arguments that start at `end` put in, and where they end."""
    values = []
    if macro.default is not None:
        if given := _OPTIONAL_ARGUMENT.match(text, end):
            values.append(given[1])
            end = given.end()
        else:
            values.append(macro.default)
    while len(values) < macro.arguments:
        value, end = _argument(text, end)
        values.append(value)
    if macro.body.count("#") * max(map(len, values), default=0) > MAX_CHARACTERS:
        raise TooLarge
    by_parameter = {f"#{number}": value for number, value in enumerate(values, 1)}
    body = re.sub(r"#[1-9]", lambda found: by_parameter.get(found[0], ""), macro.body)
    if _ENDS_IN_COMMAND.search(body) and text[end : end + 1].isalpha():
        body += " "
    return body, end


def _argument(text: str, start: int) -> tuple[str, int]:
    """What stands in the braces at this place, or else the next token; and where it ends."""
    first = _ARGUMENT.match(text, start)
    if first is None:
        return "", start
    if first[1] != "{":
        return first[1] or "", first.end()
    depth = 1
    for brace in re.compile(r"\\.|[{}]", re.DOTALL).finditer(text, first.end()):
        depth += {"{": 1, "}": -1}.get(brace[0], 0)
        if depth == 0:
            return text[first.end() : brace.start()], brace.end()
    return text[first.end() :], len(text)


class _Conditionals:
    """TeX's conditionals, where the text itself decides them. Authors hide solutions in \\iffalse ... \\fi."""

    def __init__(self) -> None:
        self._values = _FIXED | {"ifhtml": True}

    def apply(self, name: str, text: str, end: int) -> tuple[str, int] | None:
        """What replaces the command that ends at `end`, and where that ends. None for any other command."""
        if name == "newif" and (new := _CONDITIONAL.match(text, end)):
            self._values[new[1]] = False
            return "", new.end()
        if name == "let" and (new := _LET.match(text, end)):
            self._values[new[1]] = new[2] == "true"
            return "", new.end()
        if (switch := re.fullmatch("(.+)(true|false)", name)) and f"if{switch[1]}" in self._values:
            self._values[f"if{switch[1]}"] = switch[2] == "true"
            return "", end
        if name == "unless" and (negated := _CONDITIONAL.match(text, end)) and negated[1] in self._values:
            then, otherwise, end = self._branches(text, negated.end())
            return otherwise if self._holds(negated[1]) else then, end
        if name in self._values or (name == "if" and _ZERO.match(text, end)):
            then, otherwise, end = self._branches(text, end)
            return then if self._holds(name) else otherwise, end
        return None

    def _holds(self, name: str) -> bool:
        return _FIXED.get(name, self._values.get(name, False))

    def _branches(self, text: str, start: int) -> tuple[str, str, int]:
        """The text before and after the \\else of a conditional, and where its \\fi ends."""
        depth = 0
        divider = None
        stop = end = len(text)
        for token in _COMMAND.finditer(text, start):
            name = token[1] or ""
            if name == "fi" and not depth:
                stop, end = token.span()
                break
            if name == "else" and not depth:
                divider = token
            if name == "fi":
                depth -= 1
            elif name in self._values or _OPENS_CONDITIONAL.match(text, token.start()):
                depth += 1
        if divider is None:
            return text[start:stop], "", end
        return text[start : divider.start()], text[divider.end() : stop], end
