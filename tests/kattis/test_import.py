"""What a Kattis package becomes."""

import math
import re

import pytest

from judge.kattis.importing import runner
from judge.model.units import MIB
from tests.support.command import SUM
from tests.support.engine import write_files
from tests.support.packages import BASE, CHECK, LEGACY, NEW, cases, failing_on


@pytest.fixture
def take(rig, tmp_path):
    return lambda files: rig.take(write_files(tmp_path / "pack", files))


def solutions(imported):
    folder = imported.problem.folder / "solutions"
    return sorted(str(path.relative_to(folder)) for path in folder.glob("*/*"))


def test_a_package_imports_verifies_and_publishes(course, judge, tmp_path):
    files = LEGACY | {
        "problem.yaml": "author: A course team\nlicense: cc by\nlimits: {memory: 300, output: 2}\nkeywords: easy\n",
        "problem_statement/problem.en.tex": "\\problemname{Sum \\& more}\n\\illustration{0.3}{a}{Two $x^2$}",
        "problem_statement/problem.sv.tex": "Summa",
        "problem_statement/a.svg": '<svg xmlns="http://www.w3.org/2000/svg" width="9" height="9"/>',
        "attachments/tools/try.py": "print(1)",
        "input_validators/valid.py": "raise SystemExit(42 if len(input().split()) == 2 else 43)",
        "input_validators/valid.ctd": "INT(0, 9)",
        "data/invalid_input/short.in": "1\n",
        "data/invalid_input/big.in": "10 0\n",
        "submissions/wrong_answer/two.py": failing_on(2),
        "submissions/run_time_error/crash/main.py": "import part",
        "submissions/run_time_error/crash/part.py": "1 / 0",
        "generators/make.sh": "",
    }
    said = judge("-C", course.root, "import", write_files(tmp_path / "add", files), status=0).stdout
    assert "add: 1 sample, 2 hidden tests in 1 group, 100 points; 1.5 s, 300 MiB" in said
    for name in ("keywords", "problem.sv.tex", "valid.ctd", "big.in", "generators/"):
        assert name in said
    assert "3 example solutions" in judge("-C", course.root, "verify", "add", status=0).stdout
    assert [path.name for path in (course.root / "problems/add/invalid").iterdir()] == ["short.in"]
    judge("-C", course.root, "publish", "--out", tmp_path / "site", status=0)
    page = next((tmp_path / "site").rglob("add*.html")).read_text()
    for text in ("Sum &amp; more", "a.svg", "<math", "try.py", "Author: A course team. Licence: CC BY."):
        assert text in page


def test_a_pass_fail_problem_needs_its_samples_too(take, rig):
    take(LEGACY)
    assert [rig.result(failing_on(n), "pack") for n in (0, 2, 9)] == [("AC", 100), ("WA", 0), ("WA", 0)]


def test_tests_keep_the_packages_order(take, rig):
    take(BASE | cases("secret", 2, 10) | cases("secret/1", 3))
    assert [rig.bench.cache.blob(test.answer) for test in rig.suite("pack").tests] == [b"9\n", b"3\n", b"10\n", b"2\n"]


@pytest.mark.parametrize(
    ("flags", "accepted", "rejected"),
    [
        ("", "yES\\n\\n  100.0", "Yes 100"),
        ("case_sensitive", " Yes 100.0", "YES 100.0"),
        ("space_change_sensitive", "YES 100.0", "Yes  100.0"),
        ("float_tolerance 1e-2", "yes 100.9", "Yes 101.1"),
        ("float_absolute_tolerance 0.5", "Yes 1.004e2", "Yes 101"),
        ("float_relative_tolerance 0.5 case_sensitive", "Yes 149", "yes 100"),
        ("float_relative_tolerance 0.001 float_absolute_tolerance 2", "Yes 101.9", "Yes nan"),
    ],
)
def test_the_default_validators_flags(take, rig, flags, accepted, rejected):
    tests = {"data/secret/1.in": "", "data/secret/1.ans": "Yes 100.0\n"}
    take({"problem.yaml": f"validator_flags: {flags}\n", ".timelimit": "2"} | tests)
    assert [rig.run(f"print('{output}')", "pack").verdict for output in (accepted, rejected)] == ["AC", "WA"]


@pytest.mark.parametrize(
    "settings",
    [
        {"data/secret/b/testdata.yaml": "output_validator_flags: float_tolerance 0.3"},
        {"problem.yaml": NEW, "data/secret/b/2.yaml": "output_validator_args: [float_tolerance, '0.3']"},
    ],
)
def test_flags_may_differ_between_tests(take, rig, settings):
    take(BASE | cases("secret/a", 1) | cases("secret/b", 2) | cases("secret/c", 3) | settings)
    results = [rig.result(f"n = int(input()[0]); print(n + 0.2 if n == {n} else n)", "pack") for n in (1, 2, 3, 9)]
    assert results == [("WA", 0), ("AC", 100), ("WA", 0), ("WA", 0)]


def test_legacy_groups_with_their_validators(take, rig):
    imported = take(
        BASE
        | cases("secret/easy", 1, 2)
        | cases("secret/hard", 3, 4)
        | {
            "problem.yaml": "type: scoring",
            "data/testdata.yaml": "on_reject: continue\ngrader_flags: ignore_sample",
            "data/secret/easy/testdata.yaml": "on_reject: break\ngrader_flags: min\naccept_score: 30\n"
            "input_validator_flags: 2",
            "data/secret/hard/testdata.yaml": "accept_score: 35",
            "input_validators/most.py": "import sys\nsys.exit(42 + (int(input()[0]) > int([*sys.argv, 9][1])))",
        }
    )
    assert [group.validator for group in imported.problem.groups] == [
        ("validators/most.py 2",),
        ("validators/most.py",),
    ]
    assert [rig.run(failing_on(n), "pack").score for n in (9, 1, 4)] == [100, 70, 65]


def test_groups_of_2025_09(take, rig):
    settings = {
        "problem.yaml": NEW + "type: [scoring]",
        "data/secret/a/test_group.yaml": "max_score: 20",
        "data/secret/b/test_group.yaml": "max_score: 30\nscore_aggregation: sum\nrequire_pass: secret/a",
        "data/secret/c/test_group.yaml": "max_score: 50\nscore_aggregation: min\nrequire_pass: [sample]",
    }
    take(BASE | cases("secret/a", 1) | cases("secret/b", 2, 3) | cases("secret/c/deep", 4, 5) | settings)
    assert [rig.run(failing_on(n), "pack").score for n in (0, 1, 2, 5, 9)] == [100, 50, 85, 50, 50]


def test_a_validator_that_gives_scores(take, rig):
    check = "import sys\nopen(sys.argv[3] + 'score.txt', 'w').write(str(int(input()) * int(sys.argv[4])))\nsys.exit(42)"
    settings = {
        "problem.yaml": "type: scoring\nvalidation: custom score",
        "output_validators/check/check.py": check,
        "data/testdata.yaml": "on_reject: continue\noutput_validator_flags: 1",
        "data/secret/a/testdata.yaml": "range: 0 10\ngrader_flags: min",
        "data/secret/b/testdata.yaml": "range: 0 90\noutput_validator_flags: 10",
    }
    assert take(BASE | cases("secret/a", 1, 2) | cases("secret/b", 3, 4) | settings).problem.max_score == 100
    assert rig.result(SUM, "pack") == ("AC", 1 + 30 + 40)


C_CHECK = '#include <stdio.h>\nint main(void) { int n; return scanf("%d", &n) == 1 && n > 0 ? YES : 43; }\n'


@pytest.mark.needs("gcc")
@pytest.mark.parametrize(
    ("files", "slow"),
    [
        ({"output_validators/v.py": CHECK, "output_validators/notes.template": ""}, False),
        ({"output_validator/__main__.py": "import part", "output_validator/part.py": CHECK}, False),
        ({"output_validator/v/v.c": '#include "v.h"\n' + C_CHECK, "output_validator/v/v.h": "#define YES 42"}, False),
        (
            {"output_validators/v/v.c": C_CHECK, "output_validators/v/build": "#!/bin/sh\ngcc -DYES=42 -o run v.c"},
            False,
        ),
        ({"output_validators/v/run": "#!/bin/sh\nread n; [ $n -gt 0 ] && exit 42; exit 43"}, False),
        (
            {
                "output_validators/v/v.c": C_CHECK,
                "output_validators/v/build": "#!/bin/sh\necho building\ncc -DYES=0 -o v v.c",
                "output_validators/v/run": '#!/bin/sh\n"$(dirname "$0")/v" && exit 42\nexit 43',
            },
            True,
        ),
    ],
)
def test_the_shapes_of_an_output_validator(take, rig, files, slow):
    imported = take(BASE | cases("secret", 1) | {"problem.yaml": "validation: custom"} | files)
    assert any("slow" in note for note in imported.notes) == slow
    assert [rig.run(source, "pack").verdict for source in (SUM, "print(0)")] == ["AC", "WA"]


def test_an_interactive_problem(take, rig, course):
    talk = "import sys\nprint(open(sys.argv[1]).read(), flush=True)\nsys.exit(42 if input() == '5' else 43)"
    files = {"problem.yaml": NEW + "type: interactive", "output_validator/talk.py": talk, "data/secret/1.in": "2 3"}
    take(files | {"data/sample/1.interaction": "<1 1\n>2\n", "submissions/accepted/a.py": SUM})
    assert [rig.run(source, "pack").verdict for source in (SUM, "print(0)")] == ["AC", "WA"]
    assert (course.root / "testdata/pack/sample/1.interaction").read_text() == "<1 1\n>2\n"


def test_constants_included_files_and_languages(take, rig):
    files = {
        "problem.yaml": NEW + "languages: [python3, cobol]\nconstants: {zero: 0, k: {value: 1000, tex: '10^3'}}",
        "statement/problem.en.md": "At most ${{k.tex}}$, or {{k}}; {{other}}.\n\n{{nextsample}}",
        "include/python3/given.py": "ZERO = {{zero}}",
    }
    problem = take(LEGACY | files).problem
    assert (problem.folder / "statement.md").read_text() == "At most $10^3$, or 1000; {{other}}.\n"
    assert problem.allowed_languages == ("python", "pypy")
    assert rig.result("import given\nprint(int(input()[0]) + given.ZERO)", "pack") == ("AC", 100)


def test_an_answer_that_the_package_does_not_show_is_not_published(take, rig, course):
    files = {"problem.yaml": NEW, "data/sample/9.ans": "9 PRIVATE\n", "data/sample/9.out": "nine\n"}
    check = "import sys\nsys.exit(42 if input() == open(sys.argv[2]).read().split()[0] else 43)"
    problem = take(LEGACY | files | {"output_validator/v.py": check}).problem
    assert not list(course.root.glob("testdata/pack/sample/*"))
    statement = (problem.folder / "statement.md").read_text()
    assert "nine" in statement
    assert "PRIVATE" not in statement
    assert [rig.result(failing_on(n), "pack") for n in (0, 9)] == [("AC", 100), ("WA", 0)]


def test_submissions_are_filed_by_what_is_expected_of_them(take):
    rules = "slow: {permitted: [AC, TLE], required: [TLE]}\n'other/{x,y}.py': {permitted: [AC]}\n"
    left_out = {
        "accepted/old.py": "print 5",
        "accepted/older.py": "#!/usr/bin/python2\nprint(5)",
        "accepted/oldest.py": "print(raw_input())",
        "accepted/a.hs": "",
        "mixed/either.py": "# @EXPECTED_RESULTS@: CORRECT, TIMELIMIT",
        "other/z.py": "",
    }
    kept = {
        "mixed/wrong.py": "# @EXPECTED_RESULTS@: WRONG-ANSWER",
        "mixed/bad.py": "# @EXPECTED_RESULTS@: RUN-ERROR,WRONG_ANSWER",
        "slow/s.py": "",
        "other/y.py": SUM,
        "partially_accepted/p.py": "",
        "submissions.yaml": rules,
    }
    imported = take(LEGACY | {f"submissions/{name}": text for name, text in (left_out | kept).items()})
    assert solutions(imported) == [
        *("accepted/sum.py", "accepted/y.py", "partially_accepted/p.py"),
        *("rejected/bad.py", "time_limit_exceeded/s.py", "wrong_answer/wrong.py"),
    ]
    assert {f"left out submissions/{name}" for name in left_out} == {note.partition(":")[0] for note in imported.notes}


def test_input_validators_that_do_not_work_here_are_left_out(take):
    validators = {"good.py": "raise SystemExit(42)", "strict.py": "raise SystemExit(43)", "broken.py": "def ("}
    imported = take(LEGACY | {f"input_format_validators/{name}": text for name, text in validators.items()})
    assert imported.problem.validator == ("validators/good.py",)
    assert [note.partition(":")[0].rpartition("/")[2] for note in imported.notes] == ["broken.py", "strict.py"]


@pytest.mark.parametrize(
    ("files", "seconds"),
    [
        ({"problem.yaml": NEW + "limits: {time_limit: 2.5}"}, 2.5),
        ({".timelimit": None, "domjudge-problem.ini": "probid='A'\r\ntimelimit = '3'\r\n"}, 3),
        ({".timelimit": None, "submissions/accepted/sum.py": None}, 2),
    ],
)
def test_stated_limits(take, files, seconds):
    limits = take(LEGACY | files).problem.limits
    assert (limits.time, limits.memory, limits.output) == (seconds, 2048 * MIB, 8 * MIB)


def burning(seconds):
    return f"import time\nwhile time.process_time() < {seconds}: pass\n"


@pytest.mark.parametrize(
    ("spec", "rules", "slowest", "multiplier", "step"),
    [
        ("", None, "accepted/sum.py", 5, 1),
        ("limits: {time_multiplier: 30}", None, "accepted/sum.py", 30, 1),
        (NEW + "limits: {time_resolution: 0.25}", None, "wrong_answer/w.py", 2, 0.25),
        (NEW, "wrong_answer: {use_for_time_limit: false}", "accepted/sum.py", 2, 1),
    ],
)
def test_the_time_limit_is_inferred_as_each_version_prescribes(take, spec, rules, slowest, multiplier, step):
    files = {
        "problem.yaml": spec,
        "submissions/accepted/sum.py": burning(0.1) + SUM,
        "submissions/wrong_answer/w.py": burning(0.4),
        "submissions/time_limit_exceeded/t.py": burning(99),
        "submissions/submissions.yaml": rules,
    }
    imported = take(cases("secret", 1) | files)
    found = re.search(rf"is {multiplier} times the ([\d.]+) s of solutions/{slowest}", "\n".join(imported.notes))
    assert float(found[1]) >= 0.09
    near = (math.ceil((float(found[1]) + error) * multiplier / step) * step for error in (-0.001, 0.001))
    assert imported.problem.limits.time in near


@pytest.mark.needs("pypy3")
def test_a_stated_limit_that_relies_on_pypy(take):
    source = "import sys\nwhile sys.implementation.name != 'pypy': pass\n" + SUM
    allowed = take(LEGACY | {".timelimit": "0.5", "submissions/accepted/sum.py": source}).problem.allowed_languages
    assert {"pypy", "cpp"} <= set(allowed)
    assert "python" not in allowed


def test_an_accepted_example_that_fails_here_has_no_say_in_the_limit(take, monkeypatch):
    monkeypatch.setattr(runner, "MAX_RUN_SECONDS", 0.5)
    imported = take(LEGACY | {".timelimit": None, "submissions/accepted/slow.py": burning(99)})
    assert "solutions/accepted/slow.py was not timed: it gets TLE on test sample/9" in imported.notes
    assert "of solutions/accepted/sum.py" in imported.notes[-1]
