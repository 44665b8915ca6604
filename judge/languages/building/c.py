"""C and C++: which files to link, a precompiled header for bits/stdc++.h, and repairs.

A repair is for a mistake that does no harm on the student's own machine, and builds so that it does none here.
"""

import os
import re
from collections.abc import Sequence
from contextlib import suppress
from pathlib import PurePosixPath

from msgspec.structs import replace

from judge.languages.building.cache import BuildFiles
from judge.languages.building.executable import rename
from judge.languages.building.recipe import BuildRecipe, SourceLayout, Tuning, Unavailable
from judge.languages.reading import dependencies, lexical
from judge.model.program import Program
from judge.model.run import RunOutcome
from judge.model.text import visible

_HEADER = "bits/stdc++.h"
# The compiler takes a precompiled header only before the first token, and not after a pragma that changes the code.
_USES_HEADER = re.compile(r'(?:\s*+#[ \t]*pragma[ \t]+once)?\s*+#[ \t]*include[ \t]*[<"]bits/stdc\+\+\.h[>"]')
# Students' compilers default to C++17, where `cin >> (s + 1)` works and `span` and `concept` are free names.
_BROKEN_BY_CPP20 = rb"operator>>|ambiguous|redeclared|concept|requires|char8_t|no matching function"
_LIBRARY_FUNCTION = re.compile(
    rb"\b(?:(?:str|mem|wcs)[a-z]{3,7}|[mc]alloc|realloc|free|qsort|bsearch|abort|exit|getenv|fflush|fputs|fwrite)"
    rb"\s*\([^(){};]*+\)\s*\{"
)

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


class CRecipe(BuildRecipe):
    def layout(self, program: Program) -> SourceLayout:
        layout = super().layout(program)
        if len(layout.files) == 1:
            return layout
        texts = [data.decode(errors="replace") for data in layout.files.values()]
        included = {path for text in texts for path in dependencies.includes(text)}
        # A file that is #included would define everything twice if it were compiled as well.
        names = {PurePosixPath(path).name for path in included}
        others = (name for name in layout.sources[1:] if PurePosixPath(name).name not in names)
        # Students' editors find a header in any folder of the project, and behind <> too.
        folders = sorted({str(PurePosixPath(name).parent) for name in layout.files if self.language.is_header(name)})
        options = tuple(f"-idirafter{folder}" for folder in folders)
        files = _other_spellings(layout.files, names) | layout.files
        return replace(layout, files=files, sources=(layout.main, *others), options=options)

    def tuning(self, layout: SourceLayout, flags: Sequence[str]) -> Tuning:
        own = self.language.tuning
        if "-static" in own and not _may_link_statically(layout):
            own = tuple(flag for flag in own if flag != "-static")
        if not _starts_with_header(layout):
            return Tuning(own)
        header = self.shared(("header", *flags), lambda: self._precompile(flags))
        return Tuning((*own, "-isystem", str(header.folder)), header) if header else Tuning(own)

    def second_try(self, failed: RunOutcome, flags: Sequence[str]) -> Tuning | None:
        # A static link fails where a name clashes with the C library's, or a huge array pushes that out of reach.
        # And on some hosts a compiler cannot map its own precompiled header.
        if re.search(rb"multiple definition of|relocation truncated|\bPCH\b|precompiled header", failed.stderr):
            return Tuning()
        sets_standard = any(flag.startswith(("-std", "-ansi")) for flag in flags)
        is_cpp20 = "-std=gnu++20" in self.language.build and not sets_standard
        if is_cpp20 and re.search(_BROKEN_BY_CPP20, failed.stderr):
            return Tuning(("-std=gnu++17",))
        return None

    def repaired(self, layout: SourceLayout, outcome: RunOutcome) -> SourceLayout | None:
        if not outcome.ok:
            return _without_broken_files(layout, outcome)
        is_cpp = self.language.is_source("a.cpp")
        return _with_safe_returns(layout, outcome) if is_cpp else _with_exit_status(layout)

    def _precompile(self, flags: Sequence[str]) -> BuildFiles:
        """Runs the language's own command on the header, since the header is only used under equal options."""
        files = {"all.h": f"#include <{_HEADER}>\n".encode()}
        layout = SourceLayout(files, sources=("all.h",), main="all.h", renames=(), options=("-c", "-xc++-header"))
        requests = self.build_requests(layout, flags, Tuning())
        if len(requests) != 1 or "c++" not in requests[0].argv:  # the command's `-x c++`
            raise Unavailable
        outcome = self.runner.run(requests[0])
        if not outcome.ok or len(outcome.files) != 1:
            raise Unavailable
        (compiled,) = outcome.files.values()
        # A second #include of the header looks for the text beside the precompiled file.
        return BuildFiles({f"{_HEADER}.gch": compiled, _HEADER: f"#include_next <{_HEADER}>\n".encode()})


def _starts_with_header(layout: SourceLayout) -> bool:
    text = layout.files[layout.main].decode(errors="replace")
    return _HEADER in text and bool(_USES_HEADER.match(lexical.code_of(text, "c", keep_strings=True)))


def _other_spellings(files: dict[str, bytes], included: set[str]) -> dict[str, bytes]:
    """Headers that forward to the real one, since `#include "stack.h"` finds Stack.h on Windows and macOS."""
    headers = {}
    for path in map(PurePosixPath, files):
        for name in included:
            if name != path.name and name.lower() == path.name.lower():
                headers[str(path.with_name(name))] = f'#include "{path.name}"\n'.encode()
    return headers


def _may_link_statically(layout: SourceLayout) -> bool:
    # In a static program, the C library itself would call a student's own strlen, however that behaves.
    if any(_LIBRARY_FUNCTION.search(data) for data in layout.files.values()):
        return False
    # Before glibc 2.34, a static program that uses std::thread links and then crashes.
    with suppress(ValueError, OSError):
        version = re.findall(r"\d+", os.confstr("CS_GNU_LIBC_VERSION") or "")
        return not version or list(map(int, version[:2])) >= [2, 34]
    return True


def _with_exit_status(layout: SourceLayout) -> SourceLayout | None:
    """Makes `void main` exit with 0, where its status would be whatever a register held last."""
    if _WRAPPER in layout.files or not dependencies.has_void_main(layout.files[layout.main].decode(errors="replace")):
        return None
    return replace(
        layout,
        files=layout.files | {_WRAPPER: _WRAPPER_TEXT},
        sources=(*layout.sources, _WRAPPER),
        options=(*layout.options, "-Wl,--wrap=main"),
    )


def _with_safe_returns(layout: SourceLayout, outcome: RunOutcome) -> SourceLayout | None:
    """Makes a function that lacks its return go back to its caller, where optimised C++ runs on into other code."""
    found = dict.fromkeys(re.findall(_NO_RETURN, outcome.stderr))
    if not found or _MAY_REACH_THE_END[0] in layout.options:
        return None
    notes = [
        f"{_shown(path, layout)}, line {int(line)}: a function can end without returning a value; "
        "add a return, or make it void"
        for path, line in list(found)[:_MAX_NAMED]
    ]
    return replace(layout, options=layout.options + _MAY_REACH_THE_END, notes=(*layout.notes, *notes))


def _without_broken_files(layout: SourceLayout, outcome: RunOutcome) -> SourceLayout | None:
    """Leaves out the files that do not compile. If the rest links without them, they were scratch files."""
    broken = []
    for path in layout.sources[1:]:
        error = rb"(?m)^%b:\d+:\d+: (?:fatal )?error" % re.escape(path.encode())
        text = layout.files[path].decode(errors="replace")
        # A file with a main may be the teacher's.
        if re.search(error, outcome.stderr) and not dependencies.has_entry_point(text, "c"):
            broken.append(path)
    if not broken:
        return None
    notes = [f"{_shown(path.encode(), layout)} does not compile, and was left out" for path in broken]
    sources = tuple(path for path in layout.sources if path not in broken)
    return replace(layout, sources=sources, notes=(*layout.notes, *notes))


def _shown(path: bytes, layout: SourceLayout) -> str:
    return visible(rename(path, layout.renames).decode(errors="replace")[:200])
