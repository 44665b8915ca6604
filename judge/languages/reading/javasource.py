"""What a Java file declares. The file's name says nothing: students and their LMS change it freely."""

import re

from msgspec import Struct

from judge.languages.reading import lexical

_MAX_NESTING = 8
_NAME = r"[\w$]++"
_TOKEN = (
    rf"(?<![\w$.])(?:(?:class|interface|enum|record(?=\s+{_NAME}\s*[(<]))\s+(?P<type>{_NAME})"
    r"|(?P<main>void\s+main\s*\((?P<takes>[^(){};]*+)\))|public\b)|[{};]"
)
_METHOD = rf"(?<![\w$.])({_NAME})\s*+\([^(){{}};]*+\)\s*+(?:throws\b[^{{}};]{{0,200}}+)?\{{"


class Declarations(Struct, frozen=True):
    types: tuple[str, ...]  # those at the top level; the public one comes first
    mains: tuple[str, ...]  # the full binary names of the classes with a main method, the likeliest first
    has_implicit_class: bool  # a main is at the top level, so the types are members of a class named after the file


class _MainMethod(Struct, frozen=True):
    owner: str  # the binary name of its class, without the package
    takes_arguments: bool


def declarations(text: str) -> Declarations:
    code = lexical.code_of(text, "java")
    package = _package_in(code)
    prefix = package and f"{package}."
    types: list[str] = []
    mains: list[_MainMethod] = []
    scopes: list[str] = []  # for each open brace, the type whose body it is, or ""
    declared = ""  # the type that the current statement declares
    public = False
    for token in re.finditer(_TOKEN, code):
        if token["type"]:
            declared = token["type"]
            if not scopes:
                types.insert(0 if public else len(types), declared)
        elif token["main"]:
            takes_arguments = re.search(r"\bString\b", token["takes"]) is not None
            is_member = len(scopes) <= _MAX_NESTING and all(scopes)
            if is_member and (takes_arguments or not token["takes"].strip()):
                mains.append(_MainMethod("$".join(scopes), takes_arguments))
        elif token[0] == "public":
            public = True
        else:
            if token[0] == "{":
                scopes.append(declared)
            elif token[0] == "}":
                del scopes[-1:]
            declared = ""
            public = False

    def rank(main: _MainMethod) -> tuple[bool, bool, bool, bool]:
        is_first_type = main.owner in types[:1]
        is_nested = "$" in main.owner
        return not main.takes_arguments, not is_first_type, main.owner != "Main", is_nested

    owners = tuple(prefix + main.owner for main in sorted(mains, key=rank))
    return Declarations(tuple(types), owners, has_implicit_class=any(not main.owner for main in mains))


def package_of(text: str) -> str:
    return _package_in(lexical.code_of(text, "java"))


def _package_in(code: str) -> str:
    package = re.search(r"\bpackage\s([\w$.\s]{1,999}+);", code[:100_000])
    return "".join(package[1].split()) if package else ""


def closing_brace(text: str, type_name: str) -> int | None:
    """The position of the brace that ends a top-level type."""
    body = _body(lexical.code_of(text, "java"), type_name)
    return body.stop if body else None


def method_names(text: str, type_name: str = "") -> set[str]:
    """The methods that a text defines, or one of its top-level types."""
    code = lexical.code_of(text, "java")
    if type_name:
        code = code[_body(code, type_name) or slice(0)]
    return set(re.findall(_METHOD, code)) - {"if", "for", "while", "switch", "catch", "try", "synchronized", "main"}


def member_types(text: str, type_name: str) -> set[str]:
    """The types that are declared inside a top-level type."""
    code = lexical.code_of(text, "java")
    return {token["type"] for token in re.finditer(_TOKEN, code[_body(code, type_name) or slice(0)]) if token["type"]}


def _body(code: str, type_name: str) -> slice | None:
    depth = 0
    start = None
    for token in re.finditer(_TOKEN, code):
        if token["type"] == type_name and depth == 0:
            start = token.end()
        elif token[0] == "{":
            depth += 1
        elif token[0] == "}":
            depth -= 1
            if depth == 0 and start is not None:
                return slice(start, token.start())
    return None
