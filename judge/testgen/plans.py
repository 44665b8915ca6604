"""Expands the entries of a spec into a plan for each test, which says how to get its input and its answer."""

from collections import Counter
from collections.abc import Callable, Iterator

from msgspec import Struct
from msgspec.structs import replace

from judge.course.layout import ANSWER_SUFFIXES, read_test
from judge.course.spec import matching_files
from judge.engine.kinds import call_runner
from judge.languages.reading.source import read_file
from judge.model.problem import RANDOM, Group, Kind, TestSource
from judge.model.suite import Command, TestOptions
from judge.testgen.programs import ProblemPrograms, cleaned
from judge.testgen.seeds import seed_for


class TestPlan(Struct, frozen=True, kw_only=True):
    name: str = ""
    group: str = ""
    title: str = ""
    origin: str
    options: TestOptions
    generator: Command | None = None
    input: str = ""  # the hashes of what the teacher gave
    answer: str = ""


class Planner:
    """It puts what the teacher gave into the cache, and gathers the hashes in `stored`."""

    def __init__(self, programs: ProblemPrograms, secret: Callable[[], bytes]) -> None:
        self._programs = programs
        self._problem = programs.problem
        self._secret = secret
        self._drawn: Counter[str] = Counter()  # how many tests each command has made
        self.stored: set[str] = set()

    def plans(self, group: Group) -> Iterator[TestPlan]:
        plans = [plan for source in group.tests for plan in self._titled(group, source)]
        width = max(2, len(str(len(plans))))
        for number, plan in enumerate(plans, 1):
            suffix = f"-{plan.name}" if plan.name else ""
            yield replace(plan, group=group.name, name=f"{group.name}/{number:0{width}}{suffix}")

    def _titled(self, group: Group, source: TestSource) -> list[TestPlan]:
        """The tests of one entry. Several share its name by number."""
        plans = list(self._expand(source, self.options(group, source)))
        if not source.name:
            return plans
        if len(plans) == 1:
            return [replace(plans[0], title=source.name)]
        return [replace(plan, title=f"{source.name} {plan.title or number}") for number, plan in enumerate(plans, 1)]

    def options(self, group: Group, source: TestSource) -> TestOptions:
        options = TestOptions(checker_args=group.checker_args, memcheck=group.memcheck)
        if not source.has_setup:
            return options
        has_reference = self._programs.problem_set.reference(self._problem.name) is not None
        return replace(
            options,
            args=source.args or (),
            given=self._data_files(source.given),
            writes=self._data_files(source.writes),
            exit=source.exit,
            matches=source.matches,
            compares_output=source.answer is not None or (source.matches is None and has_reference),
        )

    def _data_files(self, paths: dict[str, str]) -> tuple[tuple[str, str], ...]:
        return tuple((name, self._put(cleaned(read_file(self._problem.folder / path)))) for name, path in paths.items())

    def _expand(self, source: TestSource, options: TestOptions) -> Iterator[TestPlan]:
        if source.command is not None:
            yield from self._generated(source.command, source.count, options)
        elif source.files is not None:
            for path in matching_files(self._problem.folder, source.files):
                if path.suffix not in ANSWER_SUFFIXES:  # a pattern such as data/* matches the answers too
                    data, answer = read_test(path)
                    origin = str(path).removeprefix(f"{self._problem.folder}/")
                    own = replace(options, compares_output=options.compares_output or answer is not None)
                    yield replace(self._given(origin, data, self.stored_answer(data, answer, own), own), name=path.stem)
        elif source.unit is not None:
            from judge.testgen.units import unit_plans

            yield from unit_plans(self._programs, source.unit, options, self._put)
        elif source.call is not None:
            yield self._given("problem.yaml", source.call.encode(), self._call_answer(source), options)
        else:
            data = (source.input or "").encode()
            answer = None if source.answer is None else source.answer.encode()
            yield self._given("problem.yaml", data, self.stored_answer(data, answer, options), options)

    def stored_answer(self, data: bytes, answer: bytes | None, options: TestOptions) -> bytes | None:
        """The answer that a test expects, given what the teacher stored as its printed output."""
        if answer is None:
            return None
        if self._problem.kind is Kind.CALL:
            return self._call_answer(TestSource(answer=answer.decode(errors="replace")))
        return self._programs.without_prompts(data, answer, options)

    def _call_answer(self, source: TestSource) -> bytes | None:
        return call_runner(self._programs.bench.catalog.get(self._problem.library_language)).typed_answer(source)

    def _generated(self, command: str, count: int, options: TestOptions) -> Iterator[TestPlan]:
        answer = "" if options.compares_output else self._put(b"")
        # Entries with one template get different calls, so that a shown group gives no hidden one away.
        first = self._drawn[command] if command.startswith(RANDOM) else 0
        self._drawn[command] += count
        for repeat in range(first, first + count):
            seed = seed_for(self._secret(), self._problem.name, command, repeat) if "{seed}" in command else 0
            yield TestPlan(
                origin=command, options=options, generator=self._programs.generator(command, seed), answer=answer
            )

    def _given(self, origin: str, data: bytes, answer: bytes | None, options: TestOptions) -> TestPlan:
        if not options.compares_output:
            answer = b""
        return TestPlan(
            origin=origin, options=options, input=self._put(data), answer="" if answer is None else self._put(answer)
        )

    def _put(self, data: bytes) -> str:
        return self._programs.bench.cache.put_blob(data, self.stored)
