"""Folders of several exercises, and the options for plain tests."""

import pytest

from judge.course.layout import ProblemSet
from judge.kattis.importing.run import Importer, ImportOptions
from judge.model.errors import InputError
from tests.support.engine import quiet, snapshot, write_files
from tests.support.packages import LEGACY


def plain(*folders, numbers=(1, 2)):
    files = {}
    for folder in folders:
        for number in numbers:
            files[f"{folder.replace('*', 'in')}/{number}.in"] = f"{number} 0\n"
            files[f"{folder.replace('*', 'out')}/{number}.out"] = f"{number}\n"
    return files


@pytest.fixture
def take(rig, tmp_path):
    importer = Importer(ProblemSet.at(rig.root), rig.bench.catalog, lambda: rig.bench, quiet)
    return lambda files, **options: importer.run(write_files(tmp_path / "lab", files), ImportOptions(**options))


def sizes(result):
    return {each.problem.name: (each.samples, each.tests) for each in result.problems}


def test_eight_exercises_become_eight_problems(course, judge, tmp_path):
    names = [f"ex{number}" for number in range(1, 9)]
    files = plain(*names) | {"ex2/statement.md": "Add.", "notes.txt": ""}
    said = judge("-C", course.root, "import", write_files(tmp_path / "lab", files), "--compare", "lines", status=0)
    for text in ("Imported ex8: 0 samples, 2 hidden tests", "--no-split", "notes.txt", " ".join(names)):
        assert text in said.stdout
    assert {problem.compare for problem in ProblemSet.at(course.root).problems(names)} == {"lines"}
    assert (course.root / "problems/ex2/statement.md").read_text() == "Add."


@pytest.mark.parametrize(
    ("files", "expected"),
    [
        (plain("add", "sets", "stack"), {"add": (0, 2), "sets": (0, 2), "stack": (0, 2)}),
        (plain("a/sample", "a/secret", "b/tests"), {"a": (2, 2), "b": (0, 2)}),
        (plain("a/*", "b/*"), {"a": (0, 2), "b": (0, 2)}),
        (plain("*/a", "*/b"), {"a": (0, 2), "b": (0, 2)}),
        (plain("tests/1", "tests/2") | {"README": ""}, {"1": (0, 2), "2": (0, 2)}),
        (plain("sample/a", "sample/b", "secret/a", "secret/b"), {"a": (2, 2), "b": (2, 2)}),
        (plain("task1", "task2", numbers=[1]), {"task1": (0, 1), "task2": (0, 1)}),
        (plain("week1/a", "week1/b", "week2"), {"week1-a": (0, 2), "week1-b": (0, 2), "week2": (0, 2)}),
    ],
)
def test_layouts_of_several_exercises(take, files, expected):
    result = take(files)
    assert sizes(result) == expected
    assert "--no-split" in result.notes[0]


@pytest.mark.parametrize(
    ("files", "guessed"),
    [
        (plain("sample", "secret"), False),
        (plain("subtask1", "Subtask 2", "subtask3_trees"), False),
        (plain("public_tests", "hidden-tests", "groupA"), False),
        (plain("test1", "test2", numbers=[1]), False),
        (plain("sample", "trees", "chains"), True),
        (plain("easy", "hard", "trees"), True),
        (plain("empty", "negative", numbers=[1]), True),
        (plain(".", "a", "b"), True),
    ],
)
def test_groups_stay_one_problem(take, files, guessed):
    (imported,) = take(files).problems
    assert imported.samples + imported.tests == len(files) / 2
    assert any("--split" in note for note in imported.notes) == guessed


def test_the_other_reading_can_be_asked_for(take):
    assert sizes(take(plain("easy", "hard"), split=True, name="w1")) == {"w1-easy": (0, 2), "w1-hard": (0, 2)}
    assert sizes(take({}, split=False)) == {"lab": (0, 4)}


def test_a_folder_of_packages(take):
    files = {f"{name}/{path}": text for name in "ab" for path, text in LEGACY.items()}
    assert sizes(take(files)) == {"a": (1, 2), "b": (1, 2)}


@pytest.mark.parametrize(
    ("files", "options", "cause"),
    [
        (plain("a", "b") | {"b/3.in": ""}, {}, "b/3.in: has no answer"),
        (plain("a", "sum"), {}, "exists already"),
        (plain("a b", "a-b"), {}, "second problem named a-b"),
        (plain("a", "b") | {"checker.py": ""}, {}, "seems to judge"),
        (plain(".", "a"), {"split": True}, "leave out --split"),
        (LEGACY, {"compare": "exact"}, "without --compare"),
    ],
)
def test_one_fault_keeps_every_problem_out(take, rig, files, options, cause):
    before = snapshot(rig.root)
    with pytest.raises(InputError, match=cause):
        take(files, **options)
    assert snapshot(rig.root) == before


DEFAULTS = """
    defaults: {compare: float, tolerance: 0.5, exact_integers: true, allow_prompts: true, limits: {time: 7s}}
"""


@pytest.mark.parametrize(("asked", "mode"), [(None, "float"), ("exact", "exact")])
def test_plain_tests_follow_the_courses_defaults(take, rig, asked, mode):
    write_files(rig.root, {"course.yaml": DEFAULTS})
    problem = take(plain("."), compare=asked).problems[0].problem
    assert (problem.compare, problem.limits.time, problem.allow_prompts) == (mode, 7, True)


def test_a_package_keeps_its_meaning_under_the_courses_defaults(take, rig):
    write_files(rig.root, {"course.yaml": DEFAULTS})
    problem = take(LEGACY | {"problem.yaml": "validator_flags: float_tolerance 1e-6"}).problems[0].problem
    assert (problem.tolerance, problem.exact_integers, problem.allow_prompts) == (1e-6, False, False)
    assert problem.limits.time == 1.5


def test_an_input_without_a_final_line_break_is_named(take):
    notes = take(plain(".") | {"2.in": "2 0"}).problems[0].notes
    (warning,) = (note for note in notes if "line break" in note)
    assert "2.in" in warning
    assert "1.in" not in warning


def test_show_moves_the_smallest_tests_and_keeps_their_worth(course, judge, tmp_path):
    lab = write_files(tmp_path / "lab", plain("t", numbers=(100, 7, 2000)))
    assert "--show 3" in judge("-C", course.root, "import", lab, "--name", "dark", status=0).stdout
    said = judge("-C", course.root, "import", lab, "--show", "1", status=0).stdout
    assert "2 hidden tests and 1 shown test" in said
    assert "--show" not in said
    problem = ProblemSet.at(course.root).problem("lab")
    assert [(group.show, round(group.points, 2)) for group in problem.groups] == [("always", 33.33), ("never", 66.67)]
    assert problem.max_score == 100
    assert [path.read_text() for path in problem.folder.glob("data/shown/*.in")] == ["7 0\n"]


def test_show_in_a_pass_fail_package_still_needs_every_test(take):
    files = LEGACY | plain("data/secret", numbers=(80, 900))
    files = {name.replace(".out", ".ans"): text for name, text in files.items()}
    shown, rest = take(files, show=1).problems[0].problem.groups
    assert (shown.name, shown.show, shown.points) == ("shown", "always", 0)
    assert (rest.show, rest.points, rest.scoring, rest.requires[-1]) == ("never", 100, "all", "shown")
