"""Imports a Kattis/ICPC package of the legacy or the 2025-09 format."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from msgspec.structs import replace

from judge.authoring.draft import Draft
from judge.authoring.scaffold import title_from
from judge.course.spec import SPEC_FILE
from judge.files.cache import content_hash
from judge.files.formats import refuse_newer
from judge.files.yamlfile import Document
from judge.kattis.extras import EXTRAS_FILE, FORMAT, Extras, contents_digest
from judge.kattis.format import file_name, language_codes, unique
from judge.kattis.importing.cases import copy_samples, copy_tests, smallest
from judge.kattis.importing.groupplan import GroupPlan, split_shown
from judge.kattis.importing.metadata import read_metadata
from judge.kattis.importing.package import Package
from judge.kattis.importing.programs import ProgramCopier
from judge.kattis.importing.runner import DraftRunner
from judge.kattis.importing.scoring import plan_exported_groups, plan_groups, split_by_flags
from judge.kattis.importing.statement import copy_statement
from judge.kattis.importing.submissions import ExampleSubmission, copy_submissions
from judge.kattis.importing.testdata import KattisCase, KattisTestData, read_testdata
from judge.kattis.importing.validators import InputValidators, comparison_keys
from judge.languages.catalog import Catalog
from judge.model.problem import SAMPLE, Group, LanguageSettings, Spec, TestSource
from judge.model.run import Limits
from judge.model.units import show_seconds

_HIDDEN_SAMPLES = "data/examples"  # stands for a group, and is no folder of the package
# The reference answers new tests, so speed counts, and so does a compiler that is at hand.
_REFERENCE_ORDER = {".cpp": 0, ".cc": 0, ".c": 0, ".py": 1}


class KattisImporter:
    """Fills a draft from a package."""

    def __init__(self, package: Package, draft: Draft, catalog: Catalog, show: int = 0) -> None:
        """`show` is the number of hidden tests that students are to see."""
        self._show = show
        self._package = package
        self._draft = draft
        self._catalog = catalog
        self._metadata = read_metadata(package)
        self._extras = _read_extras(package)
        self._programs = ProgramCopier(package, self._metadata, draft, catalog)

    def run(self, prepare: Callable[[Spec], DraftRunner], language: str) -> None:
        """Copies everything into the draft and writes its spec. `language` is that of the course's statements."""
        package, draft, metadata, extras = self._package, self._draft, self._metadata, self._extras
        data = read_testdata(package, metadata)
        hidden, examples_text = copy_samples(package, draft, data.sample, interactive=metadata.interactive)
        samples = [case for case in data.sample.cases() if case not in hidden]
        exported = _is_unedited_export(package, extras)
        plans = self._plan_groups(data, hidden, exported=exported)

        first_cases = samples[:1] + [plan.cases[0] for plan in plans if plan.cases]
        flags = [self._output_flags(case) for case in first_cases]
        keys = comparison_keys(package, metadata, self._programs, draft, flags, extras)
        has_program = "checker" in keys or "interactor" in keys
        groups = self._copy_groups(plans, flags[0] if has_program else None)
        title = copy_statement(package, metadata, draft, language, examples_text, exported=exported)
        spec = Spec(
            title=title or title_from(draft.name),
            limits=Limits(metadata.time or Limits().time, metadata.memory, metadata.output),
            attachments=self._attachments(),
            allowed_languages=self._allowed_languages(),
            languages=self._language_settings(),
            allow_prompts=extras.allow_prompts,
            files=extras.files,
            groups=groups,
            **keys,
        )
        examples = copy_submissions(package, self._programs, metadata, sum(group.points for group in groups))

        cases = {SAMPLE: samples}
        for group, plan in zip(groups, plans, strict=True):
            cases[group.name] = list(plan.cases)
        validators = InputValidators(package, draft, self._programs, cases)
        runner = validators.add_to(spec, prepare)
        runner.check_builds()
        validators.copy_invalid_inputs(runner.programs)
        spec = self._fit_time_limit(runner, examples)
        self._choose_reference(runner, examples)
        if any(example.scores for example in examples):
            folders = {group.name: plan.path for group, plan in zip(groups, plans, strict=True)}
            prepare(spec).check_scores(examples, folders)
        self._write_spec(spec)

    def _write_spec(self, spec: Spec) -> None:
        """Writes it so that the course's defaults decide only what the format leaves to the judging system."""
        draft = self._draft
        draft.write_spec(spec)
        if "allow_prompts" in draft.course_defaults and not spec.allow_prompts:
            draft.write(SPEC_FILE, (draft.folder / SPEC_FILE).read_bytes() + b"allow_prompts: false\n")
        if "allowed_languages" in draft.course_defaults and not spec.allowed_languages:
            self._package.note("the package allows any language, so the course's allowed_languages hold")
        if "languages" in draft.course_defaults:
            self._package.note("the course's settings by language hold; the examples were tried without them")

    def _plan_groups(self, data: KattisTestData, hidden: list[KattisCase], *, exported: bool) -> list[GroupPlan]:
        """The problem's groups. The `hidden` samples become a first one, which is required wherever samples are."""
        package, metadata = self._package, self._metadata
        plans = plan_exported_groups(package, metadata, data) if exported else plan_groups(package, metadata, data)
        if hidden:
            package.note(
                "some samples are judged as the hidden group 'examples', and the statement shows their stand-ins"
            )
            for index, plan in enumerate(plans):
                if SAMPLE in plan.requires:
                    plans[index] = replace(plan, requires=(*plan.requires, _HIDDEN_SAMPLES))
            plans.insert(0, GroupPlan(_HIDDEN_SAMPLES, tuple(hidden), 0))
        plans = split_by_flags(plans, package, metadata)
        return split_shown(plans, self._tests_to_show(plans)) if self._show else plans

    def _tests_to_show(self, plans: list[GroupPlan]) -> list[str]:
        """The paths of the smallest tests that can leave their group."""
        movable = [plan for plan in plans if plan.path != _HIDDEN_SAMPLES]
        if self._metadata.custom_score and any(plan.scoring == "all" for plan in movable):
            self._package.note("--show passes over the groups that earn the lowest of their tests' scores")
            movable = [plan for plan in movable if plan.scoring == "each"]
        tests = [(f"{case.path}.in", f"{case.path}.ans") for plan in movable for case in plan.cases]
        return [given.removesuffix(".in") for given, _ in smallest(self._package, tests, self._show)]

    def _output_flags(self, case: KattisCase) -> tuple[str, ...]:
        return self._metadata.flags + case.inherited.output_flags()

    def _fit_time_limit(self, runner: DraftRunner, examples: list[ExampleSubmission]) -> Spec:
        """The spec with a time limit from the examples, or with the languages that can keep a stated one."""
        spec = runner.spec
        if self._metadata.time is not None:
            if EXTRAS_FILE in self._package:  # our own exports were timed under CPython
                return spec
            return replace(spec, allowed_languages=runner.languages_that_fit(examples))
        if limit := runner.time_limit(examples, self._metadata):
            return replace(spec, limits=replace(spec.limits, time=limit))
        default = show_seconds(spec.limits.time)
        self._package.note(
            f"no time limit is stated and no accepted example could be timed: check that {default} suits"
        )
        return spec

    def _copy_groups(self, plans: list[GroupPlan], usual_flags: tuple[str, ...] | None) -> tuple[Group, ...]:
        """Copies each group's tests. `usual_flags` are those in the checker's command, or None without a checker."""
        names = {SAMPLE: SAMPLE}  # by path in the package
        taken_names = {SAMPLE}
        taken_folders: set[str] = set()
        groups = []
        for plan in plans:
            exported = self._extras.groups.get(plan.path)
            name = unique(exported.name if exported else _group_name(plan.path), taken_names)
            names[plan.path] = name
            pattern = self._copy_cases(plan.cases, unique(file_name(name), taken_folders))
            flags = self._output_flags(plan.cases[0])
            show = exported.show if exported else "never"
            group = Group(
                name=name,
                points=round(self._points(plan), 9),
                tests=(TestSource(files=pattern),),
                scoring=plan.scoring,
                hint=exported.hint if exported else "",
                show="always" if plan.shown else show,
                requires=tuple(names[path] for path in plan.requires),
                checker_args=None if usual_flags in (None, flags) else flags,
            )
            groups.append(group)
        return tuple(groups)

    def _copy_cases(self, cases: tuple[KattisCase, ...], folder: str) -> str:
        tests = []
        for case in cases:
            answer = f"{case.path}.ans"
            tests.append((f"{case.path}.in", answer if answer in self._package else None))
        return copy_tests(self._package, self._draft, folder, tests)

    def _points(self, plan: GroupPlan) -> float:
        """A group's points. A pass-fail problem that we exported gets back those that it had."""
        if plan.points and not self._metadata.scoring and self._extras.points is not None:
            return self._extras.points
        return plan.points

    def _attachments(self) -> tuple[str, ...]:
        paths = self._package.under("attachments")
        for path in paths:
            self._draft.write(path, self._package.read(path))
        return ("attachments/**",) if paths else ()

    def _allowed_languages(self) -> tuple[str, ...]:
        codes = self._metadata.languages
        known = tuple(name for name in self._catalog.names if set(language_codes(name)) & set(codes))
        if codes and not known:
            raise self._package.error("problem.yaml", f"allows only {', '.join(codes)}, which the set does not have")
        return known or tuple(name for name in self._extras.allowed_languages if name in self._catalog.names)

    def _language_settings(self) -> dict[str, LanguageSettings]:
        stated = self._extras.languages.items()  # a path from there could lead anywhere
        settings = {name: replace(own, include=None) for name, own in stated if name in self._catalog.names}
        for name in self._allowed_languages() or self._catalog.names:
            folders = (f"include/{code}" for code in (*language_codes(name), "default"))
            if folder := next((folder for folder in folders if self._package.under(folder)), None):
                for path, data in self._programs.files(folder).items():
                    self._draft.write(f"{folder}/{path}", data)
                settings[name] = replace(settings.get(name, LanguageSettings()), include=folder)
        return settings

    def _choose_reference(self, runner: DraftRunner, examples: list[ExampleSubmission]) -> None:
        """Makes an accepted example of one file the reference, if it passes every test here."""
        # With a validator of its own, a package's answers need not be what a solution prints.
        if (self._metadata.custom and runner.suite.rules.commands) or self._package.under("include"):
            return
        candidates = [each for each in examples if each.accepted and (self._draft.folder / each.path).is_file()]
        candidates.sort(key=lambda each: _REFERENCE_ORDER.get(Path(each.path).suffix, 2))
        for example in candidates:
            if runner.passes(example):
                path = self._draft.folder / example.path
                self._draft.write_reference(path.suffix, path.read_bytes())
                return
        if candidates:
            self._package.note("there is no reference, since no accepted example passes every test here")


def _group_name(path: str) -> str:
    """A name for the group in this folder of the package."""
    relative = path.replace("//", "/").removeprefix("data/secret/").removeprefix("data/")
    name = file_name(relative.replace("/", "-"))
    return name[-50:].lstrip(".-") or "tests"


def _is_unedited_export(package: Package, extras: Extras) -> bool:
    if not extras.contents:
        return False
    hashes = {path: content_hash(package.peek(path)) for path in package.under("")}
    return extras.contents == contents_digest(hashes)


def _read_extras(package: Package) -> Extras:
    if EXTRAS_FILE not in package:
        return Extras(format=FORMAT)
    path = package.source / EXTRAS_FILE
    data = package.text(EXTRAS_FILE).encode()
    return Document(path, Extras, data=data, check_format=partial(refuse_newer, path, known=FORMAT)).value
