"""The names in C and C++: those that a file declares at its top level, and those behind a linker's symbols."""

import re

from judge.languages.reading import lexical

_DIRECTIVE = r"(?m)^[ \t]*+#(?:\\\n|[^\n])*+"
_OPEN_BLOCK = r"\b(?:extern|namespace)\s*+\{"  # what extern "C" and a nameless namespace hold is at the top level
_TEMPLATE = r"\btemplate\s*+<[^<>;]{0,300}+>|\busing\s++namespace\b[^;]{0,100}+"
_DECLARED = (
    r"\b(?:class|struct|union|enum)\s++(\w++)\s*+(?:final\s*+)?(?::(?!:)|\{)"
    r"|(?:(?<=\w)\s++|(?<=[*&>}])\s*+)([A-Za-z_]\w*+)\s*+(?=[(\[=;])"
)
_KEYWORDS = re.compile(
    r"main|operator|const|noexcept|throw|decltype|sizeof|override|requires|asm|void|int|char|long|double|float|__\w*"
)


def declared_names(text: str) -> set[str]:
    """The functions, types and variables at the top level, with or without a body."""
    found = re.findall(_DECLARED, _top_level(text))
    return {name for names in found for name in names if name and not _KEYWORDS.fullmatch(name)}


def static_names(text: str) -> set[str]:
    return set(re.findall(r"\bstatic\b[\w\s*&:<>]{0,100}?\b(\w++)\s*+[(\[=;]", _top_level(text)))


def macro_names(text: str) -> set[str]:
    return set(re.findall(r"(?m)^[ \t]*+#[ \t]*+define[ \t]++([A-Za-z]\w*)", lexical.code_of(text, "c")))


def _top_level(text: str) -> str:
    """The code without directives, and with nothing inside its braces and parentheses."""
    code = re.sub(_DIRECTIVE, "", lexical.code_of(text, "c"))
    code = re.sub(f"{_OPEN_BLOCK}|{_TEMPLATE}", ";", code)
    kept = []
    depth = 0
    for part in re.split(r"([(){}])", code):
        if part in (")", "}"):
            depth = max(0, depth - 1)
        if depth == 0:
            kept.append(part)
        if part in ("(", "{"):
            depth += 1
    return "".join(kept)


def symbol_name(symbol: str) -> str:
    """The name in the source for a linker's symbol, such as Stack::push for _ZN5Stack4pushEi."""
    start = re.match(r"_Z(?:T[VI])?(N[KVRO]*)?", symbol)
    if start is None:
        return symbol
    parts: list[str] = []
    rest = symbol[start.end() :]
    while length := re.match(r"\d{1,4}", rest):
        end = length.end() + int(length[0])
        parts.append(rest[length.end() : end])
        rest = rest[end:]
        if not start[1]:
            return parts[0]
    if parts and re.match(r"[CD]\d", rest):
        parts.append(parts[-1] if rest[0] == "C" else f"~{parts[-1]}")
    elif re.match(r"[a-z][a-zA-Z]", rest):
        parts.append("operator")
    return "::".join(parts) or symbol
