"""Builds programs in the sandbox, once for each content and toolchain.

A failed build is the student's fault only if the language's self-test builds in the same way at that moment.
No submission is handed out before that self-test has run at this level of isolation. No failure is ever stored.
"""

import os
import threading
from collections.abc import Sequence
from pathlib import Path

from judge.languages.building.cache import Contents, Shelf
from judge.languages.building.executable import Executable, Renames
from judge.languages.building.messages import CompileError, broke_down, compiler_message, linker_hints
from judge.languages.building.recipes.base import BUILD_LIMITS, SOURCES, Layout, Recipe, Tuning
from judge.languages.building.toolchain import find_toolchain
from judge.languages.catalog import Catalog
from judge.languages.language import Family
from judge.model.errors import JudgeError
from judge.model.program import Program, SourceFile
from judge.model.run import Limits, Profile, Runner, RunOutcome
from judge.model.text import excerpt

__all__ = ["Builder", "CompileError", "Executable"]

_ECHO = "echo 42 é\n".encode()
_NOTES = ".notes"  # in a build's folder, one to a line


class Builder:
    def __init__(self, catalog: Catalog, runner: Runner, cache_dir: Path, search_path: str) -> None:
        self._catalog = catalog
        self._runner = runner
        self._cache_dir = cache_dir
        self._search_path = search_path
        self._shelf = Shelf(cache_dir)
        self._lock = threading.Lock()
        self._recipes: dict[str, Recipe] = {}
        self._untuned: set[tuple[str, tuple[str, ...]]] = set()  # where the tuning was seen not to work

    def toolchain(self, language: str) -> str:
        """Names the version of all that decides how a program behaves. It is equal on equal machines."""
        return self._recipe(language).fingerprint

    def build(self, program: Program, profile: Profile, flags: Sequence[str] = ()) -> Executable:
        recipe, flags = self._recipe(program.language), tuple(flags)
        executable = self._executable(recipe, program, profile, flags)
        if profile is Profile.SUBMISSION:
            # A runtime that cannot start in this sandbox would look like a whole class of crashing programs.
            host = (self._runner.isolation, os.uname().release)
            recipe.shared(("self-test", host, flags), lambda: self._echo(recipe, flags))
        return executable

    def self_test(self, language: str) -> None:
        """Look for the toolchain afresh, then build and run a program that echoes a line."""
        self._echo(self._recipe(language, afresh=True), (), afresh=True)

    def _echo(self, recipe: Recipe, flags: tuple[str, ...], *, afresh: bool = False) -> Contents:
        """Raises JudgeError unless the self-test passes. The empty result is what the cache keeps of a pass."""
        title, program = " ".join((recipe.language.title, *flags)), _self_test_program(recipe)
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
        return Contents({})

    def _executable(self, recipe: Recipe, program: Program, profile: Profile, flags: tuple[str, ...]) -> Executable:
        language, layout = recipe.language, recipe.layout(program)
        key = recipe.key("program", program.digest, flags)
        folder = self._shelf.get(key, lambda: self._compile(recipe, program, layout, flags))
        readable = recipe.readable(profile)  # a compiled program too may need the toolchain's libraries
        return Executable(
            language=language,
            profile=profile,
            values={**recipe.values(profile), "dir": str(folder), "main": layout.main, "flags": flags},
            env=recipe.env(),
            readable=(*readable, str(folder)),
            data=tuple((file.name, file.data) for file in program.files[1:] if not language.is_code(file.name)),
            renames=_renames(layout, readable, folder),
            warm=recipe.is_warm(flags),
            notes=_stored_notes(folder),
        )

    def _recipe(self, name: str, *, afresh: bool = False) -> Recipe:
        if not afresh and (recipe := self._recipes.get(name)):
            return recipe
        with self._lock:
            if afresh or name not in self._recipes:
                language = self._catalog.get(name)
                toolchain = find_toolchain(language, self._search_path, self._cache_dir, afresh=afresh)
                self._recipes[name] = _recipe_class(language.family)(language, toolchain, self._shelf, self._runner)
            return self._recipes[name]

    def _compile(self, recipe: Recipe, program: Program, layout: Layout, flags: tuple[str, ...]) -> Contents:
        language = recipe.language
        if flags and "{flags}" not in language.build + language.run:
            raise JudgeError(f"the problem sets flags for {language.name}, whose commands have no {{flags}}")
        tuning = Tuning() if (language.name, flags) in self._untuned else recipe.tuning(layout, flags)
        outcome, used = self._attempt(recipe, layout, flags, tuning), tuning
        if outcome and not outcome.ok and (other := recipe.second_try(outcome, flags)) and other != tuning:
            second = self._attempt(recipe, layout, flags, other)
            if second and (second.ok or broke_down(second)):
                outcome, used = second, other
        if outcome:
            layout, outcome = self._repair(recipe, layout, flags, used, outcome)
        if outcome and not _succeeded(outcome, recipe):
            control = self._attempt(recipe, recipe.layout(_self_test_program(recipe)), flags, tuning)
            if control and not _succeeded(control, recipe):
                if tuning == Tuning():
                    raise _setup_error(recipe, flags, control)
                self._untuned.add((language.name, flags))
                return self._compile(recipe, program, layout, flags)
            raise _build_error(recipe, program, layout, outcome, tuning)
        recipe.check(program)
        notes = {_NOTES: "\n".join(layout.notes).encode()} if layout.notes else {}
        return Contents({**(outcome.files if outcome and language.keep else layout.files), **notes})

    def _repair(
        self, recipe: Recipe, layout: Layout, flags: tuple[str, ...], tuning: Tuning, outcome: RunOutcome
    ) -> tuple[Layout, RunOutcome]:
        """Takes the recipe's repairs for as long as they build."""
        while repaired := recipe.repaired(layout, outcome):
            again = self._attempt(recipe, repaired, flags, tuning)
            if not again or not (again.ok or broke_down(again)):
                break
            layout, outcome = repaired, again
        return layout, outcome

    def _attempt(self, recipe: Recipe, layout: Layout, flags: tuple[str, ...], tuning: Tuning) -> RunOutcome | None:
        """The outcome of the step that failed, or else of the last one. None if the language has no build step."""
        outcome = None
        for request in recipe.build_requests(layout, flags, tuning):
            outcome = self._runner.run(request)
            if not outcome.ok:
                break
        return outcome


def _recipe_class(family: Family) -> type[Recipe]:
    """Imported on demand, to keep the start of every command short."""
    match family:
        case "python":
            from judge.languages.building.recipes.python import PythonRecipe

            return PythonRecipe
        case "c":
            from judge.languages.building.recipes.c import CRecipe

            return CRecipe
        case "java":
            from judge.languages.building.recipes.java import JavaRecipe

            return JavaRecipe
        case "pascal":
            from judge.languages.building.recipes.pascal import PascalRecipe

            return PascalRecipe
        case "javascript":
            from judge.languages.building.recipes.javascript import JavaScriptRecipe

            return JavaScriptRecipe
    return Recipe


def _self_test_program(recipe: Recipe) -> Program:
    language = recipe.language
    return Program(language.name, (SourceFile(f"echo{language.suffixes[0]}", language.self_test.encode()),))


def _stored_notes(folder: Path) -> tuple[str, ...]:
    path = folder / _NOTES
    return tuple(path.read_bytes().decode().split("\n")) if path.exists() else ()


def _succeeded(outcome: RunOutcome, recipe: Recipe) -> bool:
    return outcome.ok and bool(outcome.files or not recipe.language.keep)


def _renames(layout: Layout, readable: Sequence[str], folder: Path | None = None) -> Renames:
    renames = [*layout.renames, *((f"{path}/", f"{Path(path).name}/") for path in readable)]
    if folder:
        renames += [(f"{url}{folder}/{ours}", shown) for ours, shown in layout.renames for url in ("", "file://")]
        renames += [(f"{folder}/{SOURCES}/", ""), (f"{folder}/{SOURCES}", "."), (f"{folder}/", ""), (str(folder), ".")]
    return tuple(renames)


def _setup_error(recipe: Recipe, flags: tuple[str, ...], control: RunOutcome) -> JudgeError:
    language = recipe.language
    said = compiler_message(control, BUILD_LIMITS, ()) if not control.ok else "it made no program"
    if flags:
        fix = f"check languages.{language.name}.flags in problem.yaml, and run judge doctor"
        return JudgeError(f"{language.title} builds nothing with the flags {' '.join(flags)}; {fix}\n{said}")
    return JudgeError(
        f"{language.title} cannot build even a trivial program; {language.install or 'check its row'}\n{said}"
    )


def _build_error(recipe: Recipe, program: Program, layout: Layout, outcome: RunOutcome, tuning: Tuning) -> Exception:
    from judge.languages.building.typography import typographic_hints

    if outcome.ok:
        return CompileError(f"{program.main.name} compiles, but is not a whole program")
    said = compiler_message(outcome, BUILD_LIMITS, _renames(layout, recipe.readable(Profile.BUILD) + tuning.readable))
    if broke_down(outcome):
        return JudgeError(f"the {recipe.language.title} compiler broke down (status {outcome.status})\n{said}")
    hints = [*typographic_hints(program, recipe.language.family), *linker_hints(said)]
    return CompileError("\n".join([*hints, "", said] if hints else [said]))
