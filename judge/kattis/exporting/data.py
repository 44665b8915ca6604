"""Writes data/: the tests, and the settings under which Kattis's default grader gives our scores.

The format cannot say that one group requires another, so the group starts with unscored copies of the other's tests.
"""

from judge.files.cache import Cache
from judge.kattis.exporting.output import Output
from judge.kattis.extras import GroupExtras
from judge.kattis.format import file_name
from judge.model.problem import SAMPLE, Group, Problem
from judge.model.suite import Suite

NEEDS = "needs-"  # starts the name of a folder of copies


def folder_names(problem: Problem) -> dict[str, str]:
    """The name of each group's folder. Numbers keep the groups in order."""
    width = len(str(len(problem.groups)))
    numbered = {group.name: file_name(f"{n:0{width}}-{group.name}") for n, group in enumerate(problem.groups, 1)}
    return {SAMPLE: SAMPLE} | numbered


class DataWriter:
    """Writes data/ for a pass-fail or a scoring problem. Both ways return each group's extras by its folder."""

    def __init__(
        self, out: Output, problem: Problem, suite: Suite, cache: Cache, *, adapted: bool, scored: bool
    ) -> None:
        """`adapted`: the output validator needs each group's name. `scored`: it also gives the scores."""
        self._out = out
        self._suite = suite
        self._cache = cache
        self._adapted = adapted
        self._scored = scored
        self._folders = folder_names(problem)
        self._groups = {group.name: group for group in problem.groups}

    def write_pass_fail(self) -> dict[str, GroupExtras]:
        (group,) = self._groups.values()
        for name, path in ((SAMPLE, "data/sample"), (group.name, "data/secret")):
            if self._write_tests(name, path):
                self._out.write_yaml(f"{path}/testdata.yaml", self._flags(name, 0))
        return {"data/secret": GroupExtras(name=group.name, hint=group.hint, show=group.show)}

    def write_scoring(self) -> dict[str, GroupExtras]:
        total = self._suite.max_score
        self._out.write_yaml("data/testdata.yaml", _grader_settings("continue", "ignore_sample", total))
        self._out.write_yaml(
            "data/secret/testdata.yaml", _grader_settings("continue", "first_error accept_if_any_accepted", total)
        )
        self._write_unscored(SAMPLE, "data/sample")
        extras = {}
        for group in self._groups.values():
            path = f"data/secret/{self._folders[group.name]}"
            extras[path] = GroupExtras(name=group.name, hint=group.hint, show=group.show)
            copies = 0
            for name in self._required(group):
                copies += self._write_unscored(name, f"{path}/{NEEDS}{self._folders[name]}")
            if copies:
                self._out.write_yaml(f"{path}/testdata.yaml", _grader_settings("break", "first_error", group.points))
                extras[f"{path}/tests"] = extras[path]
                path += "/tests"
            self._write_group(group, path)
        return extras

    def _required(self, group: Group) -> list[str]:
        """The groups that this one requires, directly or not, in the order of judging."""
        names = set(group.requires)
        for earlier in reversed(self._groups.values()):
            if earlier.name in names:
                names.update(earlier.requires)
        return [name for name in self._folders if name in names]

    def _write_unscored(self, name: str, path: str) -> int:
        """Writes a group's tests so that they must pass but earn nothing, and returns their number."""
        count = self._write_tests(name, path)
        if count:
            settings = _grader_settings("break", "first_error min", 0) | {"accept_score": 0} | self._flags(name, 0)
            self._out.write_yaml(f"{path}/testdata.yaml", settings)
        return count

    def _write_group(self, group: Group, path: str) -> None:
        count = self._write_tests(group.name, path)
        if group.scoring == "all":
            worth = group.points
            rules = _grader_settings("break", "first_error min", group.points)
        else:
            worth = group.points / count
            rules = _grader_settings("continue", "first_error accept_if_any_accepted", group.points)
        self._out.write_yaml(f"{path}/testdata.yaml", rules | {"accept_score": worth} | self._flags(group.name, worth))

    def _write_tests(self, group: str, path: str) -> int:
        tests = [test for test in self._suite.tests if test.group == group]
        width = len(str(len(tests)))
        for number, test in enumerate(tests, 1):
            stem = f"{path}/{number:0{width}}"
            self._out.write(f"{stem}.in", self._cache.blob(test.input))
            self._out.write(f"{stem}.ans", self._cache.blob(test.answer))
        return len(tests)

    def _flags(self, group: str, worth: float) -> dict[str, object]:
        """The flags that tell scripts/adapter.py a test's group and what the test is worth."""
        group_flag = f"group={self._folders[group]}"
        has_group_validators = any(each.validator for each in self._groups.values())
        for_output = []
        if self._adapted:
            for_output.append(group_flag)
        if self._scored:
            for_output.append(f"worth={worth!r}")
        return {
            "input_validator_flags": group_flag if has_group_validators else "",
            "output_validator_flags": " ".join(for_output),
        }


def _grader_settings(on_reject: str, grader_flags: str, max_score: float) -> dict[str, object]:
    return {"on_reject": on_reject, "grader_flags": grader_flags, "range": f"0 {max_score:.15g}"}
