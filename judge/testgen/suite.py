"""Makes a problem's tests. Only what is stale is made again, and a failure leaves the earlier tests whole."""

from collections.abc import Callable, Sequence

from msgspec import Struct
from msgspec.structs import replace

from judge.course.layout import answer_file
from judge.course.spec import matching_files
from judge.engine.parallel import Progress, as_finished
from judge.files.writing import change_stamp, locked
from judge.model.errors import Diagnostic, InputError, JudgeError
from judge.model.problem import SAMPLE, Kind, Sample
from judge.model.program import digest
from judge.model.suite import Suite, Test, TestOptions
from judge.model.text import listed
from judge.model.units import show_size
from judge.testgen.hidden import OWN_TESTS, HiddenFolder, ManifestEntry
from judge.testgen.plans import Planner, TestPlan
from judge.testgen.programs import ProblemPrograms, Rejection, identity
from judge.testgen.rules import empty_suite


class Prepared(Struct, frozen=True):
    suite: Suite
    made: int  # how many hidden tests were stale


def prepare(programs: ProblemPrograms, secret: Callable[[], bytes], progress: Progress) -> Prepared:
    """The secret is asked for only if some generator takes a seed."""
    return _SuiteBuilder(programs, secret).prepare(progress)


def sample_suite(programs: ProblemPrograms) -> Suite:
    """The problem's suite with its samples alone. It makes no hidden test, and needs no secret."""
    return _SuiteBuilder(programs, bytes).samples_alone()


def fingerprint(programs: ProblemPrograms) -> str | None:
    """Changes whenever the suite could. It reads the problem's programs, but of the tests only their time stamps.

    It is None where only `prepare` can tell.
    """
    problem, problem_set = programs.problem, programs.problem_set
    sources = [source for group in problem.groups for source in group.tests]
    inputs = matching_files(problem_set.sample_folder(problem.name), "*.in")
    for source in sources:
        inputs += matching_files(problem.folder, source.files) if source.files else []
    named = [path for source in sources for path in (*source.given.values(), *source.writes.values())]
    inputs += [problem.folder / path for path in named]
    inputs += [problem.folder / problem.starter] if problem.library and problem.starter else []
    for unit in filter(None, (source.unit for source in sources)):
        from judge.testgen.unit_files import watched_files

        inputs += watched_files(programs, unit)
    stamp = change_stamp([problem_set.secret_file, *inputs, *filter(None, map(answer_file, inputs))])
    try:
        commands = [programs.command("generator", source.command) for source in sources if source.command]
        commands += [command for group in problem.groups for command in programs.validators(group.name)]
        commands += [programs.reference] if problem_set.reference(problem.name) else []
        return stamp and digest(stamp, problem.groups, commands, empty_suite(programs))
    except InputError:
        return None


class _SuiteBuilder:
    def __init__(self, programs: ProblemPrograms, secret: Callable[[], bytes]) -> None:
        self._programs = programs
        self._problem = programs.problem
        self._cache = programs.bench.cache
        self._planner = Planner(programs, secret)
        self._validators = {g.name: [*map(identity, programs.validators(g.name))] for g in programs.problem.groups}
        self._inputs: dict[str, str] = {}
        self._answers: dict[str, str] = {}
        self._checked: set[str] = set()

    def prepare(self, progress: Progress) -> Prepared:
        problem, programs = self._problem, self._programs
        if problem.library:
            from judge.testgen.calls import check_language

            check_language(programs)
        plans = [plan for group in problem.groups for plan in self._planner.plans(group)]
        given = programs.problem_set.samples(problem.name)
        path = programs.problem_set.hidden_folder(problem.name)
        with locked(path):
            folder = HiddenFolder(path, self._cache, self._planner.stored)
            self._learn(folder)
            entries = {plan.name: self._known(plan) for plan in plans}
            stale = [plan for plan in plans if not entries[plan.name].complete]
            if problem.library:
                self._check_calls(given, plans)
            samples = [self._sample(sample) for sample in given]
            if stale:
                for done, (plan, entry) in enumerate(as_finished(self._make, stale, programs.bench.machine.jobs), 1):
                    entries[plan.name] = entry
                    progress(done, len(stale))
            folder.update(entries)
        if folder.kept:
            words = f"files that the judge did not make were in the way, and are now {listed(folder.kept)}"
            programs.bench.warn(Diagnostic(words, str(path), fix=OWN_TESTS))
        hidden = []
        for plan in plans:
            entry = entries[plan.name]
            hidden.append(Test(plan.name, plan.group, entry.input, entry.answer, plan.origin, plan.options, plan.title))
        suite = replace(empty_suite(programs), tests=(*samples, *hidden))
        self._cache.hold(suite, suite.blobs)
        self._check_answer_sizes(suite)
        return Prepared(suite, len(stale))

    def samples_alone(self) -> Suite:
        given = self._programs.problem_set.samples(self._problem.name)
        if self._problem.library:
            self._programs.expect_calls([sample.input for sample in given])
        suite = replace(empty_suite(self._programs), tests=tuple(map(self._sample, given)))
        self._cache.hold(suite, suite.blobs)
        return suite

    def _check_calls(self, samples: Sequence[Sample], plans: Sequence[TestPlan]) -> None:
        """Generates the calls first, so that one build of the reference can check and answer them all."""
        from judge.testgen.calls import CallChecker, PlannedCall

        programs = self._programs
        plans = [plan for plan in plans if plan.options.kind in (None, Kind.CALL)]
        unmade = [plan.generator for plan in plans if plan.generator and not self._known(plan).input]
        for generator, data in as_finished(programs.generate, unmade, programs.bench.machine.jobs):
            self._inputs[identity(generator)] = self._cache.put_blob(data)
        folder = programs.problem_set.sample_folder(self._problem.name)
        calls = [PlannedCall(each.input, f"{SAMPLE}/{each.name}", f"{folder}/{each.name}.in") for each in samples]
        for plan in plans:
            text = self._cache.blob(self._known(plan).input)
            answer = self._cache.blob(plan.answer) if plan.answer else b""
            calls.append(PlannedCall(text, plan.name, plan.origin, plan.generator is not None, answer))
        if calls:
            programs.expect_calls([call.text for call in calls])
            CallChecker(programs, calls).check()

    def _sample(self, sample: Sample) -> Test:
        name, data = f"{SAMPLE}/{sample.name}", self._cache.put_blob(sample.input)
        answer = self._planner.stored_answer(sample.input, sample.answer, TestOptions())
        if answer is None:
            answer = self._cache.remember(
                self._programs.answer_key(data), bytes, lambda: self._answer(name, data, TestOptions())
            )
        return Test(name, SAMPLE, data, self._cache.put_blob(answer), f"{name}.in")

    def _learn(self, folder: HiddenFolder) -> None:
        """Earlier work is found by what it was made from, so renamed and reordered tests are not made again."""
        for entry in folder.entries.values():
            self._inputs[entry.made_from] = entry.input
            self._answers[entry.answered_by] = entry.answer
            self._checked.add(entry.checked_by)

    def _known(self, plan: TestPlan, input_hash: str = "") -> ManifestEntry:
        """As much of a test as can be had without running anything."""
        made_from = identity(plan.generator) if plan.generator else ""
        input_hash = input_hash or plan.input or self._inputs.get(made_from, "")
        if not input_hash:
            return ManifestEntry(made_from=made_from)
        answered_by = "" if plan.answer else self._programs.answer_key(input_hash, plan.options)
        check = self._check_key(plan, input_hash)
        return ManifestEntry(
            input=input_hash,
            answer=plan.answer or self._answers.get(answered_by, ""),
            made_from=made_from,
            checked_by=check if check in self._checked else "",
            answered_by=answered_by,
        )

    def _check_key(self, plan: TestPlan, input_hash: str) -> str:
        return digest(self._validators[plan.group], input_hash)

    def _make(self, plan: TestPlan) -> ManifestEntry:
        entry = self._known(plan)
        if plan.generator and not entry.input:
            entry = self._known(plan, self._cache.put_blob(self._programs.generate(plan.generator)))
        if not entry.checked_by:
            is_input = plan.options.kind is not Kind.UNIT
            if is_input and (complaint := self._programs.validate(self._cache.blob(entry.input), plan.group)):
                # A generator is a program that failed; a typed test is the teacher's input.
                kind = JudgeError if plan.generator else InputError
                raise kind(f"test {plan.name} (from {plan.origin}) is not valid: {complaint}") from Rejection(complaint)
            entry = replace(entry, checked_by=self._check_key(plan, entry.input))
        if not entry.answer:
            label = f"{plan.name} (from {plan.origin})"
            entry = replace(entry, answer=self._cache.put_blob(self._answer(label, entry.input, plan.options)))
        return entry

    def _answer(self, label: str, input_hash: str, options: TestOptions) -> bytes:
        try:
            return self._programs.answer(self._cache.blob(input_hash), options=options)
        except JudgeError as error:
            raise JudgeError(f"on test {label}, {error}") from None

    def _check_answer_sizes(self, suite: Suite) -> None:
        if suite.rules.commands:
            return
        limit = self._problem.limits.output
        for test in suite.tests:
            if (size := self._cache.blob_size(test.answer)) > limit:
                raise InputError(
                    f"the answer to test {test.name} of {self._problem.name} has {show_size(size)}, so no program "
                    f"could stay within the output limit of {show_size(limit)}; raise limits.output"
                )
