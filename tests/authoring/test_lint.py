"""What an author misnames, misplaces or mistypes is never passed over in silence."""

import pytest

from judge.authoring.lint import lint_spec
from judge.course.coursefile import load_course
from judge.course.layout import ProblemSet
from judge.course.public import PrivateFiles
from judge.languages.catalog import Catalog
from judge.model.errors import InputError

SPEC = "problems/sum/problem.yaml"
HIDDEN = "testdata/sum/hidden"


@pytest.mark.parametrize("name", ["course.yml", "Course.YAML", "course.yaml.txt"])
def test_a_misspelt_course_file_is_used_and_private(course, name):
    course.write(name, "drafts: [sum]\n")
    problem_set = ProblemSet.at(course.root)
    assert load_course(problem_set).drafts == {"sum"}
    assert PrivateFiles(problem_set, [], []).kind(course.root / name) == "the course file"


def test_a_misspelt_languages_file_is_used(course):
    course.write("Languages.yml", "python: {title: Snake}\n")
    assert Catalog.load(course.root).get("python").title == "Snake"


def test_a_misspelt_file_is_refused_beside_the_right_one(course):
    course.write("course.yaml", "title: Mine\n")
    course.write("course.yml", "drafts: [sum]\n")
    with pytest.raises(InputError, match=r"holds course\.yaml and course\.yml"):
        load_course(ProblemSet.at(course.root))


def test_a_misspelt_spec_is_used_and_private(course):
    misspelt = (course.root / SPEC).rename(course.root / "problems/sum/Problem.yml")
    problem_set = ProblemSet.at(course.root)
    assert problem_set.chosen([str(misspelt)]) == ["sum"]
    assert PrivateFiles(problem_set, problem_set.problems(), []).kind(misspelt) == "the problem's spec"
    assert lint_spec(misspelt.parent) == []


def test_a_cut_title_is_warned_of_once(judge, course):
    course.write("course.yaml", "title: Sheet #3\n")
    assert judge("-C", course.root, "publish", "--out", "site", status=0).stderr.count("is read as 'Sheet'") == 1


def test_a_problem_does_not_vanish_with_its_spec(judge, course):
    course.write("problems/bare/statement.md", "Soon.\n")
    course.write("problems/_shared/grids.py", "")
    for command in (["generate"], ["publish", "--out", "site"]):
        warnings = judge("-C", course.root, *command, status=0).stderr
        assert "bare: has no problem.yaml" in warnings and "_shared" not in warnings


def test_drafts_without_brackets(course):
    course.write("course.yaml", "drafts: exam, sum\n")
    assert "[exam, sum]" in load_course(ProblemSet.at(course.root)).unknown[0].fix


def test_a_problem_may_be_given_by_its_path(course, monkeypatch):
    problem_set = ProblemSet.at(course.root)
    monkeypatch.chdir(course.root / "problems/sum")
    assert problem_set.chosen(["problems/sum/", "sum/", ".", SPEC, str(course.root / "problems/sum")]) == ["sum"]
    with pytest.raises(InputError, match="did you mean sum"):
        problem_set.problem("elsewhere/sum")


@pytest.mark.parametrize("command", ["generate", "verify"])
def test_a_broken_problem_holds_up_no_other_and_a_draft_may_be_unfinished(judge, course, command):
    course.spec('groups: [{name: all, points: 10, tests: [{input: "1 1\\n"}]}]\n')
    course.write("problems/exam/problem.yaml", "groups: [\n")
    assert "sum: " in judge("-C", course.root, command, status=2).stdout
    course.write("course.yaml", "drafts: [exam]\n")
    assert "the draft exam is left out" in judge("-C", course.root, command, status=0).stderr
    judge("-C", course.root, command, "exam", status=2)


def test_own_files_among_the_hidden_tests_are_never_lost(judge, course):
    judge("-C", course.root, "generate", status=0)
    course.write(f"{HIDDEN}/large/03.in", "mine")
    course.write(f"{HIDDEN}/large/03.kept.in", "mine too")
    course.write(f"{HIDDEN}/small/02.in", "edited")
    course.edit(SPEC, "count: 2", "count: 3")
    course.edit(SPEC, "name: small", "name: tiny")
    assert "are now large/03.kept1.in" in judge("-C", course.root, "generate", status=0).stderr
    names = ("large/03.kept1.in", "large/03.kept.in", "small/02.in")
    assert [(course.root / HIDDEN / name).read_text() for name in names] == ["mine", "mine too", "edited"]


def test_verify_names_the_files_that_nothing_reads(judge, course):
    course.spec("groups: [{name: all, points: 10, tests: [{files: ../../testdata/sum/own/*.in}]}]\n")
    for name in ("own/1.in", "samples/1.in", "sample/2.in.txt", "sample/1.answer", "sample/1.png", "hidden/my.in"):
        course.write(f"testdata/sum/{name}", "1 1\n")
    text = judge("-C", course.root, "verify", "--strict", status=1).stdout
    unread = [line.partition("nothing reads ")[2].partition(";")[0] for line in text.split("\n") if "nothing r" in line]
    assert unread == ["1.answer, 2.in.txt", "my.in", "samples/1.in"]


@pytest.mark.parametrize(
    ("old", "new", "words"),
    [
        ("{seed}", "{SEED}", "{SEED} does not become the seed"),
        ("{seed}", "$seed", "$seed does not"),
        ("{seed}", "${seed}", "${seed} does not"),
        ("{seed}", "<seed>", "<seed> does not"),
        ("{seed}", "{seed} >1.in", "no shell"),
        ("{seed}", "{seed} '>' a>b", ""),
        ('"1 1\\n"', "'1 1\\n'", ":8: groups[0].tests[0].input: holds a backslash"),
        ("time: 1s", "time: 1000", "write 1000ms"),
        ("groups:", "compare: float\ntolerance: 6\ngroups:", "write 1e-6"),
    ],
)
def test_likely_mistakes_in_a_spec(course, old, new, words):
    course.edit(SPEC, old, new)
    assert [words in str(warning) for warning in lint_spec(course.root / "problems/sum")] == [True] * bool(words)


@pytest.mark.parametrize("command", ["generate", "verify"])
def test_a_likely_mistake_is_named_when_a_generator_fails(judge, course, command):
    course.edit(SPEC, "{seed}", "$seed")
    done = judge("-C", course.root, command, status=3)
    assert "write {seed}" in done.stdout + done.stderr


def test_a_recursive_function_that_the_reference_lacks_is_warned_of(judge, course):
    course.spec('groups: [{name: all, points: 1, tests: [{input: "1 1\\n"}]}]\nrules: {recursive: [add, addd]}\n')
    course.write("reference/sum.py", "def add(a, b): return a + b\nprint(add(*map(int, input().split())))\n")
    warnings = judge("-C", course.root, "generate", status=0).stderr
    assert "has no addd," in warnings and "has no add," not in warnings
