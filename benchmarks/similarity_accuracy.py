"""Measures whom similarity lists in real classes: python benchmarks/similarity_accuracy.py DATA [PART]...

DATA is a local copy of one of two data sets, which docs/figures.md names.

- The unpacked IR-Plag-Dataset folder, whose parts are case-01 to case-07. Each task is compared as one class, with all
  its copies. Then each copy is put alone into a class of the original and the independent solutions.
- A year of C-Pack-IPAs, such as all_submissions/year-4, whose parts are lab02 to lab04. Each exercise is one class, of
  each student's last submission. It has no labels, so the figure is how much of an ordinary class is listed.
"""

import sys
from collections.abc import Collection, Sequence
from pathlib import Path
from statistics import fmean

from judge.grading.similarity import find_similar, similar_groups
from judge.grading.similarity.ranking import profile, rank
from judge.grading.similarity.starter import Starter
from judge.languages.catalog import Catalog
from judge.model.intake import Submission
from judge.model.problem import Problem
from judge.model.program import Program, SourceFile
from judge.model.text import decode

CATALOG = Catalog.load(None)
PROBLEM = Problem(name="task", folder=Path(__file__).parent, groups=())
LEVELS = range(1, 7)
LIGHT_LEVELS = range(1, 4)


def read(path: Path, language: str) -> Program:
    return Program(language, (SourceFile(path.name, decode(path.read_bytes()).encode()),))


def groups_of(paths: Collection[Path], language: str) -> dict[Path, int]:
    """The number of each listed program's group."""
    work = [Submission(student=str(p), problem=PROBLEM.name, path="", program=read(p, language)) for p in paths]
    groups = similar_groups(find_similar(PROBLEM, work, CATALOG))
    return {Path(student): number for number, group in enumerate(groups) for student in group.students}


def auc(original: Path, copies: Sequence[Path], independent: Sequence[Path]) -> float:
    """How often a copy scores higher against the original than an independent solution does. A tie counts half."""
    starter = Starter(PROBLEM, CATALOG)
    profiles = [profile(read(path, "java"), starter, CATALOG) for path in (original, *copies, *independent)]
    scores = [likeness.score for likeness in rank(profiles).scales.compare(0, range(1, len(profiles)))]
    of_copies, of_others = scores[: len(copies)], scores[len(copies) :]
    return fmean((copy > other) + (copy == other) / 2 for copy in of_copies for other in of_others)


def share(paths: Collection[Path], among: Collection[Path]) -> str:
    return f"{sum(path in among for path in paths):3} of {len(paths):3}"


def ir_plag(tasks: Sequence[Path]) -> None:
    copies: dict[int, list[Path]] = {level: [] for level in LEVELS}
    independent: list[Path] = []
    listed: set[Path] = set()
    with_original: set[Path] = set()
    found_alone: set[Path] = set()
    listed_without_copies: set[Path] = set()
    areas = []
    print("task      AUC  levels 1-3 listed  with the original  independent listed")
    for task in tasks:
        (original,) = task.glob("original/*.java")
        honest = sorted(task.glob("non-plagiarized/*/*.java"))
        by_level = {level: sorted(task.glob(f"plagiarized/L{level}/*/*.java")) for level in LEVELS}
        copied = [path for level in LEVELS for path in by_level[level]]
        groups = groups_of([original, *honest, *copied], "java")
        listed.update(groups)
        with_original.update(path for path in groups if groups[path] == groups.get(original))
        listed_without_copies.update(groups_of([original, *honest], "java"))
        for copy in copied:
            groups = groups_of([original, *honest, copy], "java")
            if copy in groups and groups[copy] == groups.get(original):
                found_alone.add(copy)
        independent += honest
        for level in LEVELS:
            copies[level] += by_level[level]
        areas.append(auc(original, copied, honest))
        light = [path for level in LIGHT_LEVELS for path in by_level[level]]
        cells = (share(light, listed), share(light, with_original), share(honest, listed))
        print(f"{task.name}  {areas[-1]:.2f}", *(f"{cell:>18}" for cell in cells))

    print(f"\nmean AUC {fmean(areas):.3f}\n\nlevel      listed  with the original  as the only copy")
    for level, paths in copies.items():
        print(f"{level:5}  {share(paths, listed)} {share(paths, with_original):>18} {share(paths, found_alone):>17}")
    print(f"\nindependent: {share(independent, listed)} listed", end="; ")
    print(f"{share(independent, listed_without_copies)} in the classes without copies")
    print("listed:", *(f"{path.parts[-4]}/{path.parent.name}" for path in independent if path in listed))


def c_pack(labs: Sequence[Path]) -> None:
    programs: list[Path] = []
    listed: set[Path] = set()
    for exercise in (exercise for lab in labs for exercise in sorted(lab.iterdir())):
        last = [path for student in sorted(exercise.iterdir()) for path in sorted(student.rglob("*.c"))[-1:]]
        programs += last
        listed.update(groups_of(last, "c"))
    print(f"{share(programs, listed)} programs are listed")


def main(data: Path, names: Sequence[str]) -> None:
    parts = [data / name for name in names] or sorted(path for path in data.iterdir() if path.is_dir())
    measure = ir_plag if (parts[0] / "original").is_dir() else c_pack
    measure(parts)


if __name__ == "__main__":
    if len(sys.argv) < 2:
        sys.exit(__doc__)
    main(Path(sys.argv[1]), sys.argv[2:])
