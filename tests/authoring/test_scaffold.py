"""`judge init`, `judge new` and the schema."""

import json
import shutil
import subprocess
from pathlib import Path

import jsonschema
import pytest
import yaml

from judge.authoring import draft, scaffold
from judge.authoring.schema import SCHEMA_FILE, schema_text
from judge.course.layout import ProblemSet
from judge.model.errors import InputError
from tests.support.engine import snapshot, write_files

ROOT = Path(__file__).parents[2]


def test_a_new_course_has_the_bundled_problems_and_their_schema(judge, tmp_path):
    assert "public" in judge("init", "a/course", status=0).stdout
    made, bundled = ProblemSet.at(tmp_path / "a/course"), ProblemSet.at(ROOT)
    assert made.names() == bundled.names()
    for problem in made.problems():
        assert made.reference(problem.name).read_bytes() == bundled.reference(problem.name).read_bytes()
        assert [s.input for s in made.samples(problem.name)] == [s.input for s in bundled.samples(problem.name)]
        text = (problem.folder / "problem.yaml").read_text()
        schema = problem.folder / text.splitlines()[0].partition("$schema=")[2]
        jsonschema.validate(yaml.safe_load(text), json.loads(schema.read_text()))


def test_nothing_private_is_copied_from_a_checkout(course, tmp_path, monkeypatch):
    private = ("testdata/secret.key", "testdata/sum/hidden/a/1.in", "problems/sum/__pycache__/a.pyc", "problems/sum/.x")
    write_files(course.root, dict.fromkeys(private, "PRIVATE"))
    monkeypatch.setattr(scaffold, "bundled_root", lambda: course.root)
    assert scaffold.start_course(tmp_path / "new", bundled=True).names() == ["sum"]
    assert b"PRIVATE" not in snapshot(tmp_path / "new").values()


@pytest.mark.needs("git")
@pytest.mark.parametrize("own", [{}, {".gitignore": "*.log\n", "course.yaml": "title: Mine\n", "README.md": "Hi"}])
def test_a_new_problem_verifies_and_git_sees_no_secret(judge, tmp_path, own):
    root = write_files(tmp_path / "course", own)
    judge("init", root, "--empty", status=0)
    judge("new", "two-sum", cwd=root / "testdata", status=0)
    assert "warning" not in judge("verify", cwd=root, env={"JUDGE_SECRET": None}, status=0).stdout
    assert {name: (root / name).read_text() for name in own} == own
    assert (root / "testdata/secret.key").exists()
    assert list(root.glob("testdata/two-sum/hidden/*/*.in"))
    subprocess.run(["git", "init", "-q"], cwd=root, check=True)
    seen = subprocess.check_output(["git", "ls-files", "--others", "--exclude-standard"], cwd=root, text=True)
    assert "problems/two-sum/problem.yaml" in seen
    assert "secret.key" not in seen
    assert "hidden" not in seen


def test_init_leaves_a_set_alone(course, judge):
    before = snapshot(course.root)
    assert "already" in judge("init", course.root, status=2).stderr
    assert "is a file" in judge("init", course.root / "reference/sum.py", status=2).stderr
    assert snapshot(course.root) == before


@pytest.mark.parametrize("name", ["sum", "SUM", "old", "left", "", "../up", "a b", ".dot", "-x", "a.b", "x" * 61])
def test_new_refuses_a_name_that_is_taken_or_unusable(course, name):
    write_files(course.root, {"reference/old.c": "", "testdata/left/sample/1.in": ""})
    before = snapshot(course.root.parent)
    with pytest.raises(InputError, match=r"exists already|cannot name"):
        scaffold.start_problem(ProblemSet.at(course.root), name)
    assert snapshot(course.root.parent) == before


def test_a_failure_while_moving_in_leaves_the_set_as_it_was(course, monkeypatch):
    def move(source, target, real=shutil.move):
        if target.parent.name == "problems":
            raise OSError("the disk is full")
        real(source, target)

    monkeypatch.setattr(draft.shutil, "move", move)
    before = snapshot(course.root)
    with pytest.raises(OSError, match="full"):
        scaffold.start_problem(ProblemSet.at(course.root), "next")
    assert snapshot(course.root) == before


def test_the_bundled_set_takes_no_problems(judge, tmp_path):
    write_files(tmp_path / "tests", {"1.in": "", "1.out": ""})
    for args in (("new", "mine"), ("import", "tests")):
        assert "judge init" in judge(*args, status=2).stderr


def test_the_committed_schema_is_current():
    jsonschema.Draft7Validator.check_schema(json.loads(schema_text()))
    assert (ROOT / SCHEMA_FILE).read_text() == schema_text(), "write judge.authoring.schema.schema_text() to it"


def spec(keys="", group="", test="input: x"):
    return f"{keys}\ngroups: [{{name: a, points: 1, {group} tests: [{{{test}}}]}}]"


@pytest.mark.parametrize(
    ("text", "valid"),
    [
        (spec("title: 2048\nlimits: {time: 2, memory: 1.5 GB}", "requires: sample,", "input: 010"), True),
        (spec("title:\nlimits:\ncompare:\nlanguages: {c: {flags: -ansi}, java: }", test="input: NO"), True),
        (spec("compare: float\ntolerance: 1.0e-6\nignore_case: yes\nallowed_languages: [c, cpp]"), True),
        ("title: x", False),
        ("groups: []", False),
        (spec("compare: words"), False),
        (spec("titel: x"), False),
        (spec("limits: {time: soon}"), False),
        (spec("limits: {time: 0}"), False),
        (spec("limits: {disk: 1s}"), False),
        (spec("languages: {c: {flag: x}}"), False),
        (spec("ignore_case: perhaps"), False),
        (spec(group="scoring: some,"), False),
        (spec().replace("1", "-1"), False),
        (spec(test=""), False),
        (spec(test="input: x, files: statement.md"), False),
        (spec(test="generate: generators/pairs.py, count: 0"), False),
    ],
)
def test_the_schema_agrees_with_the_reader(course, text, valid):
    assert jsonschema.Draft7Validator(json.loads(schema_text())).is_valid(yaml.safe_load(text)) == valid
    course.spec(text)
    if valid:
        ProblemSet.at(course.root).problem("sum")
    else:
        with pytest.raises(InputError):
            ProblemSet.at(course.root).problem("sum")
