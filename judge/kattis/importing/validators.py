"""Imports a package's input validators and its output validator.

Input validators judge no submission, so one that does not work here is only left out. The output validator becomes one
of our modes of comparison, our copy of Kattis's default validator, or the problem's checker or interactor.
"""

import math
import shlex
from collections.abc import Callable, Mapping, Sequence
from posixpath import basename
from typing import Any

from msgspec.structs import replace

from judge.authoring.draft import Draft
from judge.engine.checker import IGNORE_SCORES
from judge.kattis.comparison import START, comparison_files
from judge.kattis.extras import ComparisonExtras, Extras
from judge.kattis.format import file_name, unique
from judge.kattis.importing.cases import case_names
from judge.kattis.importing.metadata import PackageMetadata
from judge.kattis.importing.package import Package
from judge.kattis.importing.programs import ProgramCopier, UnusableProgram
from judge.kattis.importing.runner import DraftRunner, first_line
from judge.kattis.importing.settings import to_number
from judge.kattis.importing.testdata import KattisCase
from judge.model.errors import InputError, JudgeError
from judge.model.problem import Spec
from judge.model.program import digest
from judge.model.text import clean
from judge.testgen.programs import ProblemPrograms

_INPUT_FOLDERS = ("input_validators", "input_format_validators")
_INVALID = ("data/invalid_input", "data/invalid_inputs", "data/bad")
Flags = tuple[str, ...]

_OUTPUT_FOLDER = "output_validator"
_LEGACY_OUTPUT_FOLDER = "output_validators"
_SWITCHES = ("case_sensitive", "space_change_sensitive")
_ABSOLUTE, _RELATIVE, _BOTH = "float_absolute_tolerance", "float_relative_tolerance", "float_tolerance"


class InputValidators:
    """Copies the input validators into the draft, and finds those that work here."""

    def __init__(
        self, package: Package, draft: Draft, programs: ProgramCopier, cases: Mapping[str, Sequence[KattisCase]]
    ) -> None:
        """`cases` are the tests of each group, and the samples."""
        self._package = package
        self._draft = draft
        self._cases = cases
        self._copies: dict[str, str] = {}
        taken: set[str] = set()
        paths = [path for folder in _INPUT_FOLDERS for path in package.children(folder)]
        for path in paths:
            target = f"validators/{unique(file_name(basename(path)), taken)}"
            try:
                programs.copy_validator(path, target, needed=False)
                self._copies[path] = target
            except UnusableProgram as error:
                if path.endswith((".h", ".hpp")):  # for the lone source files beside it
                    draft.write(target, package.read(path))
                else:
                    package.leave_out(path, str(error))

    def add_to(self, spec: Spec, prepare: Callable[[Spec], DraftRunner]) -> DraftRunner:
        """Prepares the spec with those validators that pass every test."""
        try:
            return prepare(self._with_validators(spec, list(self._copies)))
        except (InputError, JudgeError):
            prepare(spec)  # if this fails too, no validator is to blame
        working = [path for path in self._copies if self._works(spec, path, prepare)]
        return prepare(self._with_validators(spec, working))

    def _works(self, spec: Spec, path: str, prepare: Callable[[Spec], DraftRunner]) -> bool:
        """Tries one validator by itself, and removes it if it fails."""
        try:
            prepare(self._with_validators(spec, [path]))
        except (InputError, JudgeError) as error:
            self._package.leave_out(path, first_line(error))
            self._draft.remove(self._copies[path])
            return False
        return True

    def _with_validators(self, spec: Spec, paths: list[str]) -> Spec:
        """Gives each validator to the whole problem, or to each group if its flags differ between them."""
        all_cases = [case for cases in self._cases.values() for case in cases]
        commands = {path: self._command(path, all_cases) for path in paths}
        shared = tuple(command for command in commands.values() if command)
        by_group = [path for path in paths if not commands[path]]
        groups = []
        for group in spec.groups:
            own = []
            for path in by_group:
                if command := self._command(path, self._cases[group.name]):
                    own.append(command)
                else:
                    self._package.note(f"{path} does not check the group {group.name}, whose tests differ in its flags")
            groups.append(replace(group, validator=tuple(own)))
        return replace(spec, validator=shared, groups=tuple(groups))

    def _command(self, path: str, cases: Sequence[KattisCase]) -> str:
        """The command that validates these tests, or "" if they give the validator different flags."""
        name = basename(path).partition(".")[0]
        flags = {case.inherited.input_flags(name) for case in cases}
        return shlex.join((self._copies[path], *flags.pop())) if len(flags) == 1 else ""

    def copy_invalid_inputs(self, programs: ProblemPrograms) -> None:
        """Copies those that are rejected here. The rest were meant for other flags or another validator."""
        files = [path for folder in _INVALID for path in self._package.under(folder)]
        paths = [path.removesuffix(".in") for path in files if path.endswith(".in")]
        for name, path in zip(case_names(paths), paths, strict=True):
            data = self._package.read(f"{path}.in")
            if programs.validate(data) and programs.validate(clean(data)):
                self._draft.write(f"invalid/{name}.in", data)
            else:
                self._package.leave_out(f"{path}.in", "the validators that were carried over accept it")


def comparison_keys(
    package: Package,
    metadata: PackageMetadata,
    programs: ProgramCopier,
    draft: Draft,
    flags: Sequence[Flags],
    extras: Extras,
) -> dict[str, Any]:
    """The spec's keys for judging output. `flags` are the samples', then each group's; a program gets the first."""
    exported = extras.comparison
    if exported:
        validator_files = [package.read(path) for path in package.under(_LEGACY_OUTPUT_FOLDER)]
        is_unedited = len(set(flags)) == 1 and exported.stand_in == digest(validator_files, flags[0])
        if is_unedited:
            return _exported_mode(exported)
    if metadata.custom:
        role = "interactor" if metadata.interactive else "checker"
        own_flags = () if metadata.scoring else (IGNORE_SCORES,)
        command = shlex.join((_copy_output_validator(package, programs, role), *own_flags, *flags[0]))
        return {role: command} if metadata.interactive else {"compare": "checker", role: command}
    if package.under(_LEGACY_OUTPUT_FOLDER):
        package.leave_out(_LEGACY_OUTPUT_FOLDER, "problem.yaml does not say 'validation: custom'")
    modes = [_compare_mode(package, each) for each in flags]
    if modes[0] and all(mode == modes[0] for mode in modes):
        return modes[0]
    for name, data in comparison_files().items():
        draft.write(name, data)
    return {"compare": "checker", "checker": shlex.join((START, *flags[0])), "publish": ("checker",)}


def _exported_mode(exported: ComparisonExtras) -> dict[str, Any]:
    keys: dict[str, Any] = {"compare": exported.compare, "ignore_case": exported.ignore_case}
    if exported.compare == "float":
        keys |= {"tolerance": exported.tolerance, "tolerance_kind": exported.tolerance_kind, "exact_integers": True}
    return keys


def _find_output_validator(package: Package, programs: ProgramCopier) -> str:
    """The path of the file or folder that is the output validator."""
    folder = _OUTPUT_FOLDER if package.under(_OUTPUT_FOLDER) else _LEGACY_OUTPUT_FOLDER
    children = package.children(folder)
    if not children:
        raise package.error("problem.yaml", "asks for an output validator, and the package has none", "add it")
    if folder == _OUTPUT_FOLDER and len(children) > 1:
        return folder  # in 2025-09 the folder itself is the program
    files = [path for path in children if path in package]
    found = [path for path in children if path not in files or programs.is_source(path)]
    if not found or (len(found) == 1 and found[0] in files and len(files) > 1):
        return folder  # the headers or scripts beside the source belong to it
    if len(found) > 1:
        names = ", ".join(path.removeprefix(f"{folder}/") for path in found)
        raise package.error(folder, f"holds several output validators ({names})", "join them into one program")
    return found[0]


def _copy_output_validator(package: Package, programs: ProgramCopier, role: str) -> str:
    """Copies it under the name of its role, and returns the copy's path."""
    path = _find_output_validator(package, programs)
    try:
        return programs.copy_output_validator(path, role)
    except UnusableProgram as error:
        raise package.error(path, f"cannot be used: {error}", "rewrite it, or add its language to the set") from None


def _compare_mode(package: Package, flags: Flags) -> dict[str, Any] | None:
    """The spec's keys that compare as the default validator does with these flags, if we have such a mode."""
    tolerances = _tolerances(package, flags)
    if "space_change_sensitive" in flags or len(set(tolerances.values())) > 1:
        return None
    keys: dict[str, Any] = {
        "compare": "float" if tolerances else "tokens",
        "ignore_case": "case_sensitive" not in flags,
    }
    if tolerances:
        if len(tolerances) == 2:
            kind = "either"
        elif _ABSOLUTE in tolerances:
            kind = "absolute"
        else:
            kind = "relative"
        keys |= {"tolerance": max(tolerances.values()), "tolerance_kind": kind}
    return keys


def _tolerances(package: Package, flags: Flags) -> dict[str, float]:
    def error(message: str) -> Exception:
        return package.error("", f"the validator flags '{' '.join(flags)}' {message}", "mend them")

    found: dict[str, float] = {}
    words = iter(flags)
    for word in words:
        if word in (_ABSOLUTE, _RELATIVE, _BOTH):
            value = to_number(next(words, ""))
            if not 0 <= value < math.inf:
                raise error(f"lack a number after {word}")
            kinds = (_ABSOLUTE, _RELATIVE) if word == _BOTH else (word,)
            for kind in kinds:
                if found.setdefault(kind, value) != value:
                    raise error("set a tolerance twice")
        elif word not in _SWITCHES:
            raise error(f"hold {word}, which the default validator does not know")
    return found
