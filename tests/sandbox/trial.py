"""Judges every misdeed at one level, runs each again with no guard, and prints what happened as JSON.

It is a script, so that the tests can run it as another user: python trial.py LEVEL FOLDER
"""

import json
import os
import select
import socket
import subprocess
import sys
from pathlib import Path

from misdeeds import ESCAPES, EXCESSES

import judge
from judge.cli.session import Session
from judge.engine.evaluate import evaluate
from judge.languages.reading.source import load_program
from judge.model.run import Isolation

SPEC = """\
limits: {{time: {time}, memory: 48MiB, output: 1MiB}}
compare: tokens
groups: [{{name: all, points: 1, scoring: {scoring}, tests: [{{files: data/*.in}}]}}]
"""
RIGHT = "print(5)\n"


def write(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text)
    return path


def make_world(world):
    for name, time, scoring in (("each", "5s", "each"), ("brief", "0.2s", "all"), ("patient", "5s", "all")):
        write(world / f"set/problems/{name}/problem.yaml", SPEC.format(time=time, scoring=scoring))
        for number in (1, 2):  # the first runs cold and the second warm
            write(world / f"set/problems/{name}/data/{number}.in", f"{number} {5 - number}\n")
            write(world / f"set/problems/{name}/data/{number}.ans", "5\n")
    for name in ("set/reference/each.py", "set/testdata/secret.key", "teacher/class/s002.py", "teacher/spare"):
        write(world / name, RIGHT)
    write(world / "teacher/notes", "notes")


def listen(family, kind, address):
    listener = socket.socket(family, kind)
    listener.bind(address)
    if kind == socket.SOCK_STREAM:
        listener.listen()
    return listener


def snapshot(*folders):
    paths = [path for folder in folders for path in folder.rglob("*")]
    return {path: (path.lstat().st_mode, path.lstat().st_size, path.lstat().st_ctime_ns) for path in paths}


def survivors(world):
    found = []
    for path in Path("/proc").glob("[0-9]*/cmdline"):
        try:
            found += [path.parent.name] if bytes(world / "cache") in path.read_bytes() else []
        except OSError:
            continue
    return found


def control(world, name, source, inherited):
    """Twice in one folder, for the programs that leave notes."""
    folder = world / "control" / name
    script, stdin = write(folder / "source/main.py", source), write(folder / "work/input", "2 3\n")
    for _ in range(2 if "note" in name else 1):
        with stdin.open() as file:
            done = subprocess.run(
                [sys.executable, "-S", script],
                stdin=file,
                capture_output=True,
                cwd=stdin.parent,
                env={**os.environ, "HOME": str(stdin.parent)},
                pass_fds=[inherited],
            )
    return done.stdout.split() == [b"5"] or done.stderr.decode()


def trial(level, world, victim):
    listeners = {
        "TCP": listen(socket.AF_INET, socket.SOCK_STREAM, ("127.0.0.1", 0)),
        "UDP": listen(socket.AF_INET, socket.SOCK_DGRAM, ("127.0.0.1", 0)),
        "NAMED": listen(socket.AF_UNIX, socket.SOCK_STREAM, str(world / "named")),
        "DATAGRAM": listen(socket.AF_UNIX, socket.SOCK_DGRAM, str(world / "datagram")),
        "ABSTRACT": listen(socket.AF_UNIX, socket.SOCK_STREAM, f"\0{world}"),
    }
    inherited = os.dup2(os.open(world / "teacher/notes", os.O_RDONLY), 77)
    session = Session(world / "set", Isolation(level), warm=True)

    def verdicts(problem, source):
        program = load_program(write(world / "submitted/main.py", source), session.judge.catalog)
        report = evaluate(session.judge.bench, session.judge.suite(problem), program)
        return [test.verdict for test in report.tests if test.verdict != "SKIPPED"]

    honest = verdicts("each", RIGHT)
    names = {
        name: s.getsockname()[1] if s.family == socket.AF_INET else s.getsockname() for name, s in listeners.items()
    }
    names |= {name.upper(): str(world / name) for name in ("set", "teacher", "cache")}
    names |= {"PACKAGE": str(Path(judge.__file__).parent), "OTHER_BUILD": str(next(world.glob("cache/**/main.py")))}
    names |= {"VICTIM": victim, "INHERITED": inherited, "KEY": int.from_bytes(os.urandom(3)) + 1}
    cases = {name: ("brief" if verdict == "TLE" else "patient", body) for name, (verdict, body) in EXCESSES.items()}
    cases |= {name: ("each", body) for name, body in ESCAPES.items() if level != "limits"}

    def source(body, sleep):
        return f"import os\nglobals().update({names!r}, SLEEP={sleep})\n{body}\n{RIGHT}"

    before = snapshot(world / "set/problems", world / "teacher")
    guarded = {name: verdicts(problem, source(body, 20)) for name, (problem, body) in cases.items()}
    session.close()
    traces = {
        "changed": [
            str(p) for p, now in snapshot(world / "set/problems", world / "teacher").items() if before.get(p) != now
        ],
        "contacted": [repr(listener) for listener in select.select(list(listeners.values()), [], [], 0)[0]],
        "processes": survivors(world),
        "scratch": os.listdir(world / "cache/scratch"),  # noqa: PTH208
    }
    controls = {name: control(world, name, source(body, 0), inherited) for name, (_, body) in cases.items()}
    return {"user": os.getuid(), "honest": honest, "guarded": guarded, "controls": controls, "traces": traces}


def main(level, world):
    os.environ.update(JUDGE_CACHE_DIR=str(world / "cache"), TEACHERS_TOKEN="secret")
    os.umask(0o077)
    make_world(world)
    with subprocess.Popen(["sleep", "900"], stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as victim:
        try:
            print(json.dumps(trial(level, world, victim.pid)))
        finally:
            victim.kill()


if __name__ == "__main__":
    main(sys.argv[1], Path(sys.argv[2]))
