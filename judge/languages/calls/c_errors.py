"""Reads from the output of a C or C++ compiler which call each error belongs to."""

import re
from collections.abc import Iterator

from msgspec import Struct

from judge.languages.calls.c_source import CALL_FILE

_MAX_COLUMNS = 2000
_DIAGNOSTIC = re.compile(
    r"(?P<file>[^\s:][^:]*+):(?P<line>\d++):(?:\d++:)? ++(?:fatal )?(?P<level>error|warning|note|)(?::? ?)(?P<text>.*)"
)
_CALL = re.compile(rf"{CALL_FILE}(\d{{1,6}})")
_NAME = r"[‘'](\w+)[’']"
_UNDECLARED = (
    rf"implicit declaration of function {_NAME}",
    rf"(?:unknown type name|use of undeclared identifier|has no member named|type-specifier before) {_NAME}",
    rf"{_NAME} (?:undeclared|was not declared|has not been declared|is not a member of|does not name a type)",
    r"(?:undefined|incomplete) type [‘'](?:\w+ )*(\w+)[’']",
)
_CONFLICT = r"error: (?:conflicting types for|ambiguating new declaration of) [‘'](?:[^(’'\n]*[ *&])?(\w+)[(’']"


class CallError(Struct, frozen=True):
    number: int  # of the call
    text: str
    place: str  # where it is outside the call, as in a template or a macro


def call_errors(output: str) -> Iterator[CallError]:
    """An error outside the calls belongs to the call that instantiated its template or expanded its macro."""
    instantiator = None
    unplaced = None
    for line in output.split("\n"):
        found = _DIAGNOSTIC.match(line[:_MAX_COLUMNS])
        if found is None:
            if re.search(r": In (?:instantiation|function|member function)", line[:_MAX_COLUMNS]):
                instantiator = None
            continue
        call = _CALL.fullmatch(found["file"])
        if found["level"] == "error":
            text = re.sub(r" \[-[Wf][\w=+-]+\]$|; did you mean .*", "", found["text"])
            place = f"{found['file']}, line {found['line']}"
            unplaced = None
            if call:
                yield CallError(int(call[1]), text, "")
            elif instantiator is not None:
                yield CallError(instantiator, text, place)
            else:
                unplaced = text, place
        elif call and "required from" in found["text"]:
            instantiator = int(call[1])
        elif call and unplaced and found["level"] == "note":
            yield CallError(int(call[1]), *unplaced)
            unplaced = None


def undeclared_name(text: str) -> str | None:
    """The name that an error misses."""
    for pattern in _UNDECLARED:
        if found := re.search(pattern, text):
            return found[1]
    return None


def conflicting_names(output: str) -> set[str]:
    """The functions that are declared twice, in different ways."""
    return set(re.findall(_CONFLICT, output))


def redefines_type(output: str) -> bool:
    return re.search(r"error: re(?:definition|declaration) of [‘'](?:struct|class|union|enum) ", output) is not None


def undefined_symbols(output: str) -> set[str]:
    return set(re.findall(r"undefined (?:reference to [`'‘]|symbol: )(\w++)", output))
