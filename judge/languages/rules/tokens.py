"""A source file as tokens, without comments and strings, with its brackets paired and its imports listed."""

from __future__ import annotations

import re
from bisect import bisect_right
from collections.abc import Iterator

from judge.languages.language import Family
from judge.languages.reading import lexical

_TOKEN = re.compile(r"\d[\w.']*|[\w$]+|::|->|=>|\?\.|\.\.\.?|&&|\|\||<<|[=!<+\-*/:]=+|\S")
_CLOSERS = {")": "(", "]": "[", "}": "{"}
# The group holds the module. A statement starts outside strings, and its module may be one.
_IMPORTS = {
    "c": r'^[ \t]*+#[ \t]*+(?:include(?:_next)?|import)[ \t]*+[<"]([^>"\n]*+)',
    "java": r"\bimport\s++(?:static\s++)?([\w.*\s]++)",
    "javascript": r"""\b(?:require\s*+\(|import\s*+\(?|from)\s*+["'`]([^"'`\n]*+)""",
    "pascal": r"(?i:\buses\b)([\w\s,.]*+)",
    "rust": r"\buse\s++([\w:]++)",
}
_SCRIPT_PART = re.compile(
    r"""//[^\n]*|/\*.*?(?:\*/|\Z)|"(?:[^"\\\n]|\\.)*+"?|'(?:[^'\\\n]|\\.)*+'?|[`{}]"""
    r"|(?:[(,=:\[!&|?;]|\breturn)\s{0,20}+(?P<regex>/(?![/*])(?:[^/\\\n\[]|\\.|\[[^\]\n]{0,99}+\]){1,200}+/)",
    re.DOTALL,
)
_TEMPLATE_TEXT = re.compile(r"(?:[^`\\$]|\\.|\$(?!\{))*+(`|\$\{)?", re.DOTALL)


class TokenizedFile:
    """`file[i]` is the text of a token, and is empty beyond either end. A string is the token `"`."""

    def __init__(self, name: str, text: str, family: Family) -> None:
        self.name = name
        self._line_starts = [0, *(found.end() for found in re.finditer("\n", text))]
        plain = _without_script_literals(text) if family == "javascript" else text
        code = lexical.code_of(plain, family)
        if family == "c":
            code = _without_disabled_lines(code)
        self.imports: list[tuple[str, int]] = []  # each module with its line
        characters = list(code)
        for string in lexical.tokens(plain, family, "string"):
            characters[string.start()] = '"'
        for found in re.finditer(_IMPORTS.get(family, "(?!)"), text if family == "javascript" else plain, re.MULTILINE):
            if code[found.start() : found.start(1)].strip():
                modules = "".join(found[1].split()).split(",")
                self.imports += [(module, self._line_at(found.start(1))) for module in modules]
                if family == "c":  # <list> is no use of the name list
                    characters[found.start() : found.end() + 1] = " " * (len(found[0]) + 1)
        code = "".join(characters)
        matches = list(_TOKEN.finditer(code.lower() if family == "pascal" else code))
        self.words = [match[0] for match in matches]
        self._starts = [match.start() for match in matches]
        self.partners: dict[int, int] = {}  # of each bracket
        self.openers: list[int] = []  # the bracket that each token is inside, or -1
        self._pair_brackets()

    def __getitem__(self, index: int) -> str:
        return self.words[index] if 0 <= index < len(self.words) else ""

    def line(self, index: int) -> int:
        return self._line_at(self._starts[min(index, len(self._starts) - 1)])

    def is_name(self, index: int) -> bool:
        return self[index].replace("$", "_").isidentifier()

    def level(self, start: int) -> Iterator[int]:
        """Yields the tokens from here to the end of the brackets around, and skips the inside of inner brackets."""
        index = start
        while index < len(self.words) and self[index] not in _CLOSERS:
            yield index
            index = self.partners.get(index, index) + 1

    def _line_at(self, offset: int) -> int:
        return bisect_right(self._line_starts, offset)

    def _pair_brackets(self) -> None:
        stack = [-1]
        for index, word in enumerate(self.words):
            if self[stack[-1]] == _CLOSERS.get(word):
                opener = stack.pop()
                self.partners[opener], self.partners[index] = index, opener
            self.openers.append(stack[-1])
            if word in ("(", "[", "{"):
                stack.append(index)


def _without_disabled_lines(code: str) -> str:
    """Blanks what `#if 0` turns into a comment."""
    lines = []
    depth = 0
    for line in code.split("\n"):
        directive = "".join(line.split())
        if directive == "#if0" or (depth and directive.startswith("#if")):
            depth += 1
        elif (depth and directive == "#endif") or (depth == 1 and directive.startswith("#el")):
            depth -= 1
        lines.append(" " * len(line) if depth else line)
    return "\n".join(lines)


def _without_script_literals(text: str) -> str:
    """Blanks JavaScript's regular expressions and the text of its templates, and keeps the code in `${}`."""
    characters = list(text)
    braces = []  # for each open one, whether a template goes on after it
    position = 0
    while part := _SCRIPT_PART.search(text, position):
        position = part.end()
        start = part.start("regex") if part["regex"] else position
        if part[0] == "{":
            braces.append(False)
        elif part[0] == "`" or (part[0] == "}" and braces and braces.pop()):
            literal = _TEMPLATE_TEXT.match(text, position)
            assert literal is not None
            start, position = part.start(), literal.end()
            if literal[1] == "${":
                braces.append(True)
        if start < position:
            characters[start:position] = "0".ljust(position - start)
    return "".join(characters)
