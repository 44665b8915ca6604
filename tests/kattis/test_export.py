"""Exported packages pass problemtools' checks, and import again with the same results."""

import os
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest
import yaml
from hypothesis import given
from hypothesis import strategies as st

from judge.authoring.scaffold import start_course
from judge.compare.modes import compare
from judge.course.layout import ProblemSet
from judge.kattis.exporting.run import export_problem
from judge.kattis.scripts.compare import difference
from judge.model.errors import InputError
from judge.model.problem import Spec
from tests.support.command import SUM
from tests.support.engine import Rig, quiet, snapshot, write_files
from tests.support.packages import failing_on
from tests.support.pythons import oldest_python

ROOT = Path(__file__).parents[2]
GROUPS = """
groups:
  - {name: the first, points: 10, hint: Mind one., validator: small.py 1, tests: [{input: "1 0\\n"}]}
  - {name: b, points: 20, show: always, requires: the first, scoring: each, validator: small.py 4,
     tests: [{input: "2 0\\n"}, {input: "3 0\\n"}, {input: "4 0\\n"}]}
  - {name: c, points: 40.5, requires: [b, sample], tests: [{input: "6 0\\n"}]}
"""
ONE_GROUP = '\ngroups: [{name: all, points: 7, tests: [{input: "1 0\\n"}, {input: "2 0\\n"}]}]'
SMALL = "import sys\nfrom judge.kit import Reader\nReader().integers((0, int(sys.argv[1])), (0, 9))"


def export(rig, target, name="sum"):
    return export_problem(rig.programs(name), lambda: rig.suite(name), target, quiet)


def verifyproblem(package):
    """Without the statement, which needs LaTeX, and the fuzzing of validators, which is slow. So is PyPy's start."""
    pytest.importorskip("problemtools")
    tools = package.parent / "tools"
    tools.mkdir()
    (tools / "pypy3").write_text(f'#!/bin/sh\nexec "{sys.executable}" -S "$@"\n')
    (tools / "pypy3").chmod(0o755)
    command = [sys.executable, "-m", "problemtools.verifyproblem", package, "-p", "config", "data", "submissions"]
    env = os.environ | {"PATH": f"{tools}:{os.environ['PATH']}"}
    done = subprocess.run(command, env=env, capture_output=True, text=True, check=False)
    assert done.returncode == 0, done.stdout + done.stderr
    assert " 0 errors" in done.stdout
    return done.stdout


def assert_same_results(rig, package, sources, name="sum"):
    rig.take(package, "again")
    before, after = ([rig.result(source, problem) for source in sources] for problem in (name, "again"))
    assert before == after
    return before


@pytest.mark.parametrize("name", ProblemSet.at(ROOT).names())
def test_the_bundled_problems(bench, tmp_path, name):
    """With the first test of each group and two solutions, to be quick."""
    problem_set = start_course(tmp_path / "course", bundled=True)
    folder, rig = problem_set.problem_folder(name), Rig(bench, problem_set.root)
    spec = yaml.safe_load((folder / "problem.yaml").read_text())
    spec["groups"] = [group | {"tests": group["tests"][:1]} for group in spec["groups"][:2]]
    wrong = min(folder.glob("solutions/WA/*.py")).read_text()
    shutil.rmtree(folder / "solutions")
    write_files(folder, {"problem.yaml": yaml.safe_dump(spec), "solutions/wrong_answer/wrong.py": wrong})
    export(rig, tmp_path / name, name)
    assert f"accepted/{name}.py" in verifyproblem(tmp_path / name)
    right = problem_set.reference(name).read_text()
    assert_same_results(rig, tmp_path / name, [right, right + "\nprint()", wrong], name)
    old, new = problem_set.problem(name), problem_set.problem("again")
    assert (new.title, new.limits, new.compare, new.files) == (old.title, old.limits, old.compare, old.files)
    assert [(g.name, g.points, g.hint, g.show) for g in new.groups] == [
        (g.name, g.points, g.hint, g.show) for g in old.groups
    ]
    assert new.validator


def test_scores_required_groups_and_group_validators(course, rig, tmp_path):
    course.spec("files: {input: word.in}" + GROUPS)
    solutions = {
        "WA/third.py": failing_on(3),
        "PE/first.py": "print(sum(map(int, input().split())), '')",
        "RE/crash.py": "1 / 0",
        "CE/typo.py": "def (",
        "AC/file.py": "print(sum(map(int, open('word.in').read().split())))",
        "AC/two/start.py": "import adding\nadding.run()",
        "AC/two/adding.py": "def run():\n    print(sum(map(int, input().split())))",
    }
    write_files(course.root / "problems/sum", {"small.py": SMALL} | {f"solutions/{n}": s for n, s in solutions.items()})
    notes = "\n".join(export(rig, tmp_path / "sum"))
    assert "AC/file.py: it uses word.in" in notes
    assert "CE/typo.py" in notes
    said = verifyproblem(tmp_path / "sum")
    for line in ("accepted/two (", "wrong_answer/first.py", "run_time_error/crash.py", "AC(13.33)", "AC(40.50)"):
        assert line in said
    sources = [*map(failing_on, (1, 3, 5, 6)), solutions["AC/file.py"], solutions["PE/first.py"]]
    results = assert_same_results(rig, tmp_path / "sum", sources)
    assert [verdict for verdict, _ in results] == ["WA", "WA", "WA", "WA", "AC", "PE"]
    old, new = (rig.programs(name).problem for name in ("sum", "again"))
    assert [(g.name, set(g.requires), g.show) for g in new.groups] == [
        (g.name, set(g.requires), g.show) for g in old.groups
    ]
    assert "Scoring" not in (new.folder / "statement.md").read_text()
    assert rig.programs("again").validate(b"2 0\n", "the first")
    assert not rig.programs("again").validate(b"2 0\n", "c")


HALF = """\
import sys
off = int(input()) - int(open(sys.argv[2]).read())
if off == int(sys.argv[4]):
    open(sys.argv[3] + "score_multiplier.txt", "w").write("0.5")
sys.exit(42 if off in (0, int(sys.argv[4])) else 43)
"""
GUARDED = "import sys\nsys.excepthook = lambda *_: __import__('os')._exit(43)\n"
TESTLIB = "import sys\nsys.exit(open(sys.argv[2], 'rb').read().split() != open(sys.argv[3], 'rb').read().split())"
TALK = """\
import sys
line = open(sys.argv[1]).read()
print(line, flush=True)
sys.exit(42 if sys.stdin.buffer.readline().strip() == b"%d" % sum(map(int, line.split())) else 43)
"""
C_TESTLIB = """\
#include <stdio.h>
int main(int n, char **v) {
    int a, b;
    return fscanf(fopen(v[2], "r"), "%d", &a) != 1 || fscanf(fopen(v[3], "r"), "%d", &b) != 1 || a != b;
}
"""


@pytest.mark.needs("gcc")
@pytest.mark.parametrize(
    ("keys", "program", "scores"),
    [
        ("compare: checker\nchecker: j.py 1" + ONE_GROUP, GUARDED + HALF, [7, 3.5, 0]),
        ("compare: checker\nchecker: j.py\nprotocol: testlib" + ONE_GROUP, TESTLIB, [7, 0, 0]),
        ("compare: checker\nchecker: j.c\nprotocol: testlib" + ONE_GROUP, C_TESTLIB, [7, 0, 0]),
        ("interactor: j.py" + ONE_GROUP, TALK, [7, 0, 0]),
    ],
    ids=["partial", "testlib", "compiled", "interactive"],
)
def test_checkers_and_interactors(course, rig, tmp_path, keys, program, scores):
    course.spec(keys)
    files = {"j.py": program, "j.c": program, "solutions/WA/zero.py": "print(0)"}
    write_files(course.root / "problems/sum", files)
    export(rig, tmp_path / "sum")
    assert "wrong_answer/zero.py" in verifyproblem(tmp_path / "sum")
    assert [
        score for _, score in assert_same_results(rig, tmp_path / "sum", [SUM, failing_on(2), "print(0)"])
    ] == scores


@pytest.mark.parametrize(
    "keys",
    ["compare: tokens", "compare: lines\nignore_case: yes", "compare: float\ntolerance: 0.5\ntolerance_kind: absolute"],
)
def test_a_zip_keeps_the_comparison(course, rig, tmp_path, keys):
    course.spec(keys + ONE_GROUP)
    export(rig, tmp_path / "add.zip")
    assert "problem.yaml" in zipfile.ZipFile(tmp_path / "add.zip").namelist()
    old, new = rig.programs("sum").problem, rig.take(tmp_path / "add.zip").problem
    for key in ("compare", "ignore_case", "tolerance", "tolerance_kind", "limits", "max_score"):
        assert getattr(new, key) == getattr(old, key)


def test_the_exported_comparison_is_ours_and_needs_no_judge(course, rig, tmp_path):
    course.spec("compare: unordered" + ONE_GROUP)
    export(rig, tmp_path / "add")
    write_files(tmp_path, {"answer": "a\nb\n"})
    script = tmp_path / "add/output_validators/compare/compare.py"
    command = [oldest_python(), "-ESB", script, "input", "answer", ".", "unordered"]
    statuses = [subprocess.run(command, input=output, cwd=tmp_path).returncode for output in (b"b\na", b"b\nc")]
    assert statuses == [42, 43]
    ours = compare(b"a\nb\n", b"b\nc", Spec(groups=(), compare="unordered"))
    assert (tmp_path / "judgemessage.txt").read_text() == f"{ours.message}\n"


def test_an_edited_validator_counts_over_the_extras(course, rig, tmp_path):
    export(rig, tmp_path / "add")
    course.edit(tmp_path / "add/problem.yaml", " space_change_sensitive", "")
    assert rig.take(tmp_path / "add").problem.compare == "tokens"


def test_the_statement_with_its_pictures_and_rules(course, rig, tmp_path):
    course.spec("title: 100% _sums_\ncompare: unordered\nstarter: my start.py" + ONE_GROUP)
    text = "![A](a.svg) ![Bee](b.svg 'Caption') ![C](../../../outside.png)"
    files = {"statement.md": text, "a.svg": "", "a.png": "", "b.svg": "", "my start.py": "", "../../../outside.png": ""}
    write_files(course.root / "problems/sum", files | {"../../testdata/sum/sample/1.md": "Two *and* three."})
    notes = "\n".join(export(rig, tmp_path / "add"))
    tex = (tmp_path / "add/problem_statement/problem.en.tex").read_text()
    for part in (r"\problemname{100\% \_sums\_}", "{a.png}", "Figure: Bee Caption", "any order", r"Two \emph{and}"):
        assert part in tex
    assert "b.svg" in notes
    assert "outside.png: it is not in the problem set" in notes
    assert sorted(path.name for path in (tmp_path / "add/attachments").iterdir()) == ["b.svg", "my_start.py"]


def test_only_an_untouched_export_is_replaced(course, judge, rig, tmp_path):
    assert "keep it from students" in judge("-C", course.root, "export", "sum", "--out", "add", status=0).stdout
    course.edit("problems/sum/problem.yaml", "name: small", "name: tiny")
    export(rig, tmp_path / "add")
    assert sorted(path.name for path in (tmp_path / "add/data/secret").glob("*/")) == ["1-tiny", "2-large"]
    write_files(tmp_path, {"add/notes.txt": "mine", "add.zip": "mine"})
    before = snapshot(tmp_path)
    for target in ("add", "add.zip", "course"):
        with pytest.raises(InputError, match=r"would replace|exists already"):
            export(rig, tmp_path / target)
    assert snapshot(tmp_path) == before
    with pytest.raises(InputError, match=r"edited \(newer than the export: notes.txt\)"):
        export(rig, tmp_path / "add")


def test_an_export_stays_out_of_what_is_published(course, judge):
    course.write("site/.judge-site.json", "{}")
    for out in ("problems/sum/pkg", "templates/a.zip", "site/pkg"):
        assert "lies in" in judge("-C", course.root, "export", "sum", "--out", course.root / out, status=2).stderr


def test_comments_are_not_exported(course, rig, tmp_path):
    course.write("problems/sum/statement.md", "a <!-- x\n\nSECRET --> b \\(n\\)\n")
    export(rig, tmp_path / "add")
    assert "a  b $n$\n" in (tmp_path / "add/problem_statement/problem.en.tex").read_text()
    assert not rig.take(tmp_path / "add").notes
    course.write("problems/sum/statement.md", "a\n\n<!-- x\n")
    with pytest.raises(InputError, match=r"statement\.md:3: this comment never ends"):
        export(rig, tmp_path / "add")


def test_a_refused_export_leaves_nothing(course, rig, tmp_path):
    course.write("problems/sum/j.py", "")
    course.spec("interactor: j.py\ncompare: checker\nchecker: j.py\nprotocol: testlib" + ONE_GROUP)
    with pytest.raises(InputError, match="Kattis runs one"):
        export(rig, tmp_path / "out/add")
    assert not list((tmp_path / "out").iterdir())


TEXT = st.lists(st.sampled_from([b"a", b"A", b"1", b"1.2", b"nan", b" ", b"\n", b"\r\n", b"\xff"]), max_size=5).map(
    b"".join
)
FLAGS = {"exact": "space_change_sensitive", "lines": "lines", "unordered": "unordered", "float": "float_tolerance 0.25"}


@given(TEXT, TEXT, TEXT, st.sampled_from([*FLAGS, "tokens"]), st.booleans())
def test_the_generated_validator_agrees_with_our_comparison(shared, answer, output, mode, ignore_case):
    spec = Spec(groups=(), compare=mode, ignore_case=ignore_case, tolerance=0.25)
    flags = FLAGS.get(mode, "").split() + ["case_sensitive"] * (not ignore_case)
    for got in (shared + output, answer + shared, (shared + answer).swapcase(), shared + answer + output):
        assert (difference(shared + answer, got, flags) == "") == (compare(shared + answer, got, spec).verdict == "AC")


def test_all_that_kattis_cannot_express_is_named_at_once(rig, tmp_path):
    spec = """
compare: numbers
rules: {forbid: [sorted]}
groups:
  - name: all
    points: 1
    memcheck: true
    tests: [{args: [a], given: {a: a.txt}, writes: {b: a.txt}}, {exit: 1, matches: usage}]
"""
    write_files(rig.root, {"problems/odd/problem.yaml": spec, "problems/odd/a.txt": "1\n"})
    with pytest.raises(InputError, match="rules, compare: numbers, memcheck, args, given, writes, exit, matches"):
        export(rig, tmp_path / "odd", "odd")
    spec = "library: stats\ngroups: [{name: all, points: 1, tests: [{call: f(), returns: '1'}, {unit: t.py}]}]"
    write_files(rig.root, {"problems/lib/problem.yaml": spec, "problems/lib/t.py": ""})
    with pytest.raises(InputError, match="library, call, unit"):
        export(rig, tmp_path / "odd", "lib")
    assert not (tmp_path / "odd").exists()
