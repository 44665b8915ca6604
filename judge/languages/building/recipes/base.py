"""Builds a program exactly as its row says. Families override the steps in which they differ."""

import re
from collections.abc import Callable, Sequence
from pathlib import Path, PurePosixPath

from msgspec import Struct

from judge.languages.building.cache import Contents, Shelf
from judge.languages.building.executable import Renames, memory_values
from judge.languages.building.toolchain import SCRIPTS, Toolchain
from judge.languages.language import Language, Values, command, fill
from judge.model.program import Program, digest
from judge.model.run import Limits, Profile, Runner, RunOutcome, RunRequest
from judge.model.units import GIB, MIB

VERSION = 2  # raise it when a recipe changes what it builds
BUILD_LIMITS = Limits(time=30, memory=2 * GIB, output=256 * MIB)
SOURCES = "src"  # a path that starts so cannot be taken for an option or an @file


class Layout(Struct, frozen=True):
    """A program's files under the names that the toolchain sees."""

    files: dict[str, bytes]
    sources: tuple[str, ...]  # those to hand to the compiler
    main: str
    renames: Renames  # to the student's own names
    options: tuple[str, ...] = ()  # flags that go just before the sources
    notes: tuple[str, ...] = ()  # on the repairs that led to this layout, in words for the student


class Tuning(Struct, frozen=True):
    """Flags that only save time, and the paths that they refer to."""

    flags: tuple[str, ...] = ()
    readable: tuple[str, ...] = ()


class Unavailable(Exception):
    """This toolchain cannot make something that would only have saved time."""


class Recipe:
    def __init__(self, language: Language, toolchain: Toolchain, shelf: Shelf, runner: Runner) -> None:
        self.language = language
        self.toolchain = toolchain
        self.runner = runner
        self._shelf = shelf
        self._shared: dict[tuple[object, ...], Path | None] = {}
        packages = toolchain.python.packages if toolchain.python else {}
        patterns = (language.out_of_memory, language.thread_failure)
        row = (language.build, language.tuning, language.keep, language.run, language.env, patterns)
        self.fingerprint = f"{language.name} {toolchain.version} [{digest(VERSION, row, packages)[:12]}]"

    def key(self, *parts: object) -> str:
        """The shelf's key for something that this toolchain makes."""
        return digest(self.fingerprint, self.toolchain.tool, self.toolchain.stamps, *parts)

    def shared(self, parts: tuple[object, ...], make: Callable[[], Contents]) -> Path | None:
        """A folder that many builds use. It is checked for damage once, and is None if `make` raises Unavailable."""
        known = self._shared.get(parts)
        if parts not in self._shared or (known and not known.is_dir()):
            try:
                self._shared[parts] = self._shelf.get(self.key(*parts), make)
            except Unavailable:
                self._shared[parts] = None
        return self._shared[parts]

    def layout(self, program: Program) -> Layout:
        names = [self.entry_name(program), *(self.helper_name(file.name) for file in program.files[1:])]
        paths = [f"{SOURCES}/{_storable(name)}" for name in names]
        files = {path: file.data for path, file in zip(paths, program.files, strict=True)}
        renames = [(path, file.name) for path, file in zip(paths, program.files, strict=True)]
        if names[0] != program.main.name:
            renames.append((PurePosixPath(paths[0]).name, PurePosixPath(program.main.name).name))
        sources = (paths[0], *filter(self.language.is_source, paths[1:]))
        return Layout(files, sources, paths[0], tuple(renames))

    def entry_name(self, program: Program) -> str:
        """The entry file's own name, unless some tool could stumble over it."""
        path = PurePosixPath(program.main.name)
        if self.is_usable(path.stem) and path.suffix in self.language.suffixes:
            return str(path)
        suffix = path.suffix.lower() if path.suffix.lower() in self.language.suffixes else self.language.suffixes[0]
        return str(path.with_name(f"entry_{digest(path.name)[:8]}{suffix}"))

    def helper_name(self, name: str) -> str:
        return name

    def is_usable(self, stem: str) -> bool:
        return bool(re.fullmatch(r"[A-Za-z_][A-Za-z0-9_]{0,60}", stem))

    def check(self, program: Program) -> None:
        """Raise CompileError for a program that the compiler took, but that cannot start."""

    def tuning(self, layout: Layout, flags: Sequence[str]) -> Tuning:
        return Tuning(self.language.tuning)

    def second_try(self, failed: RunOutcome, flags: Sequence[str]) -> Tuning | None:
        """What to build with instead, if our own choices may be why the build failed."""
        return None

    def repaired(self, layout: Layout, outcome: RunOutcome) -> Layout | None:
        """What to build instead, if this build showed a slip that need not cost marks. No repair is offered twice."""
        return None

    def values(self, profile: Profile) -> dict[str, str]:
        tool = self.toolchain.tool
        return {"tool": tool, "bin": str(Path(tool).parent), "linker": self.toolchain.linker}

    def readable(self, profile: Profile) -> tuple[str, ...]:
        return self.toolchain.readable

    def env(self) -> tuple[tuple[str, str], ...]:
        folders = (str(Path(tool).parent) for tool in (self.toolchain.tool, self.toolchain.linker) if tool)
        path = ":".join(dict.fromkeys((*folders, "/usr/bin", "/bin")))
        return tuple(({"PATH": path, "LANG": "C.UTF-8"} | self.language.env).items())

    def is_warm(self, flags: Sequence[str]) -> bool:
        return False

    def build_requests(self, layout: Layout, flags: Sequence[str], tuning: Tuning) -> list[RunRequest]:
        values: Values = {
            **self.values(Profile.BUILD),
            "scripts": str(SCRIPTS),
            "flags": flags,
            "tuning": tuning.flags,
            "main": layout.main,
            "sources": layout.options + layout.sources,
        }
        template = _without_overridden(self.language.build, flags)
        sizes = memory_values(64 * MIB)
        return [
            RunRequest(
                argv=command(template, {**values, "each": each}),
                profile=Profile.BUILD,
                limits=BUILD_LIMITS,
                env=tuple((name, fill(value, {**values, **sizes})) for name, value in self.env()),
                readable=self.readable(Profile.BUILD) + tuning.readable,
                files=tuple(layout.files.items()),
                collect=self.language.keep,
                warm=self.is_warm(flags),
            )
            for each in (layout.sources if "{each}" in self.language.build else layout.sources[:1])
            if self.language.build
        ]


def _without_overridden(template: str, flags: Sequence[str]) -> str:
    """Some compilers refuse an option that is given twice, so a problem's --edition takes the place of ours."""
    given = {flag.partition("=")[0] for flag in flags}
    return re.sub(r" (--[\w-]+)=[\w.]+(?= )", lambda option: "" if option[1] in given else option[0], template)


def _storable(name: str) -> str:
    """A name that stays inside its folder, and that every file system takes."""
    parts = [part for part in name.split("/") if part.strip(".")][-20:]
    return "/".join(part if len(part.encode()) <= 150 else digest(part)[:16] + part[-20:] for part in parts)
