"""Writes the package's input validators and its output validator."""

import re
import shlex
from collections.abc import Mapping
from importlib.resources import files
from pathlib import PurePosixPath
from pprint import pformat

from msgspec import Struct
from msgspec.structs import replace

from judge.engine.checker import IGNORE_SCORES, passed_on
from judge.kattis.comparison import START, comparison_files
from judge.kattis.exporting.data import folder_names
from judge.kattis.exporting.output import Output
from judge.kattis.extras import ComparisonExtras
from judge.kattis.format import file_name, unique
from judge.kattis.scripts import script
from judge.languages.catalog import Catalog
from judge.languages.reading.dependencies import includes
from judge.model.errors import Diagnostic, InputError
from judge.model.problem import Kind, Problem
from judge.model.program import Program, digest
from judge.model.suite import Command, Suite
from judge.testgen.programs import ProblemPrograms

SHEBANG = "#!/usr/bin/env python3\n"  # without it, the legacy format may take a file for Python 2
_RUN = '#!/bin/sh\nexec python3 "$(dirname "$0")/{}" "$@"\n'  # DOMjudge does not look for main.py
_COMPILERS = {"c": "cc -O2 -o program {} -lm", "cpp": "c++ -std=gnu++20 -O2 -o program {}"}
_SIGNS_OF_SCORES = {"kattis": rb"(?i)score", "testlib": rb"quitp|[\"']points"}
_TOLERANCES = {
    "either": "float_tolerance",
    "absolute": "float_absolute_tolerance",
    "relative": "float_relative_tolerance",
}


class _InputValidator(Struct, frozen=True):
    """One copy of a validator, which can serve many groups, each with its own arguments."""

    command: Command
    args: list[str] | None  # None where it checks only some groups
    args_by_group: dict[str, list[str]]  # by folder


class OutputValidation(Struct, frozen=True, kw_only=True):
    """How the package judges output."""

    validation: str = "default"
    flags: tuple[str, ...] = ()
    adapted: bool = False  # the validator takes each group's name
    scored: bool = False  # it gives partial scores
    comparison: ComparisonExtras | None = None


def _input_validators(programs: ProblemPrograms) -> list[_InputValidator]:
    """The validators of the whole problem, then those of single groups."""
    folders = folder_names(programs.problem)
    shared = [_InputValidator(command, list(command.args), {}) for command in programs.validators()]
    of_groups: list[_InputValidator] = []
    for group in programs.problem.groups:
        folder = folders[group.name]
        for command in programs.validators(group.name)[len(shared) :]:
            for validator in of_groups:
                if validator.command.program == command.program and folder not in validator.args_by_group:
                    validator.args_by_group[folder] = list(command.args)
                    break
            else:
                of_groups.append(_InputValidator(command, None, {folder: list(command.args)}))
    return shared + of_groups


def write_input_validators(out: Output, programs: ProblemPrograms) -> None:
    """Writes each validator behind an adapter, or one that accepts everything if there is none."""
    taken: set[str] = set()
    for validator in _input_validators(programs):
        command = validator.command
        if not _can_adapt(command.program, programs.bench.catalog):
            out.note(f"left out the {command.label}: only validators in Python, C and C++ can be exported")
            continue
        name = unique(file_name(PurePosixPath(command.program.main.name).stem), taken)
        settings = {"role": "validator", "args": validator.args, "args_by_group": validator.args_by_group}
        _write_adapted(out, f"input_validators/{name}", command.program, programs.bench.catalog, settings)
    if not taken:
        out.note("the format needs an input validator, so the package has one that accepts everything")
        out.write("input_validators/anything.py", f"{SHEBANG}raise SystemExit(42)\n")


def write_output_validator(out: Output, problem: Problem, suite: Suite, catalog: Catalog) -> OutputValidation:
    """Writes the checker or interactor, behind an adapter if it needs one, or else sets up a comparison."""
    commands = suite.rules.commands
    if len(commands) > 1:
        fix = "let the interactor judge by itself"
        raise InputError(Diagnostic(f"{problem.name} has an interactor and a checker, and Kattis runs one", fix=fix))
    if not commands:
        return _write_comparison(out, problem)
    (command,) = commands
    interactive = suite.rules.kind is Kind.INTERACTION
    folder = "output_validators/validator"
    language = catalog.get(command.program.language)
    own = b"\n".join(file.data for file in command.program.files if not language.is_header(file.name))
    writes_scores = bool(re.search(_SIGNS_OF_SCORES[problem.protocol], own))
    scored = writes_scores and (problem.protocol == "testlib" or IGNORE_SCORES not in command.args)
    args = passed_on(command.args)
    folders = folder_names(problem)
    by_group = {folders[g.name]: list(passed_on(g.checker_args)) for g in problem.groups if g.checker_args is not None}
    validation = "custom interactive" if interactive else "custom"
    if scored:
        validation += " score"
    plain_args = all(len(arg.split()) == 1 for arg in args)
    runs_as_it_is = problem.protocol == "kattis" and language.family != "python" and plain_args
    if runs_as_it_is and not writes_scores and not by_group:
        for file in command.program.files:
            out.write(f"{folder}/{file.name}", file.data)
        return OutputValidation(validation=validation, flags=args)
    if not _can_adapt(command.program, catalog):
        message = f"the {command.label} needs an adapter for Kattis, and there is none for {language.title}"
        raise InputError(Diagnostic(message, fix="write it in Python, C or C++"))
    role = "interactor" if interactive else "checker"
    settings = {"role": role, "protocol": problem.protocol, "args": list(args), "args_by_group": by_group}
    _write_adapted(out, folder, command.program, catalog, settings)
    return OutputValidation(validation=validation, adapted=bool(by_group), scored=scored)


def _write_comparison(out: Output, problem: Problem) -> OutputValidation:
    """Chooses flags for Kattis's default validator, or writes compare.py for a mode that the default one lacks."""
    flags: tuple[str, ...] = () if problem.ignore_case else ("case_sensitive",)
    written: dict[str, bytes] = {}
    match problem.compare:
        case "float":
            flags += (_TOLERANCES[problem.tolerance_kind], repr(problem.tolerance))
            if not problem.exact_integers:
                return OutputValidation(flags=flags)
            flags += ("exact_integers",)
        case "tokens" | "checker":
            return OutputValidation(flags=flags)
        case "numbers":
            raise InputError(Diagnostic("Kattis cannot express compare: numbers", fix="use float, or a checker"))
        case "exact":
            flags += ("space_change_sensitive",)
        case "lines" | "unordered":
            flags += (problem.compare,)
    if problem.compare != "exact":
        written = comparison_files() | {"run": _RUN.format(START).encode()}
    for name, data in written.items():
        out.write(f"output_validators/compare/{name}", data, executable="/" not in name)
    stand_in = digest(list(written.values()), flags)
    comparison = ComparisonExtras(compare=problem.compare, ignore_case=problem.ignore_case, stand_in=stand_in)
    if problem.compare == "float":
        comparison = replace(comparison, tolerance=problem.tolerance, tolerance_kind=problem.tolerance_kind)
    return OutputValidation(validation="custom" if written else "default", flags=flags, comparison=comparison)


def _can_adapt(program: Program, catalog: Catalog) -> bool:
    return program.language in _COMPILERS or catalog.get(program.language).family == "python"


def _files_to_compile(program: Program, catalog: Catalog) -> list[str]:
    """The source files that no other file includes."""
    included = set()
    for file in program.files:
        for path in includes(file.data.decode(errors="replace")):
            included.add(PurePosixPath(path).name)
    language = catalog.get(program.language)
    sources = [file.name for file in program.files if language.is_source(file.name)]
    return [name for name in sources if PurePosixPath(name).name not in included]


def _write_adapted(
    out: Output, folder: str, program: Program, catalog: Catalog, settings: Mapping[str, object]
) -> None:
    """Writes a program under source/, with the adapter and the scripts that build and start it."""
    for file in program.files:
        out.write(f"{folder}/source/{file.name}", file.data)
    start = f"source/{program.main.name}"
    if compiler := _COMPILERS.get(program.language):
        sources = shlex.join(f"source/{name}" for name in _files_to_compile(program, catalog))
        out.write(f"{folder}/build", f"#!/bin/sh\n{compiler.format(sources)}\n", executable=True)
        start = "program"
    elif any(b"judge" in file.data and b"kit" in file.data for file in program.files):
        out.write(f"{folder}/judge/__init__.py", '"""The part of course-judge that the program in source/ uses."""\n')
        out.write(f"{folder}/judge/kit.py", files("judge").joinpath("kit.py").read_bytes())
    # Naming every file lets `judge import` find them all again.
    listed = [f"source/{file.name}" for file in program.files]
    call = pformat({"start": start, "files": listed, **settings}, width=100, sort_dicts=False)
    out.write(
        f"{folder}/main.py", f"{SHEBANG}import adapter\n\nSETTINGS = {call}\nraise SystemExit(adapter.main(SETTINGS))\n"
    )
    out.write(f"{folder}/adapter.py", script("adapter.py"))
    out.write(f"{folder}/run", _RUN.format("main.py"), executable=True)
