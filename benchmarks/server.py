"""Times `judge serve` on a light Python problem of 10 tests, beside the command line on the same files.

    python benchmarks/server.py [rush] [flat] [pages] [memory]

With no names, it runs all four. No two submissions are the same, so no result comes from the cache. The students'
browsers are threads of this process, and share the machine's cores with the server.
"""

import argparse
import os
import random
import shutil
import sqlite3
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, suppress
from pathlib import Path
from statistics import median

import made_up_classes as made_up
from served import Served, served

STUDENTS = 300
STAFF_PAGES = ("/", "/staff/assignments/hw", "/staff/assignments/hw/grades", "/staff/marking/hw", "/staff/people")
RIGHT = "input()\nprint(sum(map(int, input().split())))\n"
SLOW = "range(x)"  # what makes a program of the class too slow


def environment(folder: Path, cache: str) -> dict[str, str]:
    return {"JUDGE_CACHE_DIR": str(folder / cache), "JUDGE_SECRET": "benchmark"}


def judge(folder: Path, *args: str) -> float:
    command = [sys.executable, "-m", "judge", "-C", "set", *args]
    start = time.perf_counter()
    subprocess.run(command, cwd=folder, env=os.environ | environment(folder, "cli"), check=True, capture_output=True)
    return time.perf_counter() - start


def prepare(folder: Path, students: int = STUDENTS, limit: str = "1s") -> list[str]:
    """Makes the set, with a sample and nine hidden tests, and returns the class's programs."""
    made_up.light_set(folder / "set", 9, limit)
    (folder / "set/testdata/total/sample").mkdir(parents=True)
    (folder / "set/testdata/total/sample/1.in").write_text("2\n3 4\n")
    (folder / "set/problems/total/statement.md").write_text("Print the sum of a list.\n")
    made_up.light_class(folder / "class", students)
    judge(folder, "generate")
    return [path.read_text() for path in sorted((folder / "class").glob("*/total.py"))]


def idle(folder: Path, server: Served) -> float:
    ours, command = [], []
    with server.browser(0) as browser:
        for number in range(22):
            (folder / "total.py").write_text(source := f"{RIGHT}# {number}\n")
            command.append(judge(folder, "run", "total", "total.py"))
            ours.append(browser.time_to_verdict(source, pause=0.01, growth=1))
    seconds, run = median(ours[1:]), median(command[1:])
    print(f"  idle: {seconds * 1000:.0f} ms to the verdict, judge run {run * 1000:.0f} ms: {seconds / run:.2f} of it")
    return seconds


def rush(folder: Path) -> None:
    print(f"{STUDENTS} students open the problem, hand in once within 60 s, and poll as the page does")
    sources = prepare(folder / "mixed")
    print(f" {sum(SLOW in source for source in sources)} of the programs run out of time")
    time_rush(folder / "mixed", sources)
    print(" those are replaced by programs that end")
    time_rush(folder / "ending", [source.replace(SLOW, "[x]") for source in prepare(folder / "ending")])


def time_rush(folder: Path, sources: list[str]) -> None:
    draw = random.Random(1)
    delays = [draw.uniform(0, 60) for _ in sources]
    with served(folder / "set", STUDENTS, environment(folder, "server")) as server:
        limit = 10 * idle(folder, server)
        before = server.count("web_result")

        def student(number: int) -> float:
            time.sleep(delays[number])
            with server.browser(number) as browser:
                browser.get("/problems/total")
                return browser.time_to_verdict(sources[number])

        with ThreadPoolExecutor(STUDENTS) as pool:
            waits = list(pool.map(student, range(STUDENTS)))
        lost, failed = STUDENTS + before - server.count("web_result"), server.count("web_attempt where verdict = 'JE'")
    ending = sorted(wait for wait, source in zip(waits, sources, strict=True) if SLOW not in source)
    print(f"  {lost} lost, {failed} judge errors")
    print(f"  {sum(wait <= limit for wait in waits) / STUDENTS:.1%} had their verdict within {limit:.2f} s")
    print(f"  of the {len(ending)} that do not run out of time: {sum(wait <= limit for wait in ending)}")
    print(f"  those waited {median(ending):.2f} s at the median, and {ending[-1]:.2f} s at most")


def hand_in_all(server: Served, sources: list[str], problem: str = "total") -> None:
    def student(number: int) -> None:
        with server.browser(number % STUDENTS) as browser:
            browser.hand_in(sources[number], problem)

    with ThreadPoolExecutor(4) as pool:
        list(pool.map(student, range(len(sources))))
    server.wait()


def flat(folder: Path) -> None:
    print(f"{STUDENTS} students hand in at once")
    sources = prepare(folder)
    batch = judge(folder, "grade", "class", "--out", "out", "--no-counterexamples", "--jobs", "2")
    with served(folder / "set", STUDENTS, environment(folder, "server")) as server:
        start = time.perf_counter()
        hand_in_all(server, sources)
        seconds = time.perf_counter() - start
    print(
        f"  server {STUDENTS / seconds:.1f} a second, judge grade {STUDENTS / batch:.1f}: {batch / seconds:.2f} of it"
    )


def multiply(database: Path, copies: int) -> None:
    """Stores each attempt again, as if it had been handed in many times."""
    with closing(sqlite3.connect(database, timeout=60)) as db, db:
        (last,) = db.execute("select max(id) from web_attempt").fetchone()
        for table, key in (("web_attempt", "id"), ("web_upload", "attempt_id"), ("web_result", "attempt_id")):
            names = [row[1] for row in db.execute(f"pragma table_info({table})")]
            for copy in range(1, copies):
                changed = {key: f"{key} + {copy * last}", "request_key": f"request_key || {copy}"}
                columns = ", ".join(changed.get(name, f'"{name}"') for name in names)
                db.execute(f"insert into {table} select {columns} from {table} where {key} <= {last}")


def pages(folder: Path) -> None:
    print("Pages with 1,000 and with 100,000 stored submissions, of 250 students at 4 problems")
    sources, root = prepare(folder, 250, "200ms"), folder / "set"
    problems = ["total", "b", "c", "d"]
    for name in problems[1:]:
        for path in ("problems/{}", "testdata/{}/sample"):
            shutil.copytree(root / path.format("total"), root / path.format(name))
        shutil.copy(root / "reference/total.py", root / f"reference/{name}.py")
    (root / "course.yaml").write_text(f"assignments: {{hw: {{problems: {problems}, rubric: {{style: 5}}}}}}\n")
    with served(root, STUDENTS, environment(folder, "server")) as server:
        for name in problems:
            hand_in_all(server, sources, name)
        server.wait(for_searches=True)
        with closing(sqlite3.connect(server.database)) as database:
            (own,) = database.execute("select min(id) from web_attempt where account_id = 1").fetchone()
        visits = [(0, path) for path in ("/", "/problems/total", f"/attempts/{own}", "/assignments/hw")]
        visits += [(-1, path) for path in STAFF_PAGES]
        few = [page_time(server, *visit) for visit in visits]
        multiply(server.database, 100)
        print(f"  now {server.count('web_attempt'):,}")
        for (who, path), before in zip(visits, few, strict=True):
            after = page_time(server, who, path)
            whose = "staff" if who else "student"
            print(f"  {whose} {path}: {before * 1000:.1f} ms, {after * 1000:.1f} ms: {after / before:.2f} times")


def page_time(server: Served, who: int, path: str) -> float:
    times = []
    with server.browser(who) as browser:
        for _ in range(21):
            start = time.perf_counter()
            browser.get(path)
            times.append(time.perf_counter() - start)
    return median(times)


def footprint(pid: int) -> tuple[int, int]:
    """The resident bytes and the open files of a process with all its descendants."""
    memory = files = 0
    process = Path(f"/proc/{pid}")
    with suppress(OSError):
        memory = int((process / "statm").read_text().split()[1]) * os.sysconf("SC_PAGESIZE")
        files = len(list((process / "fd").iterdir()))
        for child in " ".join(path.read_text() for path in process.glob("task/*/children")).split():
            more = footprint(int(child))
            memory, files = memory + more[0], files + more[1]
    return memory, files


def memory(folder: Path) -> None:
    print("5,000 submissions, with their counterexamples")
    sources = prepare(folder, 5_000, "200ms")  # or slow programs would be most of the time
    with served(folder / "set", STUDENTS, environment(folder, "server")) as server:
        for done in range(1_000, 5_001, 1_000):
            hand_in_all(server, sources[done - 1_000 : done])
            server.wait(for_searches=True)
            resident, files = footprint(server.pid)
            print(f"  after {done:,}: {resident / 1e6:.0f} MB and {files} open files, with the sandbox's workers")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("names", nargs="*")
    options = parser.parse_args()
    parts: dict[str, Callable[[Path], None]] = {"rush": rush, "flat": flat, "pages": pages, "memory": memory}
    if unknown := set(options.names) - parts.keys():
        parser.error(f"unknown part: {', '.join(sorted(unknown))}")
    for name in options.names or parts:
        with tempfile.TemporaryDirectory() as folder:
            parts[name](Path(folder))


if __name__ == "__main__":
    main()
