"""Exports a problem: validators, tests, statement, example solutions and metadata."""

import math
import re
import uuid
from collections.abc import Callable
from pathlib import Path

from msgspec.structs import replace

from judge.authoring.draft import yaml_text
from judge.course.coursefile import load_course
from judge.course.spec import spec_path
from judge.engine.parallel import Progress
from judge.kattis.exporting.data import DataWriter
from judge.kattis.exporting.output import ZIPS, Output, contents, writing
from judge.kattis.exporting.statement import write_statement
from judge.kattis.exporting.submissions import write_submissions
from judge.kattis.exporting.validators import OutputValidation, write_input_validators, write_output_validator
from judge.kattis.extras import EXTRAS_FILE, FORMAT, Extras
from judge.kattis.format import language_codes
from judge.model.errors import Diagnostic, InputError
from judge.model.problem import Problem, Restrictions
from judge.model.suite import Suite
from judge.model.units import MIB
from judge.testgen.programs import ProblemPrograms

_EXTRAS_HEAD = "# What the Kattis format cannot say. `judge import` reads this file, and other judges ignore it.\n"


def export_problem(
    programs: ProblemPrograms, make_suite: Callable[[], Suite], target: Path, progress: Progress
) -> list[str]:
    """Writes the package to a folder or a zip, and returns the notes for the teacher."""
    problem = programs.problem
    _refuse_inexpressible(problem)
    course = load_course(programs.problem_set)
    with writing(target) as out:
        suite = make_suite()
        validator = write_output_validator(out, problem, suite, programs.bench.catalog)
        # DOMjudge has long known pass-fail problems alone, so scores are declared only where they are needed.
        scoring = validator.scored or len(problem.groups) > 1 or problem.groups[0].scoring == "each"
        data = DataWriter(out, problem, suite, programs.bench.cache, adapted=validator.adapted, scored=validator.scored)
        groups = data.write_scoring() if scoring else data.write_pass_fail()
        write_input_validators(out, programs)
        language = re.sub("[^a-z].*", "", course.language.lower()) or "en"
        write_statement(out, programs.problem_set, problem, language, scoring=scoring)
        for name, own in suite.rules.languages.items():
            for file in own.included:
                out.write(f"include/{language_codes(name)[0]}/{file.name}", file.data)
        write_submissions(out, programs, suite, progress, scoring=scoring)
        _write_metadata(out, problem, course.title, validator, scoring=scoring)
        extras = Extras(
            format=FORMAT,
            contents=contents(out.folder),
            comparison=validator.comparison,
            points=None if scoring else problem.max_score,
            allow_prompts=problem.allow_prompts,
            files=problem.files,
            allowed_languages=problem.allowed_languages,
            languages={name: replace(settings, include=None) for name, settings in problem.languages.items()},
            groups=groups,
        )
        out.write(EXTRAS_FILE, _EXTRAS_HEAD + yaml_text(extras))
        if validator.scored:
            out.note("the checker may give partial scores; DOMjudge does not know 'validation: custom score'")
        _note_losses(out, problem, target)
    return out.notes


def _refuse_inexpressible(problem: Problem) -> None:
    """Names every key without which another judge would give other verdicts."""
    sources = [source for group in problem.groups for source in group.tests]
    used = {
        "library": bool(problem.library),
        "rules": problem.rules != Restrictions(),
        "compare: numbers": problem.compare == "numbers",
        "memcheck": any(group.memcheck for group in problem.groups),
    }
    for key in ("call", "unit", "args", "given", "writes", "exit", "matches"):
        used[key] = any(getattr(source, key) not in (None, {}) for source in sources)
    if keys := [key for key, present in used.items() if present]:
        message = f"cannot be exported, as the Kattis format has nothing like {', '.join(keys)}"
        fix = "export a copy of the problem that uses standard input and output alone, without these keys"
        raise InputError(Diagnostic(message, str(spec_path(problem.folder)), fix=fix))


def _write_metadata(out: Output, problem: Problem, course: str, validator: OutputValidation, *, scoring: bool) -> None:
    limits = problem.limits
    metadata = {
        "name": problem.title,
        "uuid": str(uuid.uuid5(uuid.NAMESPACE_OID, f"course-judge/{course}/{problem.name}")),
        "type": "scoring" if scoring else "",
        "validation": validator.validation,
        "validator_flags": " ".join(validator.flags),
        "limits": {"memory": math.ceil(limits.memory / MIB), "output": math.ceil(limits.output / MIB)},
        "grading": {"show_test_data_groups": True} if scoring else "",
    }
    out.write_yaml("problem.yaml", metadata)
    out.write("domjudge-problem.ini", f"timelimit='{limits.time:g}'\n")


def _note_losses(out: Output, problem: Problem, target: Path) -> None:
    files = " and ".join(filter(None, (problem.files.input, problem.files.output)))
    settings = problem.languages.values()
    lost = {
        f"the files {files} (check that the statement does not promise them)": files,
        "allow_prompts": problem.allow_prompts,
        "allowed_languages": problem.allowed_languages,
        "flags and time factors by language": any(each.flags or each.time_factor != 1 for each in settings),
        "hints": any(group.hint for group in problem.groups),
        "show": any(group.show != "never" for group in problem.groups),
        "the tests' names": any(source.name for group in problem.groups for source in group.tests),
    }
    if named := [name for name, present in lost.items() if present]:
        out.note(f"other judges will do without {', '.join(named)}")
    out.note("DOMjudge reads the time limit from the package; Kattis sets its own from the accepted solutions")
    out.note("the package holds the hidden tests and the solutions, so keep it from students")
    name = target.stem if target.suffix.lower() in ZIPS else target.resolve().name
    if not re.fullmatch("[a-z0-9]+", name):
        out.note(f"Kattis names the problem after {name}, and allows only a-z and 0-9 there; rename it")
