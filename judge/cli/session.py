"""What every command starts from: the problem set, the environment and a workbench, each made on first use."""

import os
import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from functools import cached_property
from pathlib import Path

from msgspec.structs import replace

from judge.course.layout import FOLDERS, ProblemSet, bundled_root
from judge.engine.parallel import Progress
from judge.engine.workbench import Machine, Workbench
from judge.files.spelling import refuse_misspelt
from judge.languages.catalog import FILE as LANGUAGES_FILE
from judge.languages.catalog import Catalog
from judge.model.errors import Diagnostic, InputError, JudgeError
from judge.model.problem import Problem
from judge.model.run import Isolation
from judge.model.suite import Suite
from judge.model.text import visible
from judge.testgen.programs import ProblemPrograms
from judge.testgen.seeds import load_secret
from judge.testgen.suite import Prepared, prepare

APP = "course-judge"


def say(text: str) -> None:
    """A message on standard error. It may quote a student, so nothing in it can steer the terminal."""
    print(visible(text, keep="\n\t"), file=sys.stderr, flush=True)


@contextmanager
def progress_bar(title: str) -> Iterator[Progress]:
    """Drawn on a terminal alone, and only once there is some progress to show."""
    with ExitStack() as stack:
        bars: list[Progress] = []

        def advance(done: int, total: int) -> None:
            if not sys.stderr.isatty():
                return
            if not bars:
                from judge.cli.output.progress import bar

                bars.append(stack.enter_context(bar(title)))
            bars[0](done, total)

        yield advance


def cache_folder() -> Path:
    if chosen := os.environ.get("JUDGE_CACHE_DIR"):
        return Path(chosen).expanduser().resolve()
    import platformdirs

    return platformdirs.user_cache_path(APP).resolve()


def search_path() -> str:
    return os.environ.get("PATH", os.defpath)


class Session:
    def __init__(self, root: Path | None, isolation: Isolation | None, *, warm: bool) -> None:
        self._root = root
        self.isolation = isolation
        self.warm = warm
        self.hidden: list[Path] = []  # add to it before the first use of `bench`
        self._warned: set[str] = set()

    @cached_property
    def _located(self) -> ProblemSet:
        found = ProblemSet.at(self._root) if self._root else ProblemSet.nearest(Path.cwd())
        if found and not (found.root == bundled_root() and found.root.name == "_bundled"):
            return found
        import platformdirs

        return ProblemSet(bundled_root(), platformdirs.user_data_path(APP) / "bundled")

    @cached_property
    def catalog(self) -> Catalog:
        refuse_misspelt(self._located.root / LANGUAGES_FILE)
        return Catalog.load(self._located.root)

    @cached_property
    def problem_set(self) -> ProblemSet:
        return replace(self._located, languages=tuple(self.catalog.names))

    @cached_property
    def cache_dir(self) -> Path:
        return cache_folder()

    @cached_property
    def bench(self) -> Workbench:
        root = self.problem_set.root
        # The set's folders are named too, since each may be a link to somewhere else.
        hidden = (root, *(root / name for name in FOLDERS), self.problem_set.private, *self.hidden)
        machine = Machine(
            cache_dir=self.cache_dir,
            search_path=search_path(),
            isolation=self.isolation,
            warm=self.warm,
            hidden=tuple(path.resolve() for path in hidden),
        )
        return Workbench(machine, self.catalog, self.warn)

    @cached_property
    def secret(self) -> bytes:
        return os.fsencode(os.environ.get("JUDGE_SECRET", "")).strip() or load_secret(self.problem_set.secret_file)

    def programs(self, problem: Problem) -> ProblemPrograms:
        return ProblemPrograms(self.bench, self.problem_set, problem)

    def prepare(self, problem: Problem, jobs: int = 0) -> Prepared:
        try:
            with progress_bar(f"Generating tests for {problem.name}") as progress:
                return prepare(self.programs(problem), lambda: self.secret, progress, jobs)
        except (InputError, JudgeError) as error:
            from judge.authoring.slips import slips

            if hints := [f"hint: {slip}" for slip in slips(problem.folder, tests_only=True)[:3]]:
                kind = InputError if isinstance(error, InputError) else JudgeError
                raise kind("\n".join([str(error), *hints])) from None
            raise

    def suite(self, problem: Problem) -> Suite:
        return self.prepare(problem).suite

    def warn(self, warning: Diagnostic) -> None:
        """Says each warning once."""
        text = str(warning)
        if text not in self._warned:
            self._warned.add(text)
            say(f"warning: {text}")

    def warn_if_unisolated(self) -> None:
        if self.bench.runner.isolation is Isolation.LIMITS:
            self.warn(
                Diagnostic(
                    "there is no isolation, only limits: the program can read and change your files; see judge doctor"
                )
            )

    def close(self) -> None:
        if "bench" in vars(self):
            self.bench.close()
