"""The service, called as a server would call it: from many threads, while the course is edited around it."""

import gc
import os
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest
from msgspec.structs import replace

from judge.engine.workbench import Machine
from judge.files import writing
from judge.model.errors import InputError
from judge.model.program import Program, SourceFile
from judge.model.run import Isolation
from judge.model.suite import Suite
from judge.service.grade import GradeRequest, grade_class
from judge.service.judge import Judge, Settings
from tests.support.command import ROOT, SUM

STORED = "  - name: stored\n    points: 0\n    tests: [{files: data/*.in}]\n  - name: large"


def python(source):
    return Program("python", (SourceFile("sum.py", source.encode()),))


@pytest.fixture
def settings(course, tmp_path, monkeypatch):
    monkeypatch.setattr(writing, "SETTLING_SECONDS", 0.0)
    machine = Machine(cache_dir=tmp_path / "cache", search_path=os.environ["PATH"])
    return Settings(root=course.root, machine=machine, secret=b"test")


@pytest.fixture
def service(settings):
    with Judge(settings) as judge:
        yield judge


def test_a_class_is_graded_by_one_call_that_prints_nothing(service, course, tmp_path, capfd):
    course.write(tmp_path / "class/s001/sum.py", SUM)
    course.write(tmp_path / "class/s002/sum.py", "print(5)")
    graded = grade_class(service, GradeRequest(download=tmp_path / "class", out=tmp_path / "out"))
    assert [(grade.student.id, grade.total) for grade in graded.grades.students] == [("s001", 100), ("s002", 0)]
    assert (tmp_path / "out/grades.csv").read_text().splitlines()[1:] == ["s001,,100,100", "s002,,0,0"]
    assert capfd.readouterr() == ("", "")


def test_the_service_imports_no_front_end():
    code = "import sys, judge.service.grade; print([m for m in ('click', 'rich', 'judge.cli') if m in sys.modules])"
    assert subprocess.check_output([sys.executable, "-c", code], cwd=ROOT, text=True) == "[]\n"


def test_many_threads_get_their_own_results_and_none_is_run_twice(service, monkeypatch):
    programs = [python(SUM + "#" * n if n % 2 else f"print({n})") for n in range(8)]
    with ThreadPoolExecutor(8) as threads:
        reports = list(threads.map(lambda program: service.judge("sum", program), programs))
    assert [report.score for report in reports] == [0, 100] * 4
    monkeypatch.setattr(service.bench.runner, "run", None)
    assert [service.judge("sum", program) for program in programs] == reports


def test_without_isolation_only_staff_may_try_a_program(settings):
    settings = replace(settings, machine=replace(settings.machine, isolation=Isolation.LIMITS))
    warnings = []
    with Judge(settings, warnings.append) as judge:
        with pytest.raises(InputError, match="--allow-unisolated"):
            judge.judge("sum", python(SUM))
        assert judge.try_out(judge.problem_set.problem("sum"), python(SUM)).score == 100
    assert "no isolation" in str(warnings[0])
    with Judge(replace(settings, allow_unisolated=True)) as judge:
        assert judge.judge("sum", python(SUM)).score == 100


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("problems/sum/data/1.in", "4 4\n"),
        ("problems/sum/data/1.ans", "0\n"),
        ("problems/sum/data/2.in", "6 6\n"),
        ("problems/sum/generators/pairs.py", "print(9, 9)"),
        ("reference/helper.py", "def add(a, b): return 0"),
        ("testdata/sum/sample/1.ans", "6\n"),
    ],
)
def test_tests_are_looked_at_again_after_an_edit_and_only_then(service, course, name, content):
    course.edit("problems/sum/problem.yaml", "  - name: large", STORED)
    course.write("problems/sum/data/1.in", "3 3\n")
    course.write("reference/helper.py", "def add(a, b): return a + b")
    course.write("reference/sum.py", "from helper import add\nprint(add(*map(int, input().split())))")
    first = service.suite("sum")
    assert service.suite("sum") is first
    course.write(name, content)
    assert service.suite("sum").digest != first.digest


def test_a_file_that_was_only_just_saved_is_not_trusted_to_be_unchanged(service, monkeypatch):
    monkeypatch.setattr(writing, "SETTLING_SECONDS", 3600)
    assert service.suite("sum") is not service.suite("sum")


def test_an_edited_spec_and_an_edited_table_of_languages_count_at_once(service, course):
    asserting = python("assert False\n" + SUM)
    assert service.judge("sum", asserting).verdict == "RE"
    course.write("languages.yaml", "python: {env: {PYTHONOPTIMIZE: 1}}")
    assert service.judge("sum", asserting).score == 100
    course.edit("problems/sum/problem.yaml", "points: 60", "points: 10")
    assert service.judge("sum", asserting).score == 50


def test_a_held_suite_outlives_a_full_cache(settings):
    with Judge(replace(settings, machine=replace(settings.machine, cache_bytes=1))) as judge:
        suite = judge.suite("sum")
        other = judge.bench.cache.put_blob(b"held by nobody")
        for path in settings.machine.cache_dir.glob("blobs/*"):
            os.utime(path, (0, 0))
        gc.collect()
        judge.bench.cache.put_blob(bytes(2**20))
        assert not judge.bench.cache.has_blob(other)
        assert all(map(judge.bench.cache.has_blob, suite.blobs))


def test_lost_test_data_is_a_judge_error_once(service, settings):
    service.suite("sum")
    shutil.rmtree(settings.machine.cache_dir / "blobs")
    assert [service.judge("sum", python(SUM)).score for _ in range(2)] == [None, 100]


def test_a_suite_travels_and_its_public_part_holds_nothing_hidden(service, course):
    course.edit("problems/sum/problem.yaml", "limits:", "compare: checker\nchecker: check.py\nlimits:")
    course.edit("problems/sum/problem.yaml", "limits:", "languages: {python: {include: lib}}\nlimits:")
    course.write("problems/sum/check.py", "raise SystemExit(42)  # private checker")
    course.write("problems/sum/lib/given.py", "# private library")
    whole, public = service.suite("sum"), service.public_suite("sum")
    assert Suite.unpack(whole.pack()) == whole
    assert b"40 7" not in whole.pack() and os.fsencode(course.root) not in whole.pack()
    assert [test.name for test in public.tests] == ["sample/1"]
    secrets = [b"private checker", b"private library", b"pairs.py", b"smallest", whole.tests[-1].input.encode()]
    assert [(secret in whole.pack(), secret in public.pack()) for secret in secrets] == [(True, False)] * 5
    course.write("course.yaml", "drafts: [sum]")
    with pytest.raises(InputError, match="not public"):
        service.public_suite("sum")


def test_feedback_shows_a_failed_sample_and_no_hidden_test(service):
    echo = python("print('got', input())")
    report = service.judge("sum", echo)
    shown = repr(service.feedback("sum", echo, report))
    assert "got 1 1" in repr(report)
    assert "got 2 3" in shown and "got 1 1" not in shown


def test_feedback_on_a_shown_unit_test_holds_no_other_part_of_its_file(service, course):
    shutil.rmtree(course.root / "testdata/sum")
    course.spec("library: sum\nvalidator: no.py\ngroups: [{name: a, points: 1, show: always, tests: [{unit: t.py}]}]")
    course.write("problems/sum/no.py", "raise SystemExit(1)")
    course.write("problems/sum/t.py", "from sum import add\nUNSEEN = 1\ndef test_add():\n    assert add(1, 1) == 2\n")
    course.write("reference/sum.py", "def add(a, b): return a + b")
    wrong = python("def add(a, b): return 0")
    shown = repr(service.feedback("sum", wrong, service.judge("sum", wrong)))
    assert "test_add" in shown and "UNSEEN" not in shown
