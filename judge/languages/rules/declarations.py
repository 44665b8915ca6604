"""The functions, types and variables that a file of tokens declares. Nothing is parsed, and no search is unbounded."""

from __future__ import annotations

from itertools import islice
from typing import NamedTuple

from judge.languages.language import Family
from judge.languages.rules.tokens import TokenizedFile

# fmt: off
STATEMENTS = frozenset((
    "for", "while", "do", "if", "else", "switch", "case", "goto", "break", "continue", "return", "try", "catch",
    "throw", "sizeof", "synchronized", "new", "repeat",
))
# A name after one of these is not being declared.
_NOT_TYPES = STATEMENTS | {
    "delete", "typeof", "await", "yield", "in", "of", "instanceof", "extends", "implements", "throws", "import",
    "public", "private", "protected", "static", "final", "const", "using", "namespace", "and", "or", "not", "default",
    "then", "begin", "to", "downto", "until", "div", "mod", "match", "as", "use", "assert",
}
# fmt: on
_TYPE_KEYWORDS = ("class", "struct", "enum", "interface", "union", "record", "namespace", "trait", "impl")
_AFTER_VARIABLE = ("=", ";", ",", ")", "[", "(", ":", "{", "of", "in")
_LONGEST_HEADER = 200  # in tokens
_MOST_NESTED = 8


class FunctionSpan(NamedTuple):
    name: str
    at: int  # the token of its name
    body: int
    end: int
    parameters: int
    is_method: bool


class FileDeclarations:
    def __init__(self, file: TokenizedFile, family: Family) -> None:
        self.file = file
        self._family = family
        self.functions: list[FunctionSpan] = []
        self.types: set[str] = set()
        self.macros: set[str] = set()
        self.variables: dict[int, str] = {}  # the token of each one's name, with the first word of its type
        self._type_bodies: set[int] = set()
        self._declaring: dict[int, str] = {}  # the type of the declaration that is under way in each bracket
        for index, word in enumerate(file.words):
            if word in (";", "{"):
                self._declaring.pop(file.openers[index], None)
            if file.is_name(index) and word not in STATEMENTS:
                self._read_name(index)
        self.owners = self._owners()  # the number of the innermost function around each token, or -1

    def _read_name(self, index: int) -> None:
        file = self.file
        before = file[index - 1]
        if before == "define" and file[index - 2] == "#":
            if file[index + 1] != file[index]:
                self.macros.add(file[index])
        elif before in _TYPE_KEYWORDS and self._read_type(index):
            self.types.add(file[index])
        elif function := self._function_at(index):
            self.functions.append(function)
        elif (kind := self._declared_type(index)) is not None:
            self.variables[index] = kind
            self._declaring[file.openers[index]] = kind

    def _read_type(self, index: int) -> bool:
        for ahead in islice(self.file.level(index), _LONGEST_HEADER):
            if self.file[ahead] in (";", "=", "*"):
                break
            if self.file[ahead] == "{" and (self.file[ahead - 1] != ")" or self._family != "c"):
                self._type_bodies.add(ahead)
                return True
        return False

    def _function_at(self, index: int) -> FunctionSpan | None:
        file = self.file
        if self._family == "pascal":
            return self._routine_at(index)
        if file[index + 1] in ("=", ":") and is_lambda_start(file, index + 2, self._family):
            return self._lambda_at(index)
        opener = index + 1
        if file[index - 1] == "fn":  # Rust's type parameters come first
            opener = next((at for at in islice(file.level(index), _LONGEST_HEADER) if file[at] == "("), opener)
        if file[opener] != "(" or file[index - 1] in ("new", ".", "->", "@") or file[index] == "function":
            return None
        body = self._body_after(file.partners.get(opener, len(file.words)))
        if body not in file.partners or file[index - 1] in ("if", "while", "in", "match"):
            return None
        is_in_object = self._family == "javascript" and file[index - 1] != "function"
        is_method = file.openers[index] in self._type_bodies or file[index - 1] == "::" or is_in_object
        return FunctionSpan(file[index], index, body, file.partners[body], count_items(file, opener), is_method)

    def _body_after(self, closer: int) -> int:
        """The brace that opens a function's body after its parameters, or -1."""
        file = self.file
        starts = ("{",) if self._family == "javascript" else ("{", "const", "noexcept", "override", "throws", "->")
        is_constructor = self._family == "c" and file[closer + 1] == ":" and file[closer + 3] == "("
        if file[closer + 1] in starts or is_constructor:
            for ahead in islice(file.level(closer + 1), _LONGEST_HEADER):
                if file[ahead] in ("{", ";"):
                    return ahead if file[ahead] == "{" else -1
        return -1

    def _lambda_at(self, index: int) -> FunctionSpan:
        """A function that is given to a variable. It ends with its braces, or else with its statement."""
        file = self.file
        end = index + 2
        for end in islice(file.level(index + 2), _LONGEST_HEADER):
            starts_statement = file.is_name(end) and (file[end - 1].isalnum() or file[end - 1] in (")", "]"))
            if file[end] in ("{", ";", ",") or (starts_statement and file.line(end) > file.line(end - 1)):
                break
        is_method = file[index - 1] == "." or file[index + 1] == ":" or file.openers[index] in self._type_bodies
        return FunctionSpan(file[index], index, index + 1, file.partners.get(end, end), -1, is_method)

    def _routine_at(self, index: int) -> FunctionSpan | None:
        """A routine of Pascal, which may hold others before its own block."""
        file = self.file
        if file[index - 1] not in ("function", "procedure"):
            return None
        unfinished, depth, body = 1, 0, index
        for ahead in range(index, min(index + 50 * _LONGEST_HEADER, len(file.words))):
            word = file[ahead]
            if word in ("function", "procedure"):
                unfinished += 1
            elif word == "begin" or (depth and word in ("case", "try")):
                body = body if depth else ahead
                depth += 1
            elif word == "forward" or (word == "end" and depth):
                depth = max(depth - 1, 0)
                unfinished -= depth == 0
            if unfinished > _MOST_NESTED:
                break
            if not unfinished:
                return FunctionSpan(file[index], index, body, ahead, -1, False) if word == "end" else None
        return None

    def _declared_type(self, index: int) -> str | None:
        """The first word of the type, which may be unknown and so empty, if a variable is declared here."""
        file = self.file
        before, after = file[index - 1], file[index + 1]
        if before in (".", "->", "::", "?."):
            return None
        if self._family == "javascript":
            return self._script_type(index)
        if after == ":=" or (self._family in ("pascal", "rust") and after in (":", ",") and before != "("):
            return ""
        if (before, after, file[index + 2]) == ("*", ")", "(") or (self._family == "java" and after == "->"):
            return ""
        if after not in _AFTER_VARIABLE or self._is_prototype(index):
            return None
        start = index - 1
        while file[start] in ("*", "&", "...") and after != "(" and index - start < _LONGEST_HEADER:
            start -= 1
        if file[start] == ",":
            return self._declaring.get(file.openers[index])
        if file[start] == "]" and file[start - 1] == "[":
            return ""
        if file[start] == ">":
            return self._template_before(start)
        if file.is_name(start) and file[start] not in _NOT_TYPES and file[start - 1] != "define":
            return file[start]
        return "" if after == "=" else None

    def _is_prototype(self, index: int) -> bool:
        """Whether this declares a function that is defined elsewhere, which may be the library's."""
        file = self.file
        is_outside_functions = file.openers[index] < 0
        return file[index + 1] == "(" and is_outside_functions and file[index - 1] != ">"

    def _template_before(self, closer: int) -> str | None:
        file = self.file
        depth = 0
        for index in range(closer, max(closer - _LONGEST_HEADER, 0), -1):
            depth += {">": 1, "<": -1}.get(file[index], 0)
            if depth == 0:
                return file[index - 1]
            if not (file[index].isalnum() or file.is_name(index) or file[index] in ("<", ">", ",", "::", "*", "?")):
                break
        return None

    def _script_type(self, index: int) -> str | None:
        file = self.file
        before, after = file[index - 1], file[index + 1]
        if before in ("let", "const", "var") or after in ("=", "=>"):
            made = file[index + 3] if file[index + 2] == "new" else {"[": "Array", '"': "String"}.get(file[index + 2])
            return made or ""
        opener = file.openers[index]
        is_header = file[file.partners.get(opener, -2) + 1] in ("{", "=>") and file[opener - 1] not in STATEMENTS
        is_parameter = file[opener] == "(" and is_header
        is_unpacked = file[opener] == "[" and file[opener - 1] in ("let", "const", "var")
        return "" if before in ("(", "[", ",", "...") and (is_parameter or is_unpacked) else None

    def _owners(self) -> list[int]:
        starts = {function.at + 1: number for number, function in enumerate(self.functions)}
        owners = []
        stack = [-1]
        for index in range(len(self.file.words)):
            while stack[-1] >= 0 and self.functions[stack[-1]].end < index:
                stack.pop()
            if index in starts:
                stack.append(starts[index])
            owners.append(stack[-1])
        return owners


def is_lambda_start(file: TokenizedFile, index: int, family: Family) -> bool:
    """Whether a function without a name starts at this token."""
    after = file.partners.get(index, index) + 1 if file[index] in ("(", "[") else index + 1
    if family == "javascript":
        return file[after] == "=>" or (file[index] == "function" and file[index - 1] in ("=", ":", "(", ","))
    if family == "java":
        line_start = next((at for at in range(index, max(index - 30, 0), -1) if file[at] in (";", "{", "}")), index)
        return file[after] == "->" and file[line_start + 1] not in ("case", "default")
    starts_expression = file[index - 1] in ("=", "(", ",", "return")
    return family == "c" and file[index] == "[" and starts_expression and file[after] in ("(", "{")


def count_items(file: TokenizedFile, opener: int) -> int:
    """How many parameters or arguments are in a pair of brackets."""
    words = [file[index] for index in islice(file.level(opener + 1), _LONGEST_HEADER)]
    if words in ([], ["void"]):
        return 0
    has_templates = words.count("<") == words.count(">")
    count, depth = 1, 0
    for word in words:
        if has_templates:
            depth += {"<": 1, ">": -1}.get(word, 0)
        count += word == "," and depth == 0
    return count
