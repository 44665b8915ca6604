"""What a student reads after `python check.py`, and its exit status."""

import shutil

import pytest

from tests.support.command import SUM
from tests.support.kits import Kit
from tests.support.languages import SUMS
from tests.support.pythons import oldest_python


@pytest.fixture
def kit(rig, tmp_path):
    return Kit(rig, tmp_path / "my work é")


def test_a_pass_says_that_limits_are_generous(kit):
    kit.write({"sum.py": SUM, "random.py": "1 / 0", "json.py": "1 / 0"})  # the student's other exercises
    said = kit("sum.py", status=0)
    assert "Sample 1: passed" in said
    assert "Limits are generous here: a test may run for 6 s. The judge allows 1 s and 128 MiB" in said


def test_a_failure_is_in_the_judges_words(kit, rig):
    source = 'a, b = map(int, input("Numbers: ").split())\nprint(a + b)\n'
    said = kit(*kit.write({"sum.py": source}), status=1)
    assert "only the prompt differs" in said
    assert rig.run(source).tests[0].ruling.message in said
    assert "Expected output:\n      | 5\n    Your output:\n      | Numbers: 5\n" in said


def test_each_mistake_gets_one_sentence(kit):
    kit.write({"sum.py": SUM, "sum.docx": b"PK\x03\x04\0", "sum.c": SUMS["c"]})
    mistakes = {
        (): "Name the file that holds your program, as in: python check.py sum.py",
        ("sun.py",): "did you mean",
        ("check.py",): "check.py is the checking tool itself",
        ("check_files",): "check_files is the checking tool itself",
        ("sum.docx",): "is a Word document",
        ("sum.c",): "C needs the program gcc, which was not found; install it",
    }
    for args, words in mistakes.items():
        (line,) = kit(*args, status=2, python=oldest_python(), env={"PATH": str(kit.folder)}).splitlines()
        assert words in line


def test_a_kit_that_is_not_whole_says_so(kit):
    kit.write({"sum.py": SUM})
    shutil.rmtree(kit.folder / "check_files/data")
    assert "download the zip again" in kit("sum.py", status=2)
    shutil.rmtree(kit.folder / "check_files")
    assert "unpack all of the zip" in kit("sum.py", status=2)


def test_a_fault_of_the_kit_is_not_the_students(kit):
    kit.write({"sum.py": SUM, "check_files/judge/compare/lines.py": ""})
    (line,) = kit(*kit.write({"sum.py": "print(6)"}), status=2).splitlines()[-1:]
    assert line.startswith("check.py itself has failed, which says nothing about your program")


@pytest.mark.parametrize(
    ("source", "words"),
    [
        ("import time\ntime.sleep(60)", "was still running after 3.3 s, and was stopped"),
        ("while True: print('x' * 9999)", "output limit"),
    ],
)
def test_an_endless_program_is_stopped(course, rig, tmp_path, source, words):
    course.edit("problems/sum/problem.yaml", "time: 1s", "time: 100ms")
    kit = Kit(rig, tmp_path / "kit")
    assert words in kit(*kit.write({"sum.py": source}), status=1)


def test_a_package_that_the_judge_lacks_is_missing_here_too(kit):
    assert "No module named 'yaml'" in kit(*kit.write({"sum.py": f"import yaml\n{SUM}"}), status=1)


def test_a_pass_promises_nothing_that_the_judge_would_refuse(kit):
    said = kit(*kit.write({"sum.py": f"import subprocess\n{SUM}"}), status=2)
    assert "It passes here, but may fail on the judge. Line 1 of sum.py uses subprocess" in said


def test_a_forgotten_module_is_named(kit):
    kit.write({"sum.py": "import adding", "adding.py": SUM})
    assert "If your program needs adding.py, name that file too" in kit("sum.py", status=1)
    assert "Passed the public test." in kit("sum.py", "adding.py", status=0)
