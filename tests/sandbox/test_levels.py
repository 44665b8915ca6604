"""Probing, on hosts that refuse things, and what `judge doctor` says of them."""

import errno
import os
import resource
import struct

import pytest

from judge.model.run import Isolation
from judge.sandbox.advice import remedy
from judge.sandbox.worker import linux

X86 = os.uname().machine == "x86_64"
UNSHARE, MOUNT, PIVOT_ROOT, LANDLOCK = (272, 165, 155, 444) if X86 else (97, 40, 41, 444)


def refusing(*calls):
    """Makes the judge's process a host on which these system calls fail, as a container's filter does."""
    steps = [(0x20, 0, 0, 0)]
    for call in calls:
        steps += [(0x15, 0, 1, call), (0x06, 0, 0, 0x50000 | errno.EPERM)]
    program = b"".join(struct.pack("<HBBI", *step) for step in [*steps, (0x06, 0, 0, 0x7FFF0000)])

    def restrict():
        linux.never_gain_privileges()
        linux.filter_system_calls(program)

    return {"preexec_fn": restrict}


@pytest.fixture
def no_compilers(tmp_path):
    (tmp_path / "bin").mkdir()
    return {"PATH": tmp_path / "bin"}


@pytest.mark.parametrize(
    ("calls", "level"),
    [
        ([], "namespaces"),
        ([LANDLOCK], "namespaces"),
        ([UNSHARE], "landlock"),
        ([MOUNT], "landlock"),
        ([PIVOT_ROOT], "landlock"),
        ([UNSHARE, LANDLOCK], "limits"),
    ],
)
def test_the_best_level_that_works_is_chosen(calls, level, sandbox, judge, course):
    result = judge.run(course, course.right, **refusing(*calls))
    assert (result["verdict"], result["isolation"]) == ("AC", level)


def test_a_plain_fork_serves_where_the_quick_start_cannot(level, sandbox, judge, course):
    def small_stack():
        resource.setrlimit(resource.RLIMIT_STACK, (2**21, resource.getrlimit(resource.RLIMIT_STACK)[1]))

    result = judge.run(course, course.right, env={"JUDGE_ISOLATION": level, "JUDGE_NO_WARM": 1}, preexec_fn=small_stack)
    assert (result["verdict"], result["isolation"]) == ("AC", level)


def test_a_forced_level_that_is_out_of_reach_is_refused(judge, course):
    command = ("--isolation", "namespaces", "-C", course.root, "run", "sum", course.root / "reference/sum.py")
    done = judge(*command, status=2, **refusing(UNSHARE))
    assert "namespaces is out of reach here (unshare: Operation not permitted)" in done.stderr


@pytest.mark.parametrize("level", ["namespaces"])
def test_doctor_works_outside_any_set(sandbox, judge, no_compilers):
    lines = [" ".join(line.split()) for line in judge("doctor", env=no_compilers, status=0).stdout.splitlines()]
    assert lines[0] == "Isolation: namespaces"
    assert any(line.startswith("python ok") for line in lines)
    assert any(line.startswith("pascal missing") and "apt install fp-compiler" in line for line in lines)


def test_doctor_explains_each_level_that_is_out_of_reach(judge, no_compilers):
    said = judge("doctor", env=no_compilers, status=1, **refusing(UNSHARE, LANDLOCK)).stdout
    assert said.startswith("Isolation: limits")
    assert "namespaces is out of reach (unshare: Operation not permitted)" in said
    assert "landlock is out of reach (the kernel has no Landlock" in said
    assert "--allow-unisolated" in said


def test_doctor_reports_a_language_that_does_not_work(judge, course, no_compilers):
    course.write("languages.yaml", "python:\n  self_test: print('something else')\n")
    said = judge("-C", course.root, "doctor", env=no_compilers, status=1).stdout
    assert "FAILED" in said
    assert "something else" in said


@pytest.mark.parametrize(
    ("files", "expected"),
    [
        ({}, "grade on Linux"),
        ({"proc/sys/kernel/x": "", ".dockerenv": ""}, "seccomp=unconfined"),
        ({"proc/sys/kernel/apparmor_restrict_unprivileged_userns": "1\n"}, "unprivileged_userns=0"),
        ({"proc/sys/kernel/unprivileged_userns_clone": "0\n"}, "userns_clone=1"),
        ({"proc/sys/kernel/unprivileged_userns_clone": "1\n", "proc/sys/user/max_user_namespaces": "0\n"}, "=10000"),
        ({"proc/sys/kernel/x": ""}, "allow user namespaces"),
    ],
)
def test_the_remedy_fits_the_host(files, expected, tmp_path):
    for name, text in files.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(text)
    assert expected in remedy(Isolation.NAMESPACES, tmp_path)
