"""C and C++: which files to link, which flags to add, a precompiled header for bits/stdc++.h, and repairs.

The course's own flags decide what builds, so no flag of ours may turn a warning into an error.
A repair is for a mistake that does no harm on the student's own machine, and builds so that it does none here.
"""

import re
from collections.abc import Sequence
from pathlib import PurePosixPath

from msgspec.structs import replace

from judge.languages.building.c_warnings import NO_RETURN, read_warnings, unset_variables
from judge.languages.building.executable import rename
from judge.languages.building.findings import CompilerWarning
from judge.languages.building.recipe import BuildRecipe, SourceLayout, Tuning, Unavailable
from judge.languages.building.store import BuildFiles
from judge.languages.reading import dependencies, lexical
from judge.model.program import Program
from judge.model.run import RunOutcome, RunRequest
from judge.model.text import visible

_HEADER = "bits/stdc++.h"
# The compiler takes a precompiled header only before the first token, and not after a pragma that changes the code.
_USES_HEADER = re.compile(r'(?:\s*+#[ \t]*pragma[ \t]+once)?\s*+#[ \t]*include[ \t]*[<"]bits/stdc\+\+\.h[>"]')
# Students' compilers default to C++17, where `cin >> (s + 1)` works and `span` and `concept` are free names.
_BROKEN_BY_CPP20 = rb"operator>>|ambiguous|redeclared|concept|requires|char8_t|no matching function"
# From GCC 15 on, plain gcc builds C23, where these need no header.
_NEEDS_C23 = rb"(?m)error: .*\b(?:bool|true|false|nullptr|constexpr|static_assert)\b"
_FIRST_STRICT_GCC = 14  # it refuses old C, such as a call of an undeclared function, unless it gets -fpermissive
_FIRST_ANALYSING_GCC = 12  # its -fanalyzer finds unset variables
_ANALYSIS_SECONDS = 3
# Without these, the optimiser assumes that no integer overflows and that no pointer is cast to another type.
_FORGIVING = ("-fwrapv", "-fno-strict-aliasing")
# A huge local array then uses up the memory page by page, where it would jump past the stack's end and crash.
_PROBE_THE_STACK = "-fstack-clash-protection"

_WRAPPER = "exit_zero.c"  # outside the folder of the student's files
_WRAPPER_TEXT = b"""void __real_main(int, char **, char **);
int __wrap_main(int, char **, char **);
int __wrap_main(int argc, char **argv, char **env) { __real_main(argc, argv, env); return 0; }
"""
# With the first of these, g++ no longer assumes that the end of a function is never reached. The second spares it
# a library. They are not for every build, since they turn some lucky overruns of an array into crashes.
_MAY_REACH_THE_END = ("-fsanitize=unreachable", "-fsanitize-undefined-trap-on-error")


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
        if not _starts_with_header(layout):
            return Tuning(own)
        header = self.shared(("header", *flags), lambda: self._precompile(flags))
        return Tuning((*own, "-isystem", str(header.folder)), header) if header else Tuning(own)

    def second_try(self, failed: RunOutcome, flags: Sequence[str]) -> Tuning | None:
        # On some hosts a compiler cannot map its own precompiled header.
        if re.search(rb"\bPCH\b|precompiled header", failed.stderr):
            return Tuning()
        if any(flag.startswith(("-std", "-ansi")) for flag in flags):
            return None
        if "-std=gnu++20" in self.language.build and re.search(_BROKEN_BY_CPP20, failed.stderr):
            return Tuning(("-std=gnu++17",))
        if "-std=gnu17" in self.language.build and re.search(_NEEDS_C23, failed.stderr):
            return Tuning(("-std=gnu2x",))
        return None

    def repaired(self, layout: SourceLayout, outcome: RunOutcome) -> SourceLayout | None:
        if not outcome.ok:
            return _without_broken_files(layout, outcome)
        return _with_safe_returns(layout, outcome) if self._is_cpp else _with_exit_status(layout)

    def warnings(self, layout: SourceLayout, flags: Sequence[str], outcome: RunOutcome) -> tuple[CompilerWarning, ...]:
        return read_warnings(outcome.stderr + self._analyse(layout, flags), dict(layout.renames))

    def env(self) -> tuple[tuple[str, str], ...]:
        # With -fsanitize=address, LeakSanitizer would fail every run, since the sandbox refuses it ptrace.
        return tuple(({"LSAN_OPTIONS": "detect_leaks=0"} | dict(super().env())).items())

    def plain_flags(self, flags: Sequence[str]) -> tuple[str, ...] | None:
        return ("-O0", *flags) if self._optimises_unasked(flags) else None

    def build_requests(self, layout: SourceLayout, flags: Sequence[str], tuning: Tuning) -> list[RunRequest]:
        """Where warnings are errors, a first build with the course's flags alone decides whether the source is fit."""
        if "{tuning}" not in self.language.build:  # the set's own command, to which nothing is added
            return super().build_requests(layout, flags, tuning)
        common = (*self._old_c_flags(flags), *tuning.flags)
        forgiving = _FORGIVING if self._optimises_unasked(flags) else ()
        ours = replace(tuning, flags=("-Wall", _PROBE_THE_STACK, *forgiving, *common))
        if not any(word.startswith("-Werror") for word in (*flags, *self.language.build.split())):
            return super().build_requests(layout, flags, ours)
        strict = super().build_requests(layout, flags, replace(tuning, flags=("-O0", *common)))
        lenient_flags = [flag.replace("-Werror=", "-W") for flag in flags]
        return strict + super().build_requests(layout, (*lenient_flags, "-Wno-error"), ours)

    @property
    def _is_cpp(self) -> bool:
        return self.language.is_source("a.cpp")

    @property
    def _gcc_version(self) -> int:
        """The major version, or 0 for another compiler."""
        version = re.search(r"\) (\d+)\.", self.toolchain.version)
        return int(version[1]) if version and "clang" not in self.toolchain.version else 0

    def _optimises_unasked(self, flags: Sequence[str]) -> bool:
        return "{tuning}" in self.language.build and not any(flag.startswith("-O") for flag in flags)

    def _old_c_flags(self, flags: Sequence[str]) -> tuple[str, ...]:
        refuses_old_c = not self._is_cpp and self._gcc_version >= _FIRST_STRICT_GCC
        return ("-fpermissive",) if refuses_old_c and "-pedantic-errors" not in flags else ()

    def _analyse(self, layout: SourceLayout, flags: Sequence[str]) -> bytes:
        """The analyser's warnings of unset variables. -Wall misses one that is only ever assigned constants."""
        if self._is_cpp or self._gcc_version < _FIRST_ANALYSING_GCC or "{tuning}" not in self.language.build:
            return b""
        options = ("-O0", "-fanalyzer", "-fdiagnostics-path-format=none")
        request = self.build_requests(layout, (*flags, *options), Tuning())[-1]
        request = replace(request, limits=replace(request.limits, time=_ANALYSIS_SECONDS), collect=())
        return unset_variables(self.runner.run(request).stderr)

    def _precompile(self, flags: Sequence[str]) -> BuildFiles:
        """Runs the language's own command on the header, since the header is only used under equal options."""
        files = {"all.h": f"#include <{_HEADER}>\n".encode()}
        layout = SourceLayout(files, sources=("all.h",), main="all.h", renames=(), options=("-c", "-xc++-header"))
        requests = self.build_requests(layout, flags, Tuning())
        if not requests or "c++" not in requests[-1].argv:  # the command's `-x c++`
            raise Unavailable
        outcome = self.runner.run(requests[-1])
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
    if _MAY_REACH_THE_END[0] in layout.options or not re.search(NO_RETURN.encode(), outcome.stderr):
        return None
    return replace(layout, options=layout.options + _MAY_REACH_THE_END)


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
