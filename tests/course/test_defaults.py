"""The keys that course.yaml sets for all problems."""

import pytest

from judge.authoring.draft import drafting
from judge.authoring.scaffold import start_problem
from judge.course.layout import ProblemSet
from judge.course.public import PrivateFiles
from judge.model import problem as model
from judge.model.errors import InputError
from judge.model.run import Limits
from judge.model.units import MIB

DEFAULTS = """\
defaults:
  limits: {time: 5s, memory: 64MiB}
  compare: float
  tolerance: 0.01
  ignore_case: true
  allow_prompts: true
  allowed_languages: [c]
  languages:
    c: {flags: [-ansi], time_factor: 2}
"""
GROUPS = 'groups: [{name: all, points: 10, tests: [{input: "1 1\\n"}]}]\n'


def load(course, keys="", defaults=DEFAULTS):
    course.write("course.yaml", defaults)
    course.spec(keys + GROUPS)
    root = course.root
    return ProblemSet(root, root / "testdata", ("c", "python")).problem("sum")


def test_a_problem_gets_what_it_leaves_out(course):
    problem = load(course, "compare:\nexact_integers: true\n")
    assert (problem.limits, problem.compare, problem.tolerance) == (Limits(5, 64 * MIB), "float", 0.01)
    assert problem.allow_prompts and problem.allowed_languages == ("c",) and problem.settings("c").flags == ("-ansi",)


def test_its_own_keys_win_at_any_depth_even_with_the_usual_value(course):
    keys = "limits: {time: 2s}\ncompare: exact\nallow_prompts: false\nallowed_languages: []\n"
    problem = load(course, keys + "languages: {c: {flags: []}, python: {time_factor: 3}}\n")
    assert (problem.limits, problem.compare) == (Limits(2, 64 * MIB), "exact")
    assert not problem.allow_prompts and not problem.allowed_languages
    assert problem.languages == {
        "c": model.LanguageSettings(time_factor=2),
        "python": model.LanguageSettings(time_factor=3),
    }


@pytest.mark.parametrize(
    ("old", "new", "complaint"),
    [
        ("5s", "soon", "course.yaml:2: defaults.limits.time: cannot use"),
        ("float", "checker", "course.yaml:3: defaults.compare: cannot use"),
        ("[c]", "[cobol]", "course.yaml:7: defaults.allowed_languages[0]: unknown language"),
        ("time_factor: 2", "include: given", "course.yaml:9: defaults.languages.c.include: there is no folder"),
        ("defaults:\n", "", "course.yaml:1: limits: unknown key; did you mean defaults: {limits: ...}"),
        ("float", "lines", "problem.yaml:1: tolerance: has no effect with compare: lines"),
    ],
)
def test_a_mistake_names_its_own_file_and_line(course, old, new, complaint):
    with pytest.raises(InputError) as refusal:
        load(course, "tolerance: 0.1\n", DEFAULTS.replace(old, new))
    assert complaint in str(refusal.value)


def test_an_included_folder_lies_in_the_course_and_is_private(course):
    course.write("given/list.h", "")
    problem = load(course, defaults="defaults: {languages: {c: {include: given}}}\n")
    assert (problem.folder / problem.settings("c").include).samefile(course.root / "given")
    assert PrivateFiles(ProblemSet.at(course.root), [problem], []).kind(course.root / "given/list.h")


def test_a_new_problem_follows_the_course(course):
    course.write("course.yaml", DEFAULTS)
    start_problem(ProblemSet.at(course.root), "next")
    problem = ProblemSet.at(course.root).problem("next")
    assert (problem.limits.time, problem.compare) == (5, "float")


@pytest.mark.parametrize(("inherited", "time", "compare"), [((), 2, "exact"), (("limits", "compare"), 5, "float")])
def test_an_imported_problem_keeps_the_rules_that_it_brings(course, inherited, time, compare):
    course.write("course.yaml", DEFAULTS)
    problem_set = ProblemSet.at(course.root)
    group = model.Group(name="all", points=1, tests=(model.TestSource(input="1\n"),))
    with drafting(problem_set, "next") as draft:
        draft.write_spec(model.Spec(groups=(group,)), inherited)
    problem = problem_set.problem("next")
    assert (problem.limits.time, problem.compare, problem.ignore_case) == (time, compare, False)
    assert problem.settings("c").flags == ("-ansi",)


def test_the_defaults_reach_the_verdict_and_an_export(judge, course, tmp_path):
    load(course, defaults="defaults: {compare: float, tolerance: 0.1, limits: {time: 3s}}\n")
    course.write("near.py", "print(sum(map(int, input().split())) + 0.01)\n")
    judge("-C", course.root, "run", "sum", course.root / "near.py", status=0)
    judge("-C", course.root, "export", "sum", "--out", tmp_path / "package", status=0)
    assert "float_tolerance 0.1" in (tmp_path / "package/problem.yaml").read_text()
