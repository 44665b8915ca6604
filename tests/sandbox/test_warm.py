"""A warm start gives what a cold one gives, and both give what Python gives outside any sandbox."""

import signal
import subprocess
import sys
import venv

import pytest
from msgspec.structs import replace

from judge.model.run import Isolation, Limits, Profile, RunRequest
from judge.sandbox.runner import Sandbox
from tests.sandbox.idioms import IDIOMS
from tests.support.sandbox import ISOLATING

ENV = {"PYTHONHASHSEED": "0", "PYTHONUTF8": "1", "PYTHONDONTWRITEBYTECODE": "1", "LANG": "C.UTF-8"}


@pytest.fixture(scope="module")
def environment(tmp_path_factory):
    folder = tmp_path_factory.mktemp("venv")
    venv.create(folder, symlinks=True)
    return folder


@pytest.fixture
def script(environment, tmp_path):
    def request(source, *, flags=(), env=None, **siblings):
        folder = tmp_path / "source"
        folder.mkdir(exist_ok=True)
        for name, text in {"main": source, **siblings}.items():
            (folder / f"{name}.py").write_text(text)
        return RunRequest(
            argv=(str(environment / "bin/python"), *flags, str(folder / "main.py")),
            profile=Profile.SUBMISSION,
            limits=Limits(time=10),
            stdin=b"2 3\n",
            env=tuple((ENV | (env or {})).items()),
            readable=(sys.base_prefix, str(environment), str(folder)),
            collect=("word.out",),
            warm=True,
        )

    return request


def cold_then_warm(sandbox, request):
    cold, warm = sandbox.run(request), sandbox.run(request)
    assert (cold.warm, warm.warm) == (False, True)
    return cold, warm


def seen(outcome):
    return outcome.status, outcome.exceeded, outcome.stdout, outcome.stderr, outcome.files


def default_signals():
    """Undoes what pytest inherited: a shell starts a background job with SIGINT and SIGQUIT ignored."""
    for number in signal.valid_signals() - {signal.SIGKILL, signal.SIGSTOP}:
        signal.signal(number, signal.SIG_DFL)


def unconfined(request, folder):
    folder.mkdir()
    (folder / "in").write_bytes(request.stdin)
    with (folder / "in").open() as stdin, (folder / "out").open("w") as stdout:
        env = dict(request.env, HOME=str(folder), TMPDIR=str(folder))
        streams = {"stdin": stdin, "stdout": stdout, "stderr": subprocess.PIPE}
        done = subprocess.run(request.argv, **streams, cwd=folder, env=env, preexec_fn=default_signals)
    files = {path.name: path.read_bytes() for path in folder.glob("word.out")}
    return done.returncode, None, (folder / "out").read_bytes(), done.stderr, files


@pytest.mark.parametrize("name", IDIOMS)
@pytest.mark.parametrize("level", ISOLATING)
def test_parity(name, script, sandbox, tmp_path):
    request = script(IDIOMS[name], helper="VALUE = 5")
    expected = unconfined(request, tmp_path / "plain")
    assert [seen(outcome) for outcome in cold_then_warm(sandbox, request)] == [expected, expected]


def test_a_script_that_will_be_repeated_is_warm_from_its_first_run(sandbox, script):
    outcome = sandbox.run(replace(script("print('again')"), repeated=True))
    assert (outcome.warm, outcome.stdout) == (True, b"again\n")


def test_each_warm_run_has_its_own_input_arguments_and_random_numbers(sandbox, script):
    request = script("import random, sys\nprint(input(), *sys.argv[1:], random.random())")
    runs = [sandbox.run(replace(request, stdin=b"%d\n" % n, argv=(*request.argv, *"a" * n))) for n in range(4)]
    assert [run.warm for run in runs] == [False, True, True, True]
    assert [run.stdout.split()[:-1] for run in runs] == [[b"%d" % n] + [b"a"] * n for n in range(4)]
    assert len({run.stdout.split()[-1] for run in runs}) == 4


def test_a_warm_child_finds_no_earlier_test_in_its_memory(sandbox, script):
    source = """\
import re, sys
wanted = re.compile(sys.argv[1][:4].encode() + b'[0-9]{6}')
print(data := input(), file=sys.stderr)
found = set()
with open('/proc/self/mem', 'rb', 0) as memory:
    for line in open('/proc/self/maps').readlines():
        if ' rw' in line:
            start, end = (int(word, 16) for word in line.split()[0].split('-'))
            memory.seek(start)
            found.update(wanted.findall(memory.read(end - start)))
print(*found)
"""
    request = script(source)
    for secret in (b"mark111111", b"mark222222", b"mark333333"):
        outcome = sandbox.run(replace(request, argv=(*request.argv, "mark"), stdin=secret, files=(("in", secret),)))
        assert outcome.stdout == b"%r\n" % secret, outcome.stderr
    assert outcome.warm


def test_a_module_of_the_students_own_is_not_passed_over(sandbox, script):
    request = script("import random\nprint(random.bisect_is)", random="bisect_is = 'mine'")
    assert [outcome.stdout for outcome in cold_then_warm(sandbox, request)] == [b"mine\n"] * 2


def test_the_requests_own_path_and_sitecustomize_still_work(sandbox, script, tmp_path):
    source = "import os, sys\nprint(os.environ['PYTHONPATH'], sys.path, sys.modules['sitecustomize'].__file__)"
    request = script(source, env={"PYTHONPATH": str(tmp_path / "source")}, sitecustomize="print('first')")
    cold, warm = cold_then_warm(sandbox, request)
    assert cold.stdout.startswith(b"first\n")
    assert seen(warm) == seen(cold)


def test_the_stack_is_as_large_as_the_memory_limit(sandbox, script):
    source = "import resource\nprint(resource.getrlimit(resource.RLIMIT_STACK)[0] >> 20)"
    assert [outcome.stdout for outcome in cold_then_warm(sandbox, script(source))] == [b"264\n"] * 2


def test_limits_hold_for_warm_runs(sandbox, script):
    request = replace(script("exec(input())"), limits=Limits(time=1, memory=40 << 20, output=1000))
    sandbox.run(replace(request, stdin=b"pass"))
    for source, limit in [(b"[0 for _ in range(10**9) if not _]", "cpu"), (b"b'x' * 2**26", "memory"), (b"pass", None)]:
        outcome = sandbox.run(replace(request, stdin=source))
        assert (outcome.warm, outcome.exceeded) == (True, limit)


@pytest.mark.parametrize("flag", ["-I", "-S", "-E"])
def test_flags_that_skip_the_hook_start_cold(flag, sandbox, script):
    request = script("print(5)", flags=[flag])
    assert [(run.warm, run.stdout) for run in (sandbox.run(request) for _ in range(2))] == [(False, b"5\n")] * 2


@pytest.mark.parametrize("level", ISOLATING)
def test_an_interpreter_that_misses_the_hook_never_runs_the_script_unconfined(sandbox, script, tmp_path):
    request = script(f"import socket\nsocket.socket()\nopen({str(tmp_path / 'escaped')!r}, 'w')")
    wrapper = tmp_path / "source/python"
    wrapper.write_text(f'#!/bin/sh\nexec {request.argv[0]} -E "$@"\n')
    wrapper.chmod(0o755)
    runs = [sandbox.run(replace(request, argv=(str(wrapper), request.argv[1]))) for _ in range(3)]
    assert [(run.warm, b"PermissionError" in run.stderr) for run in runs] == [(False, True)] * 3
    assert not (tmp_path / "escaped").exists()


def test_a_python_too_old_for_the_fork_server_starts_cold(sandbox, script, tmp_path):
    old = tmp_path / "old"
    venv.create(old, symlinks=True)
    (packages,) = old.glob("lib/*/site-packages")
    (packages / "old.pth").write_text("import sys; sys.version_info = (3, 9, 0)\n")
    request = script("print(5)")
    readable = (*request.readable, str(old), str(packages))
    outcome = sandbox.run(
        replace(request, argv=(str(old / "bin/python"), request.argv[1]), readable=readable, repeated=True)
    )
    assert (outcome.warm, outcome.stdout) == (False, b"5\n")


def test_the_switch_turns_warm_starts_off(script, tmp_path):
    with Sandbox(scratch=tmp_path / "scratch", isolation=Isolation.LIMITS, warm=False) as sandbox:
        assert [sandbox.run(script("print(5)")).warm for _ in range(3)] == [False] * 3
