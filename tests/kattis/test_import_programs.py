"""What a package says about its output validator and its example submissions."""

import os
from contextlib import suppress

import pytest

from judge.course.layout import ProblemSet
from judge.kattis.exporting.run import export_problem
from judge.kattis.importing.run import Importer, ImportOptions
from tests.support.command import SUM
from tests.support.engine import quiet, write_files
from tests.support.packages import BASE, CHECK, LEGACY, NEW, cases, failing_on

C_OPENS = '#include <stdio.h>\nint main(int n, char **v) { return fopen(v[4], "r") ? 42 : 1; }'


@pytest.fixture
def take(rig, tmp_path):
    return lambda files: rig.take(write_files(tmp_path / "pack", files))


@pytest.mark.parametrize(("spec", "score"), [("validation: custom", "1"), (NEW, "none")])
def test_a_pass_fail_problem_ignores_score_files(take, rig, tmp_path, spec, score):
    check = f"import sys\nassert sys.argv[4:] in ([], ['x'])\nopen(sys.argv[3] + 'score.txt', 'w').write('{score}')\n"
    files = {"problem.yaml": spec, "output_validators/v.py": check + CHECK}
    take(LEGACY | files | {"data/secret/testdata.yaml": "output_validator_flags: x"})
    export_problem(rig.programs("pack"), lambda: rig.suite("pack"), tmp_path / "again", quiet)
    assert "scor" not in (tmp_path / "again/problem.yaml").read_text()
    rig.take(tmp_path / "again")
    for name in ("pack", "again"):
        assert [rig.result(failing_on(n), name) for n in (0, 2)] == [("AC", 100), ("WA", 0)]


@pytest.mark.parametrize(
    "validator",
    [
        {"output_validator/v.py": "import sys\nassert open(sys.argv[4]).read().strip() == '7'\n" + CHECK},
        {"output_validator/run": '#!/bin/sh\nread n < "$4"; [ $n = 7 ] && exit 42; exit 1'},
        pytest.param(
            {"output_validator/v.c": C_OPENS},
            marks=pytest.mark.needs("gcc"),
        ),
    ],
)
def test_the_output_validator_finds_the_included_files(take, rig, validator):
    files = {
        "problem.yaml": NEW,
        "include/default/lists/key.txt": "7\n",
        "data/test_group.yaml": "output_validator_args: [lists/key.txt]",
    }
    take(LEGACY | files | validator)
    assert rig.result(SUM, "pack") == ("AC", 100)


@pytest.mark.parametrize("entrypoint", ["solve.py", "solve"])
def test_a_submission_starts_from_its_entry_point(take, entrypoint):
    files = {
        "problem.yaml": NEW,
        ".timelimit": None,
        "submissions/accepted/sum.py": None,
        "submissions/accepted/two/main.py": "import solve\nprint('and more')",
        "submissions/accepted/two/solve.py": "import part",
        "submissions/accepted/two/part.py": SUM,
        "submissions/accepted/lost/main.py": SUM,
        "submissions/submissions.yaml": f"accepted/*: {{entrypoint: {entrypoint}}}",
    }
    notes = "\n".join(take(LEGACY | files).notes)
    assert "of solutions/accepted/two, rounded up" in notes
    assert f"left out submissions/accepted/lost: its entry point {entrypoint} is not" in notes


def test_scores_file_the_submissions_and_are_checked(take):
    rules = """
        other/half.py: {score: [20, 40], secret/a: {score: 30}}
        other/full: {score: 100, language: python3}
        other/none.py: {score: 0}
        other/wrong.py: {score: 30}
        other/group.py: {secret/*: {score: 70}, secret/a: {required: [WA]}}
    """
    files = {
        "problem.yaml": NEW + "type: scoring",
        "data/secret/a/test_group.yaml": "max_score: 30",
        "data/secret/b/test_group.yaml": "max_score: 70",
        "submissions/submissions.yaml": rules,
        "submissions/other/half.py": failing_on(2),
        "submissions/other/full": SUM,
        "submissions/other/none.py": failing_on(1, 2),
        "submissions/other/wrong.py": failing_on(1),
        "submissions/other/group.py": failing_on(1),
    }
    imported = take(BASE | cases("secret/a", 1) | cases("secret/b", 2) | files)
    for path in ("partially_accepted/half.py", "accepted/full.py", "rejected/none.py"):
        assert (imported.problem.folder / "solutions" / path).exists()
    assert [note.partition(";")[0] for note in imported.notes if note.startswith("warning")] == [
        "warning: solutions/rejected/group.py scores 0 on secret/a, where submissions.yaml expects 70",
        "warning: solutions/partially_accepted/wrong.py scores 70 on secret, where submissions.yaml expects 30",
    ]


def test_timing_shows_progress_from_the_start_and_test_by_test(rig, tmp_path):
    steps = []
    importer = Importer(ProblemSet.at(rig.root), rig.bench.catalog, lambda: rig.bench, lambda *step: steps.append(step))
    importer.run(write_files(tmp_path / "pack", LEGACY | {".timelimit": None}), ImportOptions())
    assert list(dict.fromkeys(steps[-5:])) == [(0, 3), (1, 3), (2, 3), (3, 3)]


def test_a_terminal_shows_a_progress_bar(course, judge, tmp_path):
    source = write_files(tmp_path / "pack", LEGACY | {".timelimit": None})
    ours, theirs = os.openpty()
    shown = b""
    with judge.start("-C", course.root, "import", source, stderr=theirs, env={"TERM": "xterm"}) as process:
        os.close(theirs)
        with os.fdopen(ours, "rb", buffering=0) as terminal, suppress(OSError):  # which is how a terminal ends
            while piece := terminal.read(4096):
                shown += piece
    assert process.returncode == 0
    assert b"Trying the package's programs" in shown
    assert b"3/3" in shown


def test_an_export_carries_exact_integers(rig, tmp_path):
    spec = """
        compare: float
        tolerance: 0.1
        exact_integers: true
        groups: [{name: all, points: 1, tests: [{input: "", answer: "100 100.0"}]}]
    """
    write_files(rig.root, {"problems/near/problem.yaml": spec})
    export_problem(rig.programs("near"), lambda: rig.suite("near"), tmp_path / "pack", quiet)
    problem = rig.take(tmp_path / "pack", "same").problem
    assert (problem.compare, problem.tolerance, problem.exact_integers) == ("float", 0.1, True)
    (tmp_path / "pack/course-judge.yaml").unlink()
    rig.take(tmp_path / "pack")
    assert [rig.run(f"print({output})", "pack").verdict for output in ("1e2, 101", "101, 100")] == ["AC", "WA"]
