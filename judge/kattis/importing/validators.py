"""Carries over input validators. They judge no submission, so one that does not work here is only left out."""

import shlex
from collections.abc import Mapping, Sequence
from posixpath import basename

from msgspec.structs import replace

from judge.authoring.draft import Draft
from judge.kattis.format import file_name, unique
from judge.kattis.importing.cases import case_names
from judge.kattis.importing.package import Package
from judge.kattis.importing.programs import Programs, Unusable
from judge.kattis.importing.testdata import Case
from judge.kattis.importing.trial import Trial, first_line
from judge.model.errors import InputError, JudgeError
from judge.model.problem import Spec
from judge.model.suite import Suite
from judge.model.text import clean

_FOLDERS = ("input_validators", "input_format_validators")
_INVALID = ("data/invalid_input", "data/invalid_inputs", "data/bad")


class Validators:
    def __init__(self, package: Package, draft: Draft, programs: Programs, cases: Mapping[str, Sequence[Case]]) -> None:
        """`cases` are the tests of each group, and the samples."""
        self._package = package
        self._draft = draft
        self._cases = cases
        self._copies: dict[str, str] = {}
        taken: set[str] = set()
        for path in (path for folder in _FOLDERS for path in package.children(folder)):
            target = f"validators/{unique(file_name(basename(path)), taken)}"
            try:
                programs.copy_validator(path, target, needed=False)
                self._copies[path] = target
            except Unusable as error:
                if path.endswith((".h", ".hpp")):  # for the lone source files beside it
                    draft.write(target, package.read(path))
                else:
                    package.leave_out(path, str(error))

    def suite(self, spec: Spec, trial: Trial) -> tuple[Spec, Suite]:
        """The spec with the validators that pass every test, and its suite."""
        try:
            whole = self._with(spec, list(self._copies))
            return whole, trial.suite(whole)
        except (InputError, JudgeError):
            trial.suite(spec)  # if this fails too, no validator is to blame
        whole = self._with(spec, [path for path in self._copies if self._works(spec, path, trial)])
        return whole, trial.suite(whole)

    def _works(self, spec: Spec, path: str, trial: Trial) -> bool:
        try:
            trial.suite(self._with(spec, [path]))
        except (InputError, JudgeError) as error:
            self._package.leave_out(path, first_line(error))
            self._draft.remove(self._copies[path])
            return False
        return True

    def _with(self, spec: Spec, paths: list[str]) -> Spec:
        everywhere = [case for cases in self._cases.values() for case in cases]
        shared = {path: command for path in paths if (command := self._command(path, everywhere))}
        groups = []
        for group in spec.groups:
            own = {path: self._command(path, self._cases[group.name]) for path in paths if path not in shared}
            for path in (path for path, command in own.items() if not command):
                self._package.note(f"{path} does not check the group {group.name}, whose tests differ in its flags")
            groups.append(replace(group, validator=tuple(filter(None, own.values()))))
        return replace(spec, validator=tuple(shared.values()), groups=tuple(groups))

    def _command(self, path: str, cases: Sequence[Case]) -> str:
        """Empty, unless all these tests give the validator the same flags."""
        flags = {case.chain.input_flags(basename(path).partition(".")[0]) for case in cases}
        return shlex.join((self._copies[path], *flags.pop())) if len(flags) == 1 else ""

    def copy_invalid_inputs(self, suite: Suite, trial: Trial) -> None:
        """The rest were meant for a validator that was left out, or for other flags."""
        programs = trial.programs
        paths = [path[:-3] for folder in _INVALID for path in self._package.under(folder) if path.endswith(".in")]
        for name, path in zip(case_names(paths), paths, strict=True):
            data = self._package.read(f"{path}.in")
            if programs.validate(data) and programs.validate(clean(data)):
                self._draft.write(f"invalid/{name}.in", data)
            else:
                self._package.leave_out(f"{path}.in", "the validators that were carried over accept it")
