"""C and C++: which files to link, and a precompiled header for programs that start with bits/stdc++.h."""

import os
import re
from collections.abc import Sequence
from contextlib import suppress
from pathlib import PurePosixPath

from msgspec.structs import replace

from judge.languages import lexical, links
from judge.languages.recipes.base import Layout, Recipe, Tuning
from judge.languages.shelf import Contents
from judge.model.program import Program

_HEADER = "bits/stdc++.h"
# The compiler takes a precompiled header only before the first token, and not after a pragma that changes the code.
_USES_HEADER = re.compile(r'(?:\s*+#[ \t]*pragma[ \t]+once)?\s*+#[ \t]*include[ \t]*[<"]bits/stdc\+\+\.h[>"]')


class _NoHeader(Exception):
    """This compiler cannot precompile the header, or has none."""


class CRecipe(Recipe):
    _headers: dict[tuple[str, ...], str] | None = None

    def layout(self, program: Program) -> Layout:
        layout = super().layout(program)
        if len(layout.files) == 1:
            return layout
        texts = [data.decode(errors="replace") for data in layout.files.values()]
        # A file that is #included would define everything twice if it were compiled as well.
        others = (name for name in layout.sources[1:] if not links.is_included(name, texts))
        return replace(layout, sources=(layout.main, *others))

    def tuning(self, layout: Layout, flags: Sequence[str]) -> Tuning:
        own = tuple(flag for flag in self.language.tuning if flag != "-static" or _static_threads_work())
        # Students' editors find a header in any folder of the project, and behind <> too.
        folders = sorted({str(PurePosixPath(name).parent) for name in layout.files if self.language.is_header(name)})
        own += tuple(f"-idirafter{folder}" for folder in folders)
        text = layout.files[layout.main].decode(errors="replace")
        uses_header = _HEADER in text and _USES_HEADER.match(lexical.code_of(text, "c", keep_strings=True))
        if uses_header and (folder := self._precompiled(tuple(flags))):
            return Tuning((*own, "-isystem", folder), (folder,))
        return Tuning(own)

    def _precompiled(self, flags: tuple[str, ...]) -> str:
        known = self._headers or {}
        if flags not in known:
            try:
                folder = str(self.shelf.get(self.key("header", flags), lambda: self._precompile(flags)))
            except _NoHeader:
                folder = ""
            self._headers = known = known | {flags: folder}
        return known[flags]

    def _precompile(self, flags: tuple[str, ...]) -> Contents:
        """Runs the row's own command on the header, since the header is only used under equal options."""
        layout = Layout({"all.h": f"#include <{_HEADER}>\n".encode()}, ("-xc++-header", "all.h", "-c"), "all.h", ())
        made: dict[str, bytes] = {}
        for request in self.build_requests(layout, flags, Tuning()):
            outcome = self.runner.run(request)
            made = outcome.files if outcome.ok and "c++" in request.argv else {}
        if len(made) != 1:
            raise _NoHeader
        # A second #include of the header looks for the text beside the precompiled file.
        return Contents({f"{_HEADER}.gch": made.popitem()[1], _HEADER: f"#include_next <{_HEADER}>\n".encode()})


def _static_threads_work() -> bool:
    """Before glibc 2.34, a static program that uses std::thread links and then crashes."""
    with suppress(ValueError, OSError):
        version = re.findall(r"\d+", os.confstr("CS_GNU_LIBC_VERSION") or "")
        return not version or list(map(int, version[:2])) >= [2, 34]
    return True
