"""Imports a Kattis/ICPC package of the legacy or the 2025-09 format."""

import tempfile
from functools import partial
from pathlib import Path

from msgspec.structs import replace

from judge.authoring.draft import Draft
from judge.authoring.scaffold import title_from
from judge.files.formats import refuse_newer
from judge.files.yamlfile import Document
from judge.kattis.extras import EXTRAS_FILE, FORMAT, Extras
from judge.kattis.format import file_name, language_codes, unique
from judge.kattis.importing.cases import copy_tests
from judge.kattis.importing.comparison import comparison_keys
from judge.kattis.importing.exported import exported_parts, is_untouched
from judge.kattis.importing.metadata import read_metadata
from judge.kattis.importing.package import Package
from judge.kattis.importing.programs import Programs
from judge.kattis.importing.samples import copy_samples
from judge.kattis.importing.scoring import Part, scored_parts, split_by_flags
from judge.kattis.importing.statement import copy_statement
from judge.kattis.importing.submissions import Example, copy_submissions
from judge.kattis.importing.testdata import read_testdata
from judge.kattis.importing.trial import Trial
from judge.kattis.importing.validators import Validators
from judge.languages.catalog import Catalog
from judge.model.errors import InputError
from judge.model.problem import SAMPLE, Group, LanguageSettings, Spec, TestSource
from judge.model.run import Limits
from judge.model.suite import Suite
from judge.model.units import show_seconds

_HIDDEN_SAMPLES = "data/examples"  # stands for a group, and is no folder of the package


class KattisImport:
    def __init__(self, package: Package, draft: Draft, catalog: Catalog) -> None:
        self._package = package
        self._draft = draft
        self._catalog = catalog
        self._metadata = read_metadata(package)
        self._extras = _read_extras(package)
        self._programs = Programs(package, self._metadata, draft, catalog)

    def run(self, trial: Trial, language: str) -> Spec:
        """`language` is that of the course's statements."""
        package, draft, metadata, extras = self._package, self._draft, self._metadata, self._extras
        data = read_testdata(package, metadata)
        hidden, examples_text = copy_samples(package, draft, data.sample, interactive=metadata.interactive)
        samples = [case for case in data.sample.cases() if case not in hidden]
        untouched = is_untouched(package, extras)
        parts = (exported_parts if untouched else scored_parts)(package, metadata, data)
        if hidden:
            package.note(
                "some samples are judged as the hidden group 'examples', and the statement shows their stand-ins"
            )
            parts = [replace(p, requires=(*p.requires, _HIDDEN_SAMPLES)) if SAMPLE in p.requires else p for p in parts]
            parts.insert(0, Part(_HIDDEN_SAMPLES, tuple(hidden), 0))
        parts = split_by_flags(parts, package, metadata)
        flags = [
            metadata.flags + cases[0].chain.output_flags() for cases in (samples, *(p.cases for p in parts)) if cases
        ]
        keys = comparison_keys(package, metadata, self._programs, draft, flags, extras)
        groups = self._groups(parts, flags[0] if keys.keys() & {"checker", "interactor"} else None)
        title = copy_statement(package, metadata, draft, language, examples_text, exported=untouched)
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
        examples = copy_submissions(package, self._programs, legacy=metadata.legacy)
        cases = {SAMPLE: samples} | {group.name: list(part.cases) for group, part in zip(groups, parts, strict=True)}
        validators = Validators(package, draft, self._programs, cases)
        spec, suite = validators.suite(spec, trial)
        trial.check_builds(suite)
        validators.copy_invalid_inputs(suite, trial)
        spec = self._timed(spec, suite, examples, trial)
        self._choose_reference(suite, examples, trial)
        return spec

    def _timed(self, spec: Spec, suite: Suite, examples: list[Example], trial: Trial) -> Spec:
        package, metadata = self._package, self._metadata
        if metadata.time is not None:
            # Our own exports were timed under CPython.
            exported = EXTRAS_FILE in package
            return spec if exported else replace(spec, allowed_languages=trial.languages_that_fit(suite, examples))
        if limit := trial.time_limit(suite, examples, metadata):
            return replace(spec, limits=replace(spec.limits, time=limit))
        default = show_seconds(spec.limits.time)
        package.note(f"no time limit is stated and no accepted example could be timed: check that {default} suits")
        return spec

    def _groups(self, parts: list[Part], usual_flags: tuple[str, ...] | None) -> tuple[Group, ...]:
        """`usual_flags` are those in the checker's command, or None if there is no checker."""
        names, taken, folders = {SAMPLE: SAMPLE}, {SAMPLE}, set[str]()
        groups = []
        for part in parts:
            known = self._extras.groups.get(part.path)
            own = file_name(part.path.removeprefix("data/secret/").removeprefix("data/").replace("/", "-"))[-50:]
            names[part.path] = unique(known.name if known else own.lstrip(".-") or "tests", taken)
            tests = [
                (f"{c.path}.in", f"{c.path}.ans" if f"{c.path}.ans" in self._package else None) for c in part.cases
            ]
            pattern = copy_tests(self._package, self._draft, unique(file_name(names[part.path]), folders), tests)
            flags = self._metadata.flags + part.cases[0].chain.output_flags()
            stated = self._extras.points if part.points and not self._metadata.scoring else None
            groups.append(
                Group(
                    name=names[part.path],
                    points=round(part.points if stated is None else stated, 9),
                    tests=(TestSource(files=pattern),),
                    scoring=part.scoring,
                    hint=known.hint if known else "",
                    requires=tuple(names[path] for path in part.requires),
                    checker_args=None if usual_flags in (None, flags) else flags,
                )
            )
        return tuple(groups)

    def _attachments(self) -> tuple[str, ...]:
        paths = self._package.under("attachments")
        for path in paths:
            self._draft.write(path, self._package.read(path))
        return ("attachments/**",) if paths else ()

    def _allowed_languages(self) -> tuple[str, ...]:
        codes = self._metadata.languages
        known = tuple(name for name in self._catalog.names if set(language_codes(name)) & set(codes))
        if codes and not known:
            raise self._package.refusal("problem.yaml", f"allows only {', '.join(codes)}, which the set does not have")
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

    def _choose_reference(self, suite: Suite, examples: list[Example], trial: Trial) -> None:
        """With a validator of its own, a package's answers need not be what a solution prints."""
        if (self._metadata.custom and suite.rules.commands) or self._package.under("include"):
            return
        paths = {
            each: path for each in examples if each.accepted and (path := self._draft.folder / each.path).is_file()
        }
        # The reference answers new tests, so speed counts, and so does a compiler that is at hand.
        order = {".cpp": 0, ".cc": 0, ".c": 0, ".py": 1}
        for example in sorted(paths, key=lambda each: order.get(paths[each].suffix, 2)):
            if trial.passes(suite, example):
                self._draft.write_reference(paths[example].suffix, paths[example].read_bytes())
                return
        if paths:
            self._package.note("there is no reference, since no accepted example passes every test here")


def _read_extras(package: Package) -> Extras:
    if EXTRAS_FILE not in package:
        return Extras(format=FORMAT)
    shown = package.source / EXTRAS_FILE
    with tempfile.NamedTemporaryFile("w", encoding="utf-8") as file:
        file.write(package.text(EXTRAS_FILE))
        file.flush()
        try:
            return Document(Path(file.name), Extras, check_format=partial(refuse_newer, shown, known=FORMAT)).value
        except InputError as error:
            raise InputError(*(replace(cause, file=str(shown)) for cause in error.diagnostics)) from None
