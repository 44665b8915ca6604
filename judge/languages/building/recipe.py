"""The steps of a build, as languages.yaml gives them. A family of languages overrides those in which it differs.

The families that need more than a few lines have a module of their own, beside this one.
"""

import re
from collections import deque
from collections.abc import Callable, Sequence
from pathlib import Path, PurePosixPath

from msgspec import Struct
from msgspec.structs import replace

from judge.languages.building.executable import Renames, memory_values
from judge.languages.building.findings import CompilerWarning
from judge.languages.building.store import BuildFiles, BuildStore, CachedBuild
from judge.languages.building.toolchain import SCRIPTS, Toolchain
from judge.languages.language import Language, Values, command, fill
from judge.languages.reading import lexical
from judge.model.program import Program, digest
from judge.model.run import Limits, Profile, Runner, RunOutcome, RunRequest
from judge.model.units import GIB, MIB

VERSION = 3  # raise it when a recipe changes what it builds
BUILD_LIMITS = Limits(time=30, memory=2 * GIB, output=256 * MIB)
SOURCES = "src"  # a path that starts so cannot be taken for an option or an @file
MAX_REMEMBERED = 256  # entries in each of a recipe's tables; forgetting one only costs time
_MODULE_SYNTAX = r"(?m)^[ \t]*(?:import\b(?!\s*\()|export\b)"
_TOP_LEVEL_AWAIT = r"(?m)^(?:for |(?:const|let|var) [^=\n]*= *)?await\b"


class SourceLayout(Struct, frozen=True):
    """A program's files under the names that the toolchain sees."""

    files: dict[str, bytes]
    sources: tuple[str, ...]  # those to hand to the compiler
    main: str
    renames: Renames  # to the student's own names
    options: tuple[str, ...] = ()  # flags that go just before the sources
    notes: tuple[str, ...] = ()  # on the repairs that led to this layout, in words for the student


class Tuning(Struct, frozen=True):
    """Flags that only save time, and the build that they refer to."""

    flags: tuple[str, ...] = ()
    build: CachedBuild | None = None

    @property
    def readable(self) -> tuple[str, ...]:
        return (str(self.build.folder),) if self.build else ()


class Unavailable(Exception):
    """This toolchain cannot make something that would only have saved time."""


class BuildRecipe:
    """Builds the programs of one language with one state of its toolchain."""

    def __init__(self, language: Language, toolchain: Toolchain, cache: BuildStore, runner: Runner) -> None:
        self.language = language
        self.toolchain = toolchain
        self.runner = runner
        self.untuned: deque[tuple[str, ...]] = deque(maxlen=MAX_REMEMBERED)  # flags with which the tuning fails
        self._cache = cache
        self._verified: deque[str] = deque(maxlen=MAX_REMEMBERED)  # keys of shared builds
        self._unavailable: deque[str] = deque(maxlen=MAX_REMEMBERED)
        packages = toolchain.python.packages if toolchain.python else {}
        patterns = (language.out_of_memory, language.thread_failure)
        settings = (language.build, language.tuning, language.keep, language.run, language.env, patterns)
        self.fingerprint = f"{language.name} {toolchain.version} [{digest(VERSION, settings, packages)[:12]}]"

    def key(self, *parts: object) -> str:
        """Returns the build cache's key for something that this toolchain makes."""
        return digest(self.fingerprint, self.toolchain.tool, self.toolchain.stamps, *parts)

    def shared(self, parts: tuple[object, ...], make: Callable[[], BuildFiles]) -> CachedBuild | None:
        """Returns what many builds use, or None if `make` raises Unavailable. It is checked for damage only once."""
        key = self.key(*parts)
        if key in self._unavailable:
            return None
        is_new = key not in self._verified
        try:
            build = self._cache.get(key, make, verify=is_new)
        except Unavailable:
            self._unavailable.append(key)
            return None
        if is_new:
            self._verified.append(key)
        return build

    def layout(self, program: Program) -> SourceLayout:
        names = [self.entry_name(program), *(self.helper_name(file.name) for file in program.files[1:])]
        paths = [f"{SOURCES}/{_storable(name)}" for name in names]
        files, renames = {}, []
        for path, file in zip(paths, program.files, strict=True):
            files[path] = file.data
            renames.append((path, file.name))
        main, *helpers = paths
        if names[0] != program.main.name:
            renames.append((PurePosixPath(main).name, PurePosixPath(program.main.name).name))
        sources = (main, *filter(self.language.is_source, helpers))
        return SourceLayout(files, sources, main, tuple(renames))

    def entry_name(self, program: Program) -> str:
        """The entry file's own name, unless some tool could misread it."""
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

    def tuning(self, layout: SourceLayout, flags: Sequence[str]) -> Tuning:
        return Tuning(self.language.tuning)

    def second_try(self, failed: RunOutcome, flags: Sequence[str]) -> Tuning | None:
        """What to build with instead, if our own choices may be why the build failed."""
        return None

    def repaired(self, layout: SourceLayout, outcome: RunOutcome) -> SourceLayout | None:
        """What to build instead, if this build showed a mistake that need not cost marks. No repair comes twice."""
        return None

    def warnings(self, layout: SourceLayout, flags: Sequence[str], outcome: RunOutcome) -> tuple[CompilerWarning, ...]:
        """What the compiler warned of in a build that succeeded."""
        return ()

    def plain_flags(self, flags: Sequence[str]) -> tuple[str, ...] | None:
        """The flags that build as the course's plain command does, or None if these do so already."""
        return None

    def is_data(self, name: str) -> bool:
        """Whether a file of the program belongs in its work folder."""
        return not self.language.is_code(name)

    def values(self, profile: Profile) -> dict[str, str]:
        tool = self.toolchain.tool
        return {"tool": tool, "bin": str(Path(tool).parent), "linker": self.toolchain.linker}

    def readable(self, profile: Profile) -> tuple[str, ...]:
        return self.toolchain.readable

    def runtime(self, profile: Profile) -> tuple[CachedBuild, ...]:
        """Returns the shared builds that a program needs while it runs."""
        return ()

    def env(self) -> tuple[tuple[str, str], ...]:
        folders = (str(Path(tool).parent) for tool in (self.toolchain.tool, self.toolchain.linker) if tool)
        path = ":".join(dict.fromkeys((*folders, "/usr/bin", "/bin")))
        return tuple(({"PATH": path, "LANG": "C.UTF-8"} | self.language.env).items())

    def is_warm(self, flags: Sequence[str]) -> bool:
        return False

    def build_requests(self, layout: SourceLayout, flags: Sequence[str], tuning: Tuning) -> list[RunRequest]:
        """Returns the runs that build a program, in order."""
        if not self.language.build:
            return []
        values: Values = {
            **self.values(Profile.BUILD),
            "scripts": str(SCRIPTS),
            "flags": flags,
            "tuning": tuning.flags,
            "main": layout.main,
            "sources": layout.options + layout.sources,
        }
        template = _without_overridden(self.language.build, flags)
        env_values = {**values, **memory_values(64 * MIB)}
        env = tuple((name, fill(value, env_values)) for name, value in self.env())
        steps = layout.sources if "{each}" in self.language.build else layout.sources[:1]
        return [
            RunRequest(
                argv=command(template, {**values, "each": source}),
                profile=Profile.BUILD,
                limits=BUILD_LIMITS,
                env=env,
                readable=self.readable(Profile.BUILD) + tuning.readable,
                files=tuple(layout.files.items()),
                collect=self.language.keep,
                warm=self.is_warm(flags),
            )
            for source in steps
        ]


class JavaScriptRecipe(BuildRecipe):
    """Says whether the program is an ES module, which Node would ask a package.json outside the build."""

    def layout(self, program: Program) -> SourceLayout:
        layout = super().layout(program)
        code = lexical.code_of(program.main.data.decode(errors="replace"), "javascript")
        is_module = re.search(_MODULE_SYNTAX, code) or (re.search(_TOP_LEVEL_AWAIT, code) and "require" not in code)
        package = b'{"type": "module"}' if is_module else b'{"type": "commonjs"}'
        return replace(layout, files=layout.files | {f"{SOURCES}/package.json": package})


def _without_overridden(template: str, flags: Sequence[str]) -> str:
    """Drops our options that the problem also gives, such as --edition, since some compilers refuse one twice."""
    given = {flag.partition("=")[0] for flag in flags}
    return re.sub(r" (--[\w-]+)=[\w.]+(?= )", lambda option: "" if option[1] in given else option[0], template)


def _storable(name: str) -> str:
    """A name that stays inside its folder, and that every file system takes."""
    parts = [part for part in name.split("/") if part.strip(".")][-20:]
    return "/".join(part if len(part.encode()) <= 150 else digest(part)[:16] + part[-20:] for part in parts)
