"""Takes from a problem's spec the rules that its suite carries."""

from pathlib import Path

from judge.languages.reading.source import files_under, read_file
from judge.model.problem import Group, LanguageSettings
from judge.model.program import SourceFile
from judge.model.suite import GroupRules, LanguageRules, Rules, Suite
from judge.model.text import clean
from judge.testgen.programs import ProblemPrograms


def empty_suite(programs: ProblemPrograms) -> Suite:
    """The problem's suite without tests, which is enough to judge a program on other inputs."""
    problem = programs.problem
    rules = Rules(
        kind=problem.kind,
        limits=problem.limits,
        files=problem.files,
        compare=problem.compare,
        tolerance=problem.tolerance,
        tolerance_kind=problem.tolerance_kind,
        exact_integers=problem.exact_integers,
        ignore_case=problem.ignore_case,
        allow_prompts=problem.allow_prompts,
        protocol=problem.protocol,
        checker=programs.command("checker", problem.checker) if problem.checker else None,
        interactor=programs.command("interactor", problem.interactor) if problem.interactor else None,
        allowed_languages=problem.allowed_languages,
        languages={name: _language_rules(problem.folder, own) for name, own in problem.languages.items()},
    )
    return Suite(problem.name, rules, tuple(map(_group_rules, problem.groups)))


def _group_rules(group: Group) -> GroupRules:
    return GroupRules(
        name=group.name, points=group.points, scoring=group.scoring, requires=group.requires, hint=group.hint
    )


def _language_rules(folder: Path, settings: LanguageSettings) -> LanguageRules:
    included = () if settings.include is None else _included_files(folder / settings.include)
    return LanguageRules(flags=settings.flags, time_factor=settings.time_factor, included=included)


def _included_files(folder: Path) -> tuple[SourceFile, ...]:
    files = []
    for path in files_under(folder):
        data = read_file(path)
        is_binary = b"\0" in data
        files.append(SourceFile(path.relative_to(folder).as_posix(), data if is_binary else clean(data)))
    return tuple(files)
