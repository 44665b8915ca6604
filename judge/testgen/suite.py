"""Makes a problem's tests. Only what is stale is made again, and a failure leaves the earlier tests whole."""

from collections.abc import Callable, Iterator

from msgspec import Struct
from msgspec.structs import replace

from judge.course.layout import read_test
from judge.course.spec import matching_files
from judge.engine.included import load_included
from judge.engine.parallel import Progress, as_finished, cores
from judge.files.writing import locked
from judge.model.errors import Diagnostic, InputError, JudgeError
from judge.model.problem import SAMPLE, Group, Sample, TestSource
from judge.model.program import digest
from judge.model.suite import Command, Suite, Test
from judge.model.text import listed
from judge.model.units import show_size
from judge.testgen.hidden import OWN_TESTS, Entry, HiddenFolder
from judge.testgen.programs import ProblemPrograms, Rejection, identity
from judge.testgen.seeds import seed_for


class Prepared(Struct, frozen=True):
    suite: Suite
    made: int  # how many hidden tests were stale


class _Recipe(Struct, frozen=True, kw_only=True):
    """How to get one hidden test."""

    name: str = ""
    group: str
    origin: str
    generator: Command | None = None
    input: str = ""  # the hashes of what the teacher gave
    answer: str = ""


def prepare(programs: ProblemPrograms, secret: Callable[[], bytes], progress: Progress, jobs: int = 0) -> Prepared:
    """The secret is asked for only if some generator takes a seed."""
    return _Maker(programs, secret).prepare(progress, jobs or cores())


class _Maker:
    def __init__(self, programs: ProblemPrograms, secret: Callable[[], bytes]) -> None:
        self._programs = programs
        self._problem = programs.problem
        self._cache = programs.bench.cache
        self._secret = secret
        self._validators = {g.name: [*map(identity, programs.validators(g.name))] for g in programs.problem.groups}
        self._inputs: dict[str, str] = {}
        self._answers: dict[str, str] = {}
        self._checked: set[str] = set()

    def prepare(self, progress: Progress, jobs: int) -> Prepared:
        problem, programs = self._problem, self._programs
        recipes = [recipe for group in problem.groups for recipe in self._recipes(group)]
        samples = [self._sample(sample) for sample in programs.problem_set.samples(problem.name)]
        path = programs.problem_set.hidden_folder(problem.name)
        with locked(path):
            folder = HiddenFolder(path, self._cache)
            self._learn(folder)
            entries = {recipe.name: self._known(recipe) for recipe in recipes}
            stale = [r for r in recipes if not (entries[r.name].checked_by and entries[r.name].answer)]
            if stale:
                for done, (recipe, entry) in enumerate(as_finished(self._make, stale, jobs), 1):
                    entries[recipe.name] = entry
                    progress(done, len(stale))
            folder.update(entries)
        if folder.kept:
            words = f"files that the judge did not make were in the way, and are now {listed(folder.kept)}"
            programs.bench.warn(Diagnostic(words, str(path), fix=OWN_TESTS))
        args = {group.name: group.checker_args for group in problem.groups}
        hidden = [
            Test(r.name, r.group, entries[r.name].input, entries[r.name].answer, r.origin, args[r.group])
            for r in recipes
        ]
        checker = programs.command("checker", problem.checker) if problem.checker else None
        interactor = programs.command("interactor", problem.interactor) if problem.interactor else None
        suite = Suite(problem, (*samples, *hidden), checker, interactor, load_included(problem))
        self._check_answer_sizes(suite)
        return Prepared(suite, len(stale))

    def _recipes(self, group: Group) -> Iterator[_Recipe]:
        recipes = [recipe for source in group.tests for recipe in self._expand(group.name, source)]
        width = max(2, len(str(len(recipes))))
        for number, recipe in enumerate(recipes, 1):
            suffix = f"-{recipe.name}" if recipe.name else ""
            yield replace(recipe, name=f"{group.name}/{number:0{width}}{suffix}")

    def _expand(self, group: str, source: TestSource) -> Iterator[_Recipe]:
        def given(name: str, origin: str, data: bytes, answer: bytes | None) -> _Recipe:
            answer_hash = "" if answer is None else self._cache.put_blob(answer)
            return _Recipe(name=name, group=group, origin=origin, input=self._cache.put_blob(data), answer=answer_hash)

        if source.input is not None:
            answer = None if source.answer is None else source.answer.encode()
            yield given("", "problem.yaml", source.input.encode(), answer)
        elif source.files is not None:
            for path in matching_files(self._problem.folder, source.files):
                if path.suffix not in (".ans", ".out"):  # a pattern such as data/* matches the answers too
                    origin = str(path).removeprefix(f"{self._problem.folder}/")
                    yield given(path.stem, origin, *read_test(path))
        elif (text := source.generate) is not None:
            for repeat in range(source.count):
                seed = seed_for(self._secret(), self._problem.name, text, repeat) if "{seed}" in text else 0
                yield _Recipe(group=group, origin=text, generator=self._programs.generator(text, seed))

    def _sample(self, sample: Sample) -> Test:
        name, data = f"{SAMPLE}/{sample.name}", self._cache.put_blob(sample.input)
        answer = sample.answer
        if answer is None:
            answer = self._cache.remember(self._programs.answer_key(data), bytes, lambda: self._answer(name, data))
        return Test(name, SAMPLE, data, self._cache.put_blob(answer), f"{name}.in")

    def _learn(self, folder: HiddenFolder) -> None:
        """Earlier work is found by what it was made from, so renamed and reordered tests are not made again."""
        for entry in folder.entries.values():
            self._inputs[entry.made_from] = entry.input
            self._answers[entry.answered_by] = entry.answer
            self._checked.add(entry.checked_by)

    def _known(self, recipe: _Recipe, input_hash: str = "") -> Entry:
        """As much of a test as can be had without running anything."""
        made_from = identity(recipe.generator) if recipe.generator else ""
        input_hash = input_hash or recipe.input or self._inputs.get(made_from, "")
        if not input_hash:
            return Entry(made_from=made_from)
        answered_by = "" if recipe.answer else self._programs.answer_key(input_hash)
        check = self._check_key(recipe, input_hash)
        return Entry(
            input=input_hash,
            answer=recipe.answer or self._answers.get(answered_by, ""),
            made_from=made_from,
            checked_by=check if check in self._checked else "",
            answered_by=answered_by,
        )

    def _check_key(self, recipe: _Recipe, input_hash: str) -> str:
        return digest(self._validators[recipe.group], input_hash)

    def _make(self, recipe: _Recipe) -> Entry:
        entry = self._known(recipe)
        if recipe.generator and not entry.input:
            entry = self._known(recipe, self._cache.put_blob(self._programs.generate(recipe.generator)))
        if not entry.checked_by:
            if complaint := self._programs.validate(self._cache.blob(entry.input), recipe.group):
                # A generator is a staff program that failed; a typed test is the teacher's input.
                kind = JudgeError if recipe.generator else InputError
                raise kind(f"test {recipe.name} (from {recipe.origin}) is not valid: {complaint}") from Rejection(
                    complaint
                )
            entry = replace(entry, checked_by=self._check_key(recipe, entry.input))
        if not entry.answer:
            label = f"{recipe.name} (from {recipe.origin})"
            entry = replace(entry, answer=self._cache.put_blob(self._answer(label, entry.input)))
        return entry

    def _answer(self, label: str, input_hash: str) -> bytes:
        try:
            return self._programs.answer(self._cache.blob(input_hash))
        except JudgeError as error:
            raise JudgeError(f"on test {label}, {error}") from None

    def _check_answer_sizes(self, suite: Suite) -> None:
        if suite.checker or suite.interactor:
            return
        limit = self._problem.limits.output
        for test in suite.tests:
            if (size := self._cache.blob_size(test.answer)) > limit:
                raise InputError(
                    f"the answer to test {test.name} of {self._problem.name} has {show_size(size)}, so no program "
                    f"could stay within the output limit of {show_size(limit)}; raise limits.output"
                )
