"""Judging and importing without the command line, on one sandbox for all the tests of a process."""

import os
import textwrap

import pytest

from judge.course.layout import ProblemSet
from judge.engine.evaluate import evaluate
from judge.engine.workbench import Machine, Workbench
from judge.kattis.importing.run import Importer, ImportOptions
from judge.languages.catalog import Catalog
from judge.model.program import Program, SourceFile
from judge.testgen.programs import ProblemPrograms
from judge.testgen.suite import prepare


def quiet(*_):
    pass


def write_files(folder, files):
    """Text is dedented, and None leaves a file out."""
    for name, content in files.items():
        if content is not None:
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            (folder / name).write_bytes(content if isinstance(content, bytes) else textwrap.dedent(content).encode())
    return folder


def snapshot(folder):
    return {str(path.relative_to(folder)): path.is_file() and path.read_bytes() for path in folder.rglob("*")}


class Rig:
    def __init__(self, bench, root):
        self.bench = bench
        self.root = root

    def programs(self, name):
        problem_set = ProblemSet.at(self.root)
        return ProblemPrograms(self.bench, problem_set, problem_set.problem(name))

    def suite(self, name="sum"):
        return prepare(self.programs(name), lambda: b"test", quiet).suite

    def program(self, source, filename="a.py"):
        language = self.bench.catalog.for_file(filename).name
        return Program(language, (SourceFile(filename, textwrap.dedent(source).encode()),))

    def run(self, source, name="sum", filename="a.py"):
        return evaluate(self.bench, self.suite(name), self.program(source, filename))

    def result(self, *args):
        report = self.run(*args)
        return report.verdict, report.score

    def take(self, package, name=None):
        importer = Importer(ProblemSet.at(self.root), self.bench.catalog, lambda: self.bench, quiet)
        return importer.run(package, ImportOptions(name=name, split=False)).problems[0]


@pytest.fixture(scope="session")
def bench(shared_cache):
    workbench = Workbench(Machine(cache_dir=shared_cache, search_path=os.environ["PATH"]), Catalog.load(None), quiet)
    yield workbench
    workbench.close()


@pytest.fixture
def rig(bench, course):
    return Rig(bench, course.root)
