"""Runs that get their input line by line, and report what they had written at each wait."""

import os
import shutil
import subprocess
from pathlib import Path

import pytest
from msgspec.structs import replace

from judge.model.run import Exceeded, Limits, Profile, RunRequest
from tests.support.sandbox import PYTHON, python

C = "#include <stdio.h>\n#include <unistd.h>\nint main(void) { int a, b; %s; return 0; }"
CPP = "#include <iostream>\nusing namespace std;\nint main() { int a, b; %s; }"
JAVA = "import java.io.*; class Main { public static void main(String[] x) throws Exception { %s; } }"
# Each prompts "A: " and "B: " for two numbers, and prints their sum.
ADDERS = {
    "scanf.c": C % r'printf("A: "); scanf("%d", &a); printf("B: "); scanf("%d", &b); printf("%d\n", a + b)',
    "reopen.c": C
    % r"""FILE *f = fopen("/dev/stdin", "r"); printf("A"); fflush(stdout); usleep(30000); printf(": ");
        fscanf(f, "%d", &a); printf("B: "); fscanf(f, "%d", &b); printf("%d\n", a + b)""",
    "unsynced.cpp": CPP
    % r'ios::sync_with_stdio(false); cout << "A: "; cin >> a; cout << "B: "; cin >> b; cout << a + b << "\n"',
    "input.py": 'print(int(input("A: ")) + int(input("B: ")))',
    "unflushed.pypy": 'import sys\nprint("A: ", end="")\nprint(int(sys.stdin.readline()) + int(input("B: ")))',
    "Main.java": JAVA
    % """var in = new java.util.Scanner(System.in); System.out.print("A: "); int a = in.nextInt();
        System.out.print("B: "); System.out.println(a + in.nextInt())""",
    "readln.pas": "var a, b: integer; begin write('A: '); readln(a); write('B: '); readln(b); writeln(a + b) end.",
    "question.js": """const rl = require("readline").createInterface({input: process.stdin, output: process.stdout});
        rl.question("A: ", a => rl.question("B: ", b => { console.log(+a + +b); rl.close(); }));""",
    "flush.rs": """use std::io::*;
        fn ask(p: &str) -> i32 { print!("{}", p); stdout().flush().unwrap();
            let mut s = String::new(); stdin().read_line(&mut s).unwrap(); s.trim().parse().unwrap() }
        fn main() { println!("{}", ask("A: ") + ask("B: ")); }""",
}
COMPILERS = {
    "c": ("gcc", "-oprogram"),
    "cpp": ("g++", "-oprogram"),
    "pas": ("fpc", "-oprogram"),
    "rs": ("rustc", "-oprogram"),
    "java": ("javac",),
}
RUNTIMES = {"py": (PYTHON,), "pypy": ("pypy3",), "js": ("node",), "java": ("java", "-XX:-UsePerfData", "-cp")}
COPY = C % "while ((a = getchar()) != EOF) putchar(a)"


def _tool(name):
    return shutil.which(name) or pytest.skip(f"{name} is not installed")


@pytest.fixture(scope="module")
def program(tmp_path_factory):
    """Builds a source once, and gives the request that runs it at a terminal."""
    built = {}

    def build(name, source):
        folder, suffix = tmp_path_factory.mktemp("build"), name.rpartition(".")[2]
        (folder / name).write_text(source)
        if suffix in COMPILERS:
            compiler, *flags = COMPILERS[suffix]
            subprocess.run([_tool(compiler), *flags, name], cwd=folder, check=True, capture_output=True)
        if suffix not in RUNTIMES:
            return (str(folder / "program"),), (str(folder),)
        runtime, *flags = RUNTIMES[suffix]
        runtime = os.path.realpath(_tool(runtime))
        target = (str(folder), "Main") if suffix == "java" else (str(folder / name),)
        return (runtime, *flags, *target), (str(folder), str(Path(runtime).parents[1]))

    def request(name, source, stdin, **fields):
        if source not in built:
            built[source] = build(name, source)
        argv, readable = built[source]
        fields = {"limits": Limits(time=20), "env": (("OPENSSL_CONF", os.devnull),), **fields}
        return RunRequest(
            argv=argv, profile=Profile.SUBMISSION, readable=readable, stdin=stdin, terminal=True, **fields
        )

    return request


@pytest.mark.parametrize("name", ADDERS)
def test_a_prompt_is_written_before_the_wait(sandbox, program, name):
    outcome = sandbox.run(program(name, ADDERS[name], b"1\n2\n"))
    assert (outcome.stdout, outcome.waits) == (b"A: B: 3\n", (3, 6)), outcome.stderr
    # Node goes on reading a pipe after readline is closed.
    assert outcome.final_waits in ([(), (8,)] if name.endswith(".js") else [()])


def test_a_warm_start_shows_unflushed_text(sandbox, program):
    source = 'import sys\nprint("A: ", end="")\nprint(sys.stdin.read().split())'
    outcome = sandbox.run(program("read.py", source, b"1\n2", warm=True, repeated=True))
    assert outcome.warm
    assert (outcome.stdout, outcome.waits, outcome.final_waits) == (b"A: ['1', '2']\n", (3, 3), (3,))


@pytest.mark.parametrize("file", ["0", "'/dev/stdin'"])
def test_node_reads_all_at_once(sandbox, program, file):
    source = f"console.log(1); console.log(require('fs').readFileSync({file}).length)"
    outcome = sandbox.run(program("all.js", source, b"1\n2\n"))
    assert (outcome.stdout, outcome.waits, outcome.final_waits) == (b"1\n4\n", (2, 2), (2,))


@pytest.mark.parametrize(
    "data",
    [b"", bytes(range(256)) * 3 + b"\r\n\n\x04\n\x16", b"x" * 200_000 + b"\n" + b"\0" * 1024, b"12 34\n" * 20_000],
    ids=["empty", "every byte", "long line", "many lines"],
)
def test_bytes_pass_unchanged(sandbox, program, data):
    copy_in_python = python("import sys; sys.stdout.buffer.write(sys.stdin.buffer.read())", stdin=data, terminal=True)
    for request in (program("copy.c", COPY, data), copy_in_python):
        outcome = sandbox.run(request)
        assert outcome.ok
        assert outcome.stdout == data
        assert len(outcome.final_waits) == 1


def test_each_of_many_prompts_is_seen(sandbox, program):
    source = C % 'do printf("? "); while (scanf("%d", &a) == 1)'
    outcome = sandbox.run(program("many.c", source, b"7\n" * 1000))
    assert (outcome.waits, outcome.final_waits) == (tuple(range(2, 2002, 2)), (2002,))


def test_a_program_that_reads_nothing_never_waits(sandbox):
    outcome = sandbox.run(python("import time; print('YES'); time.sleep(0.1)", stdin=b"1\n", terminal=True))
    assert (outcome.stdout, outcome.waits, outcome.final_waits) == (b"YES\n", (), ())


def test_other_threads_finish_writing_first(sandbox):
    source = """
        import sys, threading
        threading.Thread(target=sys.stdin.readline).start()
        print(sum(range(2_000_000)))
    """
    outcome = sandbox.run(python(source, stdin=b"1\n", terminal=True))
    assert outcome.waits == (len(outcome.stdout),)


def test_a_thread_that_never_sleeps_does_not_hold_the_input_back(sandbox):
    source = """
        import threading
        threading.Thread(target=lambda: [0 for _ in iter(int, 1) if 0], daemon=True).start()
        print(input("? "))
    """
    outcome = sandbox.run(python(source, stdin=b"1\n", terminal=True, limits=Limits(time=1)))
    assert (outcome.exceeded, outcome.stdout, outcome.waits) == (None, b"? 1\n", (2,))


def test_the_limits_hold(sandbox, program):
    request = program("copy.c", COPY, b"x" * 1001, limits=Limits(output=1000))
    assert sandbox.run(request).exceeded is Exceeded.OUTPUT
    endless = program("endless.c", C % 'for (;;) puts("more and more")', b"", limits=request.limits)
    assert sandbox.run(endless).exceeded is Exceeded.OUTPUT
    assert sandbox.run(replace(request, stdin=b"x" * 1000)).ok


@pytest.mark.parametrize("level", ["namespaces", "landlock"])
def test_no_other_terminal_can_be_opened(sandbox, program):
    ours, theirs = os.openpty()
    try:
        source = C % f'printf("%d", fopen("{os.ttyname(theirs)}", "w") != 0)'
        assert sandbox.run(program("other.c", source, b"")).stdout == b"0"
    finally:
        os.close(ours)
        os.close(theirs)


def test_a_program_that_polls_for_input_is_not_timed_out_by_the_terminal(sandbox):
    source = "import select\nwhile not select.select([0], [], [], 0)[0]: pass\nprint(input())"
    outcome = sandbox.run(python(source, stdin=b"1\n", terminal=True, limits=Limits(time=0.3)))
    assert (outcome.exceeded, outcome.stdout) == (None, b"1\n")


def test_slow_writing_is_not_charged(sandbox):
    source = """
        import sys
        print(input("? "))
        while sys.stdout.write_through: pass
    """
    outcome = sandbox.run(python(source, stdin=b"1\n", terminal=True, limits=Limits(time=0.3)))
    assert (outcome.exceeded, outcome.stdout, outcome.waits) == (None, b"? 1\n", (2,))
