"""Times the whole command `judge total` on a made-up term, against json.loads of its results.json files.

    python benchmarks/total.py [--students N] [--assignments N] [--rounds N] [--keep DIR]

Each assignment has three problems of 15 tests. The course has weights, slip days and drop_lowest. In the second case
Moodle gives every student a new number in each assignment, so the roster has to join them. The target is a ratio
below 3.
"""

import argparse
import json
import random
import subprocess
import sys
import tempfile
import time
from datetime import date, timedelta
from pathlib import Path
from statistics import median

from judge.course.coursefile import load_course
from judge.course.layout import ProblemSet
from judge.files.writing import write_file
from judge.model.grades import ClassGrades, Mark, SlipDays, StudentGrade
from judge.model.intake import Student, Submission
from judge.model.report import GroupResult, Report, Ruling, TestResult, Verdict
from judge.service.results import results_json

PROBLEMS, TESTS, SLIP_DAYS = 3, 15, 3
SPEC = 'groups: [{name: all, points: 100, tests: [{input: "1", answer: "1"}]}]'


def made_up_report(problem: str, draw: random.Random) -> Report:
    tests = []
    for number in range(TESTS):
        wrong = draw.random() < 0.2
        ruling = Ruling(Verdict.WA, "Line 1 differs from the answer.") if wrong else Ruling(Verdict.AC)
        seconds = round(draw.random() / 10, 4)
        test = TestResult(
            name=f"all/{number}",
            group="all",
            ruling=ruling,
            cpu_seconds=seconds,
            wall_seconds=seconds,
            memory_bytes=draw.randrange(1 << 23, 1 << 24),
        )
        tests.append(test)
    passed = sum(test.verdict is Verdict.AC for test in tests)
    verdict, score = Verdict.AC if passed == TESTS else Verdict.WA, round(100 * passed / TESTS, 2)
    group = GroupResult(name="all", verdict=verdict, score=score, max_score=100, passed=passed, tests=TESTS)
    return Report(
        problem=problem,
        language="python",
        verdict=verdict,
        score=score,
        max_score=100,
        isolation="namespaces",
        groups=(group,),
        tests=tuple(tests),
    )


def make_course(root: Path, assignments: int) -> None:
    lines = [f"zone: Europe/Lisbon\nlate: {{penalty: 10%}}\nslip_days: {SLIP_DAYS}\ndrop_lowest: 2\nassignments:"]
    for number in range(assignments):
        problems = [f"p{number}-{part}" for part in range(PROBLEMS)]
        for problem in problems:
            write_file(root / "problems" / problem / "problem.yaml", SPEC)
        due = date(2026, 2, 1) + timedelta(weeks=number)
        lines.append(f"  hw{number + 1}: {{problems: {problems}, due: {due} 23:59, weight: {1 + number % 2}}}")
    write_file(root / "course.yaml", "\n".join(lines))


def make_term(root: Path, students: int, assignments: int, *, moodle: bool) -> None:
    draw = random.Random(1)
    make_course(root, assignments)
    people = [Student(id=f"s{n:04}", name=f"Given{n} Family{n}") for n in range(students)]
    write_file(root / "roster.csv", "id,name\n" + "".join(f"{person.id},{person.name}\n" for person in people))
    for number, assignment in enumerate(load_course(ProblemSet.at(root)).assignments):
        reports = {problem: [made_up_report(problem, draw) for _ in range(50)] for problem in assignment.problems}
        grades = []
        for index, person in enumerate(people):
            if index % 40 == 0 and number > index % 7:  # has stopped handing in
                continue
            student = Student(id=str(draw.randrange(10**9)), name=person.name) if moodle else person
            marks = []
            for problem in assignment.problems:
                report = draw.choice(reports[problem])
                work = Submission(student=student.id, problem=problem, path=f"{student.id}/{problem}.py", program=None)
                marks.append(Mark(problem=problem, score=report.score, max_score=100, submission=work, report=report))
            grades.append(StudentGrade(student, tuple(marks), slip_days=SlipDays(used=0, left=SLIP_DAYS)))
        source = "moodle" if moodle else "folder"
        graded = ClassGrades(title="", problems=(), students=tuple(grades), assignment=assignment, source=source)
        write_file(root / "grades" / assignment.name / "results.json", results_json(graded, {}))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--students", type=int, default=1000)
    parser.add_argument("--assignments", type=int, default=12)
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--keep", type=Path, help="make the terms in this folder, and leave them there")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as temporary:
        for case, moodle in (("lasting-ids", False), ("moodle-with-roster", True)):
            root = (options.keep or Path(temporary)) / case
            make_term(root, options.students, options.assignments, moodle=moodle)
            files = list(root.glob("grades/*/results.json"))
            command = [sys.executable, "-m", "judge", "-C", str(root), "total"]
            command += ["--roster", str(root / "roster.csv")] if moodle else []
            reading, adding = [], []
            for _ in range(options.rounds):
                start = time.perf_counter()
                for file in files:
                    json.loads(file.read_bytes())
                reading.append(time.perf_counter() - start)
                start = time.perf_counter()
                subprocess.run(command, check=True, stdout=subprocess.DEVNULL)
                adding.append(time.perf_counter() - start)
            size = sum(file.stat().st_size for file in files) >> 20
            read, added = median(reading), median(adding)
            print(f"{case}: total {added:.2f} s, json.loads of {size} MiB {read:.2f} s, ratio {added / read:.2f}")


if __name__ == "__main__":
    main()
