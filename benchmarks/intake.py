"""Times reading a Canvas download with its roster and gradebook: python benchmarks/intake.py

Each student hands in three programs of about 2 kB. Times are CPU seconds, and each class is read in a fresh process.
The exit status is 1 if a student of the large class costs more than twice as much as one of the small class.
"""

import resource
import sys
import tempfile
import time
import zipfile
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

from judge.languages.catalog import Catalog
from judge.lms.downloads.read import read_class
from judge.lms.sheets.apply import apply_sheets
from judge.lms.sheets.gradebook import Gradebook
from judge.model.problem import Group, Problem

SMALL, LARGE = 1_000, 10_000
NAMES = ("sum", "maze", "cut")
SOURCE = "total = sum(map(int, input().split()))  # add them\n" * 40


def write_class(folder: Path, size: int) -> None:
    with zipfile.ZipFile(folder / "download.zip", "w", zipfile.ZIP_DEFLATED) as archive:
        for student in range(size):
            for upload, name in enumerate(NAMES):
                archive.writestr(f"s{student}_{student}_{upload}_{name}.py", f"{SOURCE}print({student})\n")
    rows = "".join(f"s{student},{student},,\n" for student in range(size))
    (folder / "sheet.csv").write_text(f"Student,ID,Section,Homework (1)\n{rows}")


def measure(folder: Path) -> tuple[int, float, int]:
    """The submissions found, the time and the peak memory in MiB."""
    problems = [Problem(name=name, folder=folder, groups=(Group(name="all", points=1, tests=()),)) for name in NAMES]
    catalog = Catalog.load(None)
    start = time.process_time()
    intake = read_class(folder / "download.zip", problems, catalog)
    intake = apply_sheets(intake, folder / "sheet.csv", Gradebook.open(folder / "sheet.csv", None))
    seconds = time.process_time() - start
    return len(intake.submissions), seconds, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss >> 10


def main() -> int:
    costs = []
    for size in (SMALL, LARGE):
        with tempfile.TemporaryDirectory() as name, ProcessPoolExecutor(1, max_tasks_per_child=1) as pool:
            pool.submit(write_class, Path(name), size).result()
            found, seconds, mebibytes = pool.submit(measure, Path(name)).result()
        print(f"{size:,} students, {found:,} submissions: {seconds:.1f} s, {mebibytes} MiB")
        costs.append(seconds / size)
    print(f"a student of the large class costs {costs[1] / costs[0]:.2f} times as much")
    return int(costs[1] > 2 * costs[0])


if __name__ == "__main__":
    sys.exit(main())
