"""What a Java file declares. The file's name says nothing: students and their LMS change it freely."""

import re

from msgspec import Struct

from judge.languages.reading import lexical

_NAME = r"[\w$]++"
_TOKEN = (
    rf"(?<![\w$.])(?:(?:class|interface|enum|record(?=\s+{_NAME}\s*[(<]))\s+(?P<type>{_NAME})"
    r"|(?P<main>void\s+main\s*\((?P<takes>[^(){};]*+)\))|public\b)|[{};]"
)


class Declarations(Struct, frozen=True):
    types: tuple[str, ...]  # those at the top level; the public one comes first
    mains: tuple[str, ...]  # the full binary names of the classes with a main method, the likeliest first


def declarations(text: str) -> Declarations:
    code = lexical.code_of(text, "java")
    package = re.search(r"\bpackage\s([\w$.\s]{1,999});", code)
    prefix = "".join(package[1].split()) + "." if package else ""
    types: list[str] = []
    mains: list[tuple[bool, str]] = []
    scopes: list[str] = []  # for each open brace, the type whose body it is, or ""
    declared, public = "", False
    for token in re.finditer(_TOKEN, code):
        if token["type"]:
            declared = token["type"]
            if not scopes:
                types.insert(0 if public else len(types), declared)
        elif token["main"]:
            if len(scopes) < 9 and all(scopes) and re.search(r"\bString\b|^\s*$", token["takes"]):
                mains.append(("String" not in token["takes"], "$".join(scopes)))
        elif token[0] == "public":
            public = True
        else:
            if token[0] == "{":
                scopes.append(declared)
            elif token[0] == "}":
                del scopes[-1:]
            declared, public = "", False
    mains.sort(key=lambda main: (main[0], main[1] not in types[:1], main[1] != "Main", "$" in main[1]))
    return Declarations(tuple(types), tuple(prefix + name for _, name in mains))
