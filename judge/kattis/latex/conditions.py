"""TeX's conditionals, where the text itself decides them. Authors hide notes and solutions in \\iffalse ... \\fi."""

import re

_TOKEN = re.compile(r"\\([A-Za-z]+)|\\.|%[^\n]*", re.DOTALL)
_NEW = re.compile(r"\s*\\(if[A-Za-z]+)")
_ZERO = re.compile(r"\s*0")
_LET = re.compile(r"\s*\\(if[A-Za-z]+)\s*=?\s*\\if(true|false)")
_OPENS = re.compile(r"\\if(?!f\b)[A-Za-z]*+(?!\{)")  # \iff is an arrow, and \ifthenelse{...} has no \fi


class Conditions:
    def __init__(self) -> None:
        self._values = {"iffalse": False, "iftrue": True}

    def apply(self, name: str, text: str, end: int) -> tuple[str, int] | None:
        """What replaces the command that ends at `end`, and where that ends. None for any other command."""
        if name == "newif" and (new := _NEW.match(text, end)):
            self._values[new[1]] = False
            return "", new.end()
        if name == "let" and (new := _LET.match(text, end)):
            self._values[new[1]] = new[2] == "true"
            return "", new.end()
        if (switch := re.fullmatch("(.+)(true|false)", name)) and f"if{switch[1]}" in self._values:
            self._values[f"if{switch[1]}"] = switch[2] == "true"
            return "", end
        if name in self._values or (name == "if" and _ZERO.match(text, end)):
            then, otherwise, end = self._branches(text, end)
            return then if self._values.get(name) else otherwise, end
        return None

    def _branches(self, text: str, start: int) -> tuple[str, str, int]:
        depth, divider = 0, None
        stop = end = len(text)
        for token in _TOKEN.finditer(text, start):
            name = token[1] or ""
            if name == "fi" and not depth:
                stop, end = token.span()
                break
            if name == "else" and not depth:
                divider = token
            depth += (name in self._values or bool(_OPENS.match(text, token.start()))) - (name == "fi")
        if divider is None:
            return text[start:stop], "", end
        return text[start : divider.start()], text[divider.end() : stop], end
