"""A class on the problem `sum`, and ways to watch it being graded."""

import csv
import json
import time

import psutil

READ = "a, b = map(int, input().split())\n"
RIGHT = READ + "print(a + b)\n"
SMALL_ONLY = READ + "print((a + b) % 1000)\n"


class Class:
    def __init__(self, judge, course, folder):
        self.judge, self.course = judge, course
        self.work, self.out = folder / "class", folder / "out"

    def hand_in(self, **sources):
        for student, source in sources.items():
            self.course.write(self.work / student / "sum.py", source)

    def fill(self, students, pause=0.04):
        """Distinct programs, slow enough to be caught in mid-run. Returns the totals that they earn."""
        totals = {f"s{n:03}": 40 if n % 3 == 0 else 100 for n in range(students)}
        for student, total in totals.items():
            body = RIGHT if total == 100 else SMALL_ONLY
            self.hand_in(**{student: f"import time; time.sleep({pause})  # {student}\n{body}"})
        return {student: str(total) for student, total in totals.items()}

    def arguments(self, *more):
        return ("-C", self.course.root, "grade", self.work, "--out", self.out, "--no-counterexamples", *more)

    def grade(self, *more, status=0, **options):
        return self.judge(*self.arguments(*more), status=status, **options)

    def start(self, *more, **options):
        return self.judge.start(*self.arguments(*more), **options)

    def totals(self):
        with (self.out / "grades.csv").open(encoding="utf-8-sig", newline="") as file:
            return {row["id"]: row["total"] for row in csv.DictReader(file)}

    def results(self):
        return json.loads((self.out / "results.json").read_bytes())


def wait_until(condition, seconds=90):
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, "waited in vain"
        time.sleep(0.02)
    return value


def stored_results(cache):
    return len(list(cache.glob("records/*")))


def is_gone(process):
    try:
        return not process.is_running() or process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True
