"""Times similarity and the report pages on invented classes: python benchmarks/similarity.py [SIZE]...

A program is about 2 kB of functions from Python's standard library, a third of them from a small pool that the whole
class draws on. One student in fifty hands in another's program with new names and the functions in a new order. The
second kind of class hands in short programs that are all nearly the same. Times are CPU seconds, and each class is
measured in a fresh process. The exit status is 1 if a planted copy is not listed.
"""

import ast
import random
import re
import resource
import sys
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import psutil
from msgspec import Struct
from pygments.lexers import get_lexer_by_name

from judge.course.public import Public
from judge.grading.similarity import find_similar
from judge.languages.catalog import Catalog
from judge.model.grades import ClassGrades, Mark, StudentGrade
from judge.model.intake import Student, Submission
from judge.model.problem import Group, Problem
from judge.model.program import Program, SourceFile
from judge.model.report import GroupResult, Report, Ruling, TestResult, Verdict
from judge.service.reports import write_reports

COPY_EVERY = 50
PROBLEM = Problem(name="task", folder=Path(), groups=(Group(name="all", points=100, tests=()),))
SHORT = """\
count = int(input())
numbers = [int(word) for word in input().split()]
best = total = {}
for number in numbers[:count]:
    total = max(total + number, {})
    if total > best:
        best = total
print(best)
"""


class Timing(Struct, frozen=True):
    lexing: float  # by Pygments alone, scaled up from the first hundred programs
    similarity: float
    pages: float
    mebibytes: int
    pairs: list[tuple[str, str]]


def library_functions() -> list[str]:
    found = set()
    for path in Path(ast.__file__).parent.glob("*.py"):
        for node in ast.walk(ast.parse(path.read_bytes())):
            if isinstance(node, ast.FunctionDef) and not ast.get_docstring(node):
                found.add(ast.unparse(node))
    return sorted(text for text in found if 150 < len(text) < 600)


def disguised(functions: list[str]) -> str:
    tree = ast.parse("\n".join(reversed(functions)))
    own = {node.arg for node in ast.walk(tree) if isinstance(node, ast.arg)}
    own |= {node.id for node in ast.walk(tree) if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store)}
    string_or_word = re.compile(r"""(['"]).*?\1|\w+""")
    return string_or_word.sub(lambda word: f"my_{word[0]}" if word[0] in own else word[0], ast.unparse(tree))


def varied_class(size: int, library: list[str]) -> list[str]:
    rng = random.Random(1)
    common = rng.sample(library, 20)
    drawn = [rng.sample(common, 2) + rng.sample(library, 5) for _ in range(size)]
    return [disguised(drawn[i - 1]) if i % COPY_EVERY == 1 else "\n\n".join(drawn[i]) for i in range(size)]


def alike_class(size: int) -> list[str]:
    return [SHORT.format(i % 7, i % 11) + f"# {i}\n" for i in range(size)]


def graded(submission: Submission, verdict: Verdict) -> StudentGrade:
    score = 100 * (verdict is Verdict.AC)
    tests = tuple(TestResult(name=f"all/{i}", group="all", ruling=Ruling(Verdict.AC)) for i in range(29))
    report = Report(
        problem=PROBLEM.name,
        language="python",
        verdict=verdict,
        score=score,
        max_score=100,
        isolation="landlock",
        tests=(*tests, TestResult(name="all/29", group="all", ruling=Ruling(verdict, "line 1 differs"))),
        groups=(GroupResult(name="all", verdict=verdict, score=score, max_score=100, passed=29, tests=30),),
    )
    mark = Mark(problem=PROBLEM.name, score=score, max_score=100, submission=submission, report=report)
    return StudentGrade(Student(id=submission.student), (mark,))


def cpu_seconds() -> float:
    """With those of the child process in which the judge lexes."""
    return time.process_time() + sum(sum(child.cpu_times()[:2]) for child in psutil.Process().children())


def measure(sources: list[str]) -> Timing:
    catalog, lexer = Catalog.load(None), get_lexer_by_name("python")
    programs = (Program("python", (SourceFile("task.py", text.encode()),)) for text in sources)
    work = [Submission(student=f"{i:05}", problem=PROBLEM.name, path="", program=p) for i, p in enumerate(programs)]
    students = tuple(graded(each, Verdict.AC if i % 3 else Verdict.WA) for i, each in enumerate(work))

    start = cpu_seconds()
    for text in sources[:100]:
        list(lexer.get_tokens_unprocessed(text))
    lexed = cpu_seconds()
    similar = tuple(find_similar(PROBLEM, work, catalog))
    ranked = cpu_seconds()
    with tempfile.TemporaryDirectory() as out:
        grades = ClassGrades(title="Course", problems=(PROBLEM,), students=students, similar=similar)
        write_reports(grades, Path(out), catalog, None, Public(problems=(), withheld=()))
        written = cpu_seconds()
    lexing = (lexed - start) * len(sources) / len(sources[:100])
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss // 1024
    return Timing(lexing, ranked - lexed, written - ranked, peak, [pair.students for pair in similar])


def main(sizes: list[int]) -> int:
    library = library_functions()
    missed = 0
    print("class   programs  similarity  of lexing   pages  ms each  MiB  listed  copies on top")
    with ProcessPoolExecutor(1, max_tasks_per_child=1) as fresh:
        for kind in ("alike", "varied"):
            for size in sizes:
                sources = varied_class(size, library) if kind == "varied" else alike_class(size)
                took = fresh.submit(measure, sources).result()
                copies = {(f"{i - 1:05}", f"{i:05}") for i in range(1, size, COPY_EVERY) if kind == "varied"}
                on_top = len(copies.intersection(took.pairs[: len(copies)]))
                missed += len(copies.difference(took.pairs))
                copies_on_top = f"{on_top} of {len(copies)}" if copies else "-"
                print(
                    f"{kind:7} {size:8} {took.similarity:9.2f} s {took.similarity / took.lexing:9.1f}x "
                    f"{took.pages:5.1f} s {1000 * (took.similarity + took.pages) / size:8.1f} {took.mebibytes:4} "
                    f"{len(took.pairs):7}  {copies_on_top}",
                    flush=True,
                )
    return int(missed > 0)


if __name__ == "__main__":
    sys.exit(main([int(size) for size in sys.argv[1:]] or [300, 3000]))
