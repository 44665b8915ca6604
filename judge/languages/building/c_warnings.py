"""Reads the warnings of a C or C++ compiler, and tells those of undefined behaviour from the harmless ones."""

import re
from collections.abc import Mapping
from posixpath import normpath

from judge.languages.building.findings import CompilerWarning
from judge.model.text import visible

_MAX_FOR_A_FILE = 20
_MAX_COLUMNS = 240
_WARNING = re.compile(
    r"(?m)^(?P<path>src/.+?):(?P<line>\d{1,9}):\d+: warning: (?P<text>.*?)(?: \[-W(?P<option>[\w+-]+)[=\d]*\])?$"
)
# Plain variables alone, since the analyser often takes an array that a loop has filled for unset.
_UNSET_VARIABLE = re.compile(r"(?m)^(src/.+?: warning: )use of uninitialized value [‘'](\w+)[’'].*")
NO_RETURN = "no return statement in function|control reaches end of non-void function"
_UNDEFINED_OPTIONS = re.compile(
    r"(maybe-|sometimes-)?uninitialized|array-bounds|aggressive-loop-optimizations|stringop-over(flow|read)"
    r"|format|format-overflow|sequence-point|unsequenced|return-local-addr|dangling-pointer|use-after-free"
    r"|free-nonheap-object|mismatched-(dealloc|new-delete)|nonnull|restrict|div-by-zero|shift-count-\w+"
)
_UNDEFINED_TEXTS = re.compile(rf"{NO_RETURN}|integer overflow in expression|.return. with no value")
# These come under the options above, but work everywhere: printf("%d", strlen(s)), scanf("%s", &s) and the like.
_HARMLESS_TEXTS = re.compile(
    r"type .(unsigned )?int., but argument \d+ has type .(size_t|long unsigned int|.*size_type)[’']"
    r"|has type .char \(\*\)\[|may write|writing (up to|between)|flag (used|ignored)"
)


def read_warnings(stderr: bytes, names: Mapping[str, str]) -> tuple[CompilerWarning, ...]:
    """The warnings on the files that `names` has the paths of, the gravest first. No line of source is taken."""
    found: dict[CompilerWarning, None] = {}
    for match in _WARNING.finditer(stderr.decode(errors="replace")):
        path = normpath(match["path"])
        if path in names and match["option"] != "main":  # reading the program has noted `void main`
            found[_warning(names[path], int(match["line"]), match["text"], match["option"] or "")] = None
    kept = []
    counts: dict[str, int] = {}
    for warning in sorted(found, key=lambda warning: not warning.is_undefined):
        counts[warning.file] = counts.get(warning.file, 0) + 1
        if counts[warning.file] <= _MAX_FOR_A_FILE:
            kept.append(warning)
    return tuple(kept)


def unset_variables(stderr: bytes) -> bytes:
    """The warnings of -fanalyzer that are worth showing, in the words of -Wall, so that none is given twice."""
    found = _UNSET_VARIABLE.findall(stderr.decode(errors="replace"))
    return "".join(f"\n{place}‘{name}’ may be used uninitialized [-Wuninitialized]" for place, name in found).encode()


def _warning(file: str, line: int, text: str, option: str) -> CompilerWarning:
    text = text[:_MAX_COLUMNS].replace(" is used uninitialized", " may be used uninitialized")
    is_grave = _UNDEFINED_OPTIONS.fullmatch(option) or _UNDEFINED_TEXTS.match(text)
    is_undefined = bool(is_grave) and not _HARMLESS_TEXTS.search(text)
    if re.match(NO_RETURN, text):
        shown = "a function can end without returning a value; add a return, or make it void"
    else:
        shown = f"warning: {visible(text)}"
    return CompilerWarning(file, line, shown, is_undefined)
