"""Takes from a problem's spec the rules that its suite carries."""

from typing import TYPE_CHECKING

from msgspec.structs import replace

from judge.languages.reading.definitions import defined_names
from judge.model.problem import Group, Restrictions
from judge.model.suite import GroupRules, LanguageRules, Rules, Suite

if TYPE_CHECKING:
    from judge.testgen.programs import ProblemPrograms


def empty_suite(programs: "ProblemPrograms") -> Suite:
    """The problem's suite without tests, which is enough to judge a program on other inputs."""
    problem = programs.problem
    rules = Rules(
        kind=problem.kind,
        library=problem.library or "",
        reference_names=_reference_names(programs),
        restrictions=problem.rules,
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
        languages={name: _language_rules(programs, name) for name in problem.languages},
    )
    return Suite(problem.name, rules, tuple(map(_group_rules, problem.groups)), published=problem.publish)


def _reference_names(programs: "ProblemPrograms") -> tuple[str, ...]:
    problem = programs.problem
    is_c_library = problem.library and programs.bench.catalog.get(problem.library_language).family == "c"
    if not (is_c_library and programs.problem_set.reference(problem.name)):
        return ()
    texts = [file.data.decode(errors="replace") for file in programs.reference.program.files]
    return tuple(sorted({name for text in texts for name in defined_names(text, "c")}))


def _group_rules(group: Group) -> GroupRules:
    return GroupRules(
        name=group.name,
        points=group.points,
        scoring=group.scoring,
        requires=group.requires,
        hint=group.hint,
        show=group.show,
    )


def _language_rules(programs: "ProblemPrograms", language: str) -> LanguageRules:
    settings = programs.problem.settings(language)
    return LanguageRules(flags=settings.flags, time_factor=settings.time_factor, included=programs.included(language))


def reference_suite(suite: Suite) -> Suite:
    """The reference is held to the limits, but not to the languages, flags and restrictions that students have."""
    languages = {name: replace(settings, flags=()) for name, settings in suite.rules.languages.items()}
    rules = replace(suite.rules, allowed_languages=(), languages=languages, restrictions=Restrictions())
    return replace(suite, rules=rules)
