"""Slips in C and C++ that do no harm on a student's own machine, and how to build so that they do none here."""

import re

from msgspec.structs import replace

from judge.languages.building.executable import rename
from judge.languages.building.recipes.base import Layout
from judge.languages.reading import dependencies as links
from judge.model.run import RunOutcome
from judge.model.text import visible

_WRAPPER = "exit_zero.c"  # outside the folder of the student's files
_WRAPPER_TEXT = b"""void __real_main(int, char **, char **);
int __wrap_main(int, char **, char **);
int __wrap_main(int argc, char **argv, char **env) { __real_main(argc, argv, env); return 0; }
"""
# With the first of these, g++ no longer assumes that the end of a function is never reached. The second spares it
# a library. They are not for every build, since they turn some lucky overruns of an array into crashes.
_MAY_REACH_THE_END = ("-fsanitize=unreachable", "-fsanitize-undefined-trap-on-error")
_NO_RETURN = rb"(?m)^(src/.+?):(\d+):\d+: warning: (?:no return statement in|control reaches end of non-void) function"
_MAX_NAMED = 5


def repaired(layout: Layout, outcome: RunOutcome, *, is_cpp: bool) -> Layout | None:
    if not outcome.ok:
        return _without_broken_files(layout, outcome)
    return _with_open_ends(layout, outcome) if is_cpp else _with_exit_status(layout)


def _with_exit_status(layout: Layout) -> Layout | None:
    """The status of `void main` is whatever a register held last."""
    if _WRAPPER in layout.files or not links.has_void_main(layout.files[layout.main].decode(errors="replace")):
        return None
    return replace(
        layout,
        files=layout.files | {_WRAPPER: _WRAPPER_TEXT},
        sources=(*layout.sources, _WRAPPER),
        options=(*layout.options, "-Wl,--wrap=main"),
    )


def _with_open_ends(layout: Layout, outcome: RunOutcome) -> Layout | None:
    """Optimised C++ runs on into other code where a function ends without its return."""
    found = dict.fromkeys(re.findall(_NO_RETURN, outcome.stderr))
    if not found or _MAY_REACH_THE_END[0] in layout.options:
        return None
    notes = [
        f"{_shown(path, layout)}, line {int(line)}: a function can end without returning a value; "
        "add a return, or make it void"
        for path, line in list(found)[:_MAX_NAMED]
    ]
    return replace(layout, options=layout.options + _MAY_REACH_THE_END, notes=(*layout.notes, *notes))


def _without_broken_files(layout: Layout, outcome: RunOutcome) -> Layout | None:
    """If the rest links without them, they were scratch files."""
    broken = [
        path
        for path in layout.sources[1:]
        if re.search(rb"(?m)^%b:\d+:\d+: (?:fatal )?error" % re.escape(path.encode()), outcome.stderr)
        and not links.has_entry_point(layout.files[path].decode(errors="replace"), "c")  # it may be the teacher's
    ]
    if not broken:
        return None
    notes = [f"{_shown(path.encode(), layout)} does not compile, and was left out" for path in broken]
    sources = tuple(path for path in layout.sources if path not in broken)
    return replace(layout, sources=sources, notes=(*layout.notes, *notes))


def _shown(path: bytes, layout: Layout) -> str:
    return visible(rename(path, layout.renames).decode(errors="replace")[:200])
