"""C and C++: which files to link, and a precompiled header for programs that start with bits/stdc++.h."""

import os
import re
from collections.abc import Sequence
from contextlib import suppress
from pathlib import PurePosixPath

from msgspec.structs import replace

from judge.languages.building.cache import Contents
from judge.languages.building.recipes.base import Layout, Recipe, Tuning, Unavailable
from judge.languages.reading import dependencies as links
from judge.languages.reading import lexical
from judge.model.program import Program
from judge.model.run import RunOutcome

_HEADER = "bits/stdc++.h"
# The compiler takes a precompiled header only before the first token, and not after a pragma that changes the code.
_USES_HEADER = re.compile(r'(?:\s*+#[ \t]*pragma[ \t]+once)?\s*+#[ \t]*include[ \t]*[<"]bits/stdc\+\+\.h[>"]')
# Students' compilers default to C++17, where `cin >> (s + 1)` works and `span` and `concept` are free names.
_BROKEN_BY_CPP20 = rb"operator>>|ambiguous|redeclared|concept|requires|char8_t|no matching function"
_LIBRARY_FUNCTION = re.compile(
    rb"\b(?:(?:str|mem|wcs)[a-z]{3,7}|[mc]alloc|realloc|free|qsort|bsearch|abort|exit|getenv|fflush|fputs|fwrite)"
    rb"\s*\([^(){};]*+\)\s*\{"
)


class CRecipe(Recipe):
    def layout(self, program: Program) -> Layout:
        layout = super().layout(program)
        if len(layout.files) == 1:
            return layout
        texts = [data.decode(errors="replace") for data in layout.files.values()]
        included = {path for text in texts for path in links.includes(text)}
        # A file that is #included would define everything twice if it were compiled as well.
        names = {PurePosixPath(path).name for path in included}
        others = (name for name in layout.sources[1:] if PurePosixPath(name).name not in names)
        # Students' editors find a header in any folder of the project, and behind <> too.
        folders = sorted({str(PurePosixPath(name).parent) for name in layout.files if self.language.is_header(name)})
        options = tuple(f"-idirafter{folder}" for folder in folders)
        files = _other_spellings(layout.files, names) | layout.files
        return replace(layout, files=files, sources=(layout.main, *others), options=options)

    def tuning(self, layout: Layout, flags: Sequence[str]) -> Tuning:
        own = tuple(flag for flag in self.language.tuning if flag != "-static" or _may_link_statically(layout))
        text = layout.files[layout.main].decode(errors="replace")
        uses_header = _HEADER in text and _USES_HEADER.match(lexical.code_of(text, "c", keep_strings=True))
        if uses_header and (folder := self.shared(("header", *flags), lambda: self._precompile(flags))):
            return Tuning((*own, "-isystem", str(folder)), (str(folder),))
        return Tuning(own)

    def second_try(self, failed: RunOutcome, flags: Sequence[str]) -> Tuning | None:
        # A static link fails where a name clashes with the C library's, or a huge array pushes that out of reach.
        # And on some hosts a compiler cannot map its own precompiled header.
        if re.search(rb"multiple definition of|relocation truncated|\bPCH\b|precompiled header", failed.stderr):
            return Tuning()
        ours = "-std=gnu++20" in self.language.build and not any(flag.startswith(("-std", "-ansi")) for flag in flags)
        return Tuning(("-std=gnu++17",)) if ours and re.search(_BROKEN_BY_CPP20, failed.stderr) else None

    def repaired(self, layout: Layout, outcome: RunOutcome) -> Layout | None:
        from judge.languages.building.recipes.c_repairs import repaired

        return repaired(layout, outcome, is_cpp=self.language.is_source("a.cpp"))

    def _precompile(self, flags: Sequence[str]) -> Contents:
        """Runs the row's own command on the header, since the header is only used under equal options."""
        layout = Layout({"all.h": f"#include <{_HEADER}>\n".encode()}, ("all.h",), "all.h", (), ("-c", "-xc++-header"))
        requests = self.build_requests(layout, flags, Tuning())
        if len(requests) != 1 or "c++" not in requests[0].argv:  # the row's `-x c++`
            raise Unavailable
        outcome = self.runner.run(requests[0])
        if not outcome.ok or len(outcome.files) != 1:
            raise Unavailable
        (compiled,) = outcome.files.values()
        # A second #include of the header looks for the text beside the precompiled file.
        return Contents({f"{_HEADER}.gch": compiled, _HEADER: f"#include_next <{_HEADER}>\n".encode()})


def _other_spellings(files: dict[str, bytes], included: set[str]) -> dict[str, bytes]:
    """Headers that forward to the real one, since `#include "stack.h"` finds Stack.h on Windows and macOS."""
    return {
        str(path.with_name(name)): f'#include "{path.name}"\n'.encode()
        for path in map(PurePosixPath, files)
        for name in included
        if name != path.name and name.lower() == path.name.lower()
    }


def _may_link_statically(layout: Layout) -> bool:
    # In a static program, the C library itself would call a student's own strlen, however that behaves.
    if any(_LIBRARY_FUNCTION.search(data) for data in layout.files.values()):
        return False
    # Before glibc 2.34, a static program that uses std::thread links and then crashes.
    with suppress(ValueError, OSError):
        version = re.findall(r"\d+", os.confstr("CS_GNU_LIBC_VERSION") or "")
        return not version or list(map(int, version[:2])) >= [2, 34]
    return True
