"""Builds programs in the sandbox, once for each content and toolchain.

A failed build is the student's fault only if the language's self-test builds in the same way at that moment.
No submission is handed out before that self-test has run at this level of isolation. No failure is ever stored,
except that a program is too large to build, which each of its tests then reports as a lack of memory.
"""

import os
import threading
from collections import deque
from collections.abc import Collection, Sequence
from pathlib import Path

from msgspec.structs import replace

from judge.languages.building.compile_errors import (
    CompileError,
    compiler_message,
    compiler_output,
    is_compiler_fault,
    is_too_large,
    linker_hints,
    typographic_hints,
    windows_hints,
)
from judge.languages.building.executable import Executable, Renames
from judge.languages.building.families import recipe_class
from judge.languages.building.findings import BuildFindings, static_bytes, warning_guesses, warning_notes
from judge.languages.building.recipe import BUILD_LIMITS, SOURCES, BuildRecipe, SourceLayout, Tuning
from judge.languages.building.store import BuildFiles, BuildStore, CachedBuild
from judge.languages.building.toolchain import Toolchains
from judge.languages.catalog import Catalog
from judge.languages.language import Family
from judge.model.errors import JudgeError
from judge.model.program import Program, SourceFile
from judge.model.run import Limits, Profile, Runner, RunOutcome
from judge.model.text import excerpt

__all__ = ["Builder", "CompileError", "Executable"]

_ECHO = "echo 42 é\n".encode()
_TOO_LARGE = "the program's variables are too large for it to be built; look for a huge array"


class Builder:
    """Builds programs for any number of threads, and follows changes to the toolchains for as long as it lives.

    The students' kit has no sandbox and no cache, and overrides `_open`, `_recipe_for`, `_tuning` and `_check_runtime`.
    """

    def __init__(self, catalog: Catalog, runner: Runner, cache_dir: Path, search_path: str) -> None:
        self._catalog = catalog
        self._runner = runner
        self.toolchains, self._cache = self._open(cache_dir, search_path)
        self._lock = threading.Lock()
        self._recipes: dict[str, BuildRecipe] = {}
        # The problem's programs are asked for again for each test, and taking a new hold each time would be slow.
        self._recent: deque[CachedBuild] = deque(maxlen=8)

    def toolchain(self, language: str) -> str:
        """Names the version of all that decides how a program behaves. It is equal on equal machines."""
        return self._recipe(language).fingerprint

    def build(
        self,
        program: Program,
        profile: Profile,
        flags: Sequence[str] = (),
        *,
        own: Collection[str] | None = None,
        options: tuple[str, ...] = (),
    ) -> Executable:
        """Raises CompileError if the source is at fault, and JudgeError if this machine is.

        Warnings are given for the files named in `own` alone, since the others may be the teacher's. Without it,
        only a program of one file gets them. `options` are flags of ours for this one program, and need no self-test.
        """
        recipe = self._recipe(program.language)
        flags = tuple(flags)
        if own is None:
            own = [program.main.name] if len(program.files) == 1 else []
        executable = self._executable(recipe, program, profile, flags, own, options)
        if profile is Profile.SUBMISSION:
            self._check_runtime(recipe, flags)
        return executable

    def plain_flags(self, language: str, flags: Sequence[str]) -> tuple[str, ...] | None:
        """The flags that build without our optimisation, or None if these flags get none of ours."""
        return self._recipe(language).plain_flags(flags)

    def self_test(self, language: str) -> None:
        """Look for the toolchain afresh, then build and run a program that echoes a line."""
        self._run_self_test(self._recipe(language, afresh=True), (), afresh=True)

    def _open(self, cache_dir: Path, search_path: str) -> tuple[Toolchains, BuildStore]:
        from judge.languages.building.cache import BuildCache
        from judge.languages.building.finder import ToolchainFinder

        return ToolchainFinder(search_path, cache_dir), BuildCache(cache_dir)

    def _recipe_for(self, family: Family) -> type[BuildRecipe]:
        return recipe_class(family)

    def _tuning(self, recipe: BuildRecipe, layout: SourceLayout, flags: tuple[str, ...]) -> Tuning:
        return recipe.tuning(layout, flags)

    def _check_runtime(self, recipe: BuildRecipe, flags: tuple[str, ...]) -> None:
        """A runtime that cannot start in this sandbox would look like a whole class of crashing programs."""
        host = (self._runner.isolation, os.uname().release)
        recipe.shared(("self-test", host, flags), lambda: self._run_self_test(recipe, flags))

    def _run_self_test(self, recipe: BuildRecipe, flags: tuple[str, ...], *, afresh: bool = False) -> BuildFiles:
        """Raises JudgeError unless the self-test passes. The empty result is what the cache keeps of a pass."""
        title = " ".join((recipe.language.title, *flags))
        program = _self_test_program(recipe)
        try:
            if afresh:
                self._compile(recipe, program, recipe.layout(program), flags)
            executable = self._executable(recipe, program, Profile.SUBMISSION, flags)
        except CompileError as error:
            raise JudgeError(f"the self-test of {title} does not build: {error}") from None
        outcome = self._runner.run(executable.request(Limits(time=10), stdin=_ECHO))
        if not outcome.ok or outcome.stdout.strip() != _ECHO.strip():
            ending = f"exceeded its {outcome.exceeded} limit" if outcome.exceeded else f"status {outcome.status}"
            said = excerpt(executable.tidy(outcome.stderr or outcome.stdout), 600).strip() or "no output"
            raise JudgeError(f"the self-test of {title} does not echo its input ({ending}): {said}")
        return BuildFiles({})

    def _executable(
        self,
        recipe: BuildRecipe,
        program: Program,
        profile: Profile,
        flags: tuple[str, ...],
        own: Collection[str] = (),
        options: tuple[str, ...] = (),
    ) -> Executable:
        language = recipe.language
        layout = recipe.layout(program)
        layout = replace(layout, options=layout.options + options)
        key = recipe.key("program", program.digest, flags, *options)
        build = self._cache.get(key, lambda: self._compile(recipe, program, layout, flags))
        if profile is Profile.TRUSTED and build not in self._recent:
            self._recent.append(build)
        folder = build.folder
        findings = BuildFindings.load(folder)
        if findings.too_large and profile is not Profile.SUBMISSION:
            raise CompileError(findings.too_large)
        warnings = findings.warnings_in(own)
        readable = recipe.readable(profile)  # a compiled program too may need the toolchain's libraries
        return Executable(
            language=language,
            profile=profile,
            values={**recipe.values(profile), "dir": folder.as_posix(), "main": layout.main, "flags": flags},
            env=recipe.env(),
            readable=(*readable, str(folder)),
            data=tuple((file.name, file.data) for file in program.files[1:] if recipe.is_data(file.name)),
            renames=_renames(layout, readable, folder),
            warm=recipe.is_warm(flags),
            builds=(build, *recipe.runtime(profile)),
            notes=findings.notes + warning_notes(warnings),
            guesses=warning_guesses(warnings),
            static_bytes=findings.static_bytes,
            too_large=bool(findings.too_large),
        )

    def _recipe(self, name: str, *, afresh: bool = False) -> BuildRecipe:
        """Returns the recipe for the language's toolchain as it is now."""
        known = self._recipes.get(name)
        if known and not afresh and self.toolchains.is_current(known.language, known.toolchain):
            return known
        with self._lock:
            language = self._catalog.get(name)
            toolchain = self.toolchains.find(language, afresh=afresh)
            known = self._recipes.get(name)  # another thread may have been here first
            if afresh or known is None or known.toolchain != toolchain:
                self._recipes[name] = self._recipe_for(language.family)(language, toolchain, self._cache, self._runner)
            return self._recipes[name]

    def _compile(
        self, recipe: BuildRecipe, program: Program, layout: SourceLayout, flags: tuple[str, ...]
    ) -> BuildFiles:
        language = recipe.language
        if flags and "{flags}" not in language.build + language.run:
            raise JudgeError(f"the problem sets flags for {language.name}, whose commands have no {{flags}}")
        tuning = Tuning() if flags in recipe.untuned else self._tuning(recipe, layout, flags)
        layout, outcome = self._best_attempt(recipe, layout, flags, tuning)
        if outcome and not _succeeded(outcome, recipe):
            control = self._attempt(recipe, recipe.layout(_self_test_program(recipe)), flags, tuning)
            if control is None or _succeeded(control, recipe):
                error = _build_error(recipe, program, layout, outcome, tuning)
                if isinstance(error, CompileError) and is_too_large(outcome):
                    return BuildFiles(BuildFindings(notes=(_TOO_LARGE,), too_large=str(error)).as_files())
                raise error
            if tuning == Tuning():
                raise _setup_error(recipe, flags, control)
            recipe.untuned.append(flags)
            return self._compile(recipe, program, layout, flags)
        recipe.check(program)
        files = dict(outcome.files if outcome and language.keep else layout.files)
        findings = BuildFindings(
            notes=layout.notes,
            warnings=recipe.warnings(layout, flags, outcome) if outcome else (),
            static_bytes=max(map(static_bytes, files.values()), default=0),
        )
        return BuildFiles(files | findings.as_files())

    def _best_attempt(
        self, recipe: BuildRecipe, layout: SourceLayout, flags: tuple[str, ...], tuning: Tuning
    ) -> tuple[SourceLayout, RunOutcome | None]:
        """Builds, and then takes the recipe's second try and its repairs for as long as they help."""
        outcome = self._attempt(recipe, layout, flags, tuning)
        if outcome is None:
            return layout, None
        other = None if outcome.ok else recipe.second_try(outcome, flags)
        if other and other != tuning:
            second = self._attempt(recipe, layout, flags, other)
            if second and _supersedes(second):
                outcome, tuning = second, other
        while repaired := recipe.repaired(layout, outcome):
            again = self._attempt(recipe, repaired, flags, tuning)
            if not again or not _supersedes(again):
                break
            layout, outcome = repaired, again
        return layout, outcome

    def _attempt(
        self, recipe: BuildRecipe, layout: SourceLayout, flags: tuple[str, ...], tuning: Tuning
    ) -> RunOutcome | None:
        """The outcome of the step that failed, or else of the last one. None if the language has no build step."""
        outcome = None
        for request in recipe.build_requests(layout, flags, tuning):
            outcome = self._runner.run(request)
            if not outcome.ok:
                break
        return outcome


def _self_test_program(recipe: BuildRecipe) -> Program:
    language = recipe.language
    return Program(language.name, (SourceFile(f"echo{language.suffixes[0]}", language.self_test.encode()),))


def _succeeded(outcome: RunOutcome, recipe: BuildRecipe) -> bool:
    return outcome.ok and bool(outcome.files or not recipe.language.keep)


def _supersedes(retry: RunOutcome) -> bool:
    """Whether a further attempt counts in place of the first. A compiler's own fault does, so that it is never a CE."""
    return retry.ok or is_compiler_fault(retry)


def _renames(layout: SourceLayout, readable: Sequence[str], folder: Path | None = None) -> Renames:
    """Returns each of our paths that error text may hold, with what to show in its place."""
    renames = [*layout.renames, *((f"{path}/", f"{Path(path).name}/") for path in readable)]
    if folder:
        top = folder.as_posix()
        for ours, shown in layout.renames:
            renames += [(f"{top}/{ours}", shown), (f"file://{top}/{ours}", shown)]
        renames += [(f"{top}/{SOURCES}/", ""), (f"{top}/{SOURCES}", "."), (f"{top}/", ""), (top, ".")]
    return tuple(renames)


def _setup_error(recipe: BuildRecipe, flags: tuple[str, ...], control: RunOutcome) -> JudgeError:
    language = recipe.language
    said = compiler_message(control, BUILD_LIMITS, ()) if not control.ok else "it made no program"
    if flags:
        fix = f"check languages.{language.name}.flags in problem.yaml, and run judge doctor"
        return JudgeError(f"{language.title} builds nothing with the flags {' '.join(flags)}; {fix}\n{said}")
    return JudgeError(
        f"{language.title} cannot build even a trivial program; {language.install or 'check its row'}\n{said}"
    )


def _build_error(
    recipe: BuildRecipe, program: Program, layout: SourceLayout, outcome: RunOutcome, tuning: Tuning
) -> Exception:
    if outcome.ok:
        return CompileError(f"{program.main.name} compiles, but is not a whole program")
    renames = _renames(layout, recipe.readable(Profile.BUILD) + tuning.readable)
    said = compiler_message(outcome, BUILD_LIMITS, renames)
    if is_compiler_fault(outcome):
        return JudgeError(f"the {recipe.language.title} compiler broke down (status {outcome.status})\n{said}")
    output = compiler_output(outcome, renames)
    hints = [*typographic_hints(program, recipe.language.family), *linker_hints(output), *windows_hints(output)]
    return CompileError("\n".join([*hints, "", said] if hints else [said]), output)
