"""`judge stress` and `judge mutate`, with their text and JSON. Outside scripts read the keys: never rename one."""

from pathlib import Path

import click
from click import style

from judge.authoring.mutate.trial import PATIENCE, Strength, Survivor, measure_strength
from judge.authoring.saving import require_writable, save_test
from judge.cli.session import Session, progress_bar, say
from judge.cli.terminal import badge, block
from judge.engine.contestant import Contestant
from judge.languages.building.builder import CompileError
from judge.languages.reading.source import load_program
from judge.model.errors import Diagnostic, InputError, JudgeError
from judge.model.text import counted, excerpt, visible
from judge.model.units import show_size
from judge.search.finder import Effort, Failure, Search, SearchResult
from judge.search.pool import Pool, require_searchable
from judge.service.results import to_json
from judge.testgen.rules import empty_suite

_SHRINKING_STEPS = 260
_SHOWN = 2000  # bytes
_SHOWN_LINES = 40
_DIFF_COLOURS = {"+": "green", "-": "red"}


@click.command("stress")
@click.argument("name", metavar="PROBLEM")
@click.argument("file", type=click.Path(exists=True, path_type=Path))
@click.option("--json", "as_json", is_flag=True, help="Print the result as JSON.")
@click.option("--runs", type=click.IntRange(min=1), default=400, show_default=True, help="The most inputs to try.")
@click.option("--seed", type=int, default=0, show_default=True, help="Another seed tries other inputs.")
@click.option("--save", is_flag=True, help="Add the input that is found to the problem's hidden tests.")
@click.option("--language", metavar="NAME", help="The program's language. Default: told by the file's suffix.")
@click.pass_obj
def stress_command(
    session: Session, name: str, file: Path, as_json: bool, runs: int, seed: int, save: bool, language: str | None
) -> int:
    """Find a small input on which a program disagrees with the reference.

    Inputs come fresh from the problem's generators, small ones first. The exit status is 1 if one is found.
    """
    judge = session.judge
    problem = judge.problem_set.problem(name)
    program = load_program(file, judge.catalog, problem=problem, language=language)
    programs = judge.programs(problem)
    require_searchable(programs)
    if save:
        require_writable(programs)
    judge.warn_if_unisolated()
    try:
        contestant = Contestant(judge.bench, empty_suite(programs), program)
    except CompileError as error:
        raise InputError(f"{file} does not compile, so it cannot be tried on any input:\n{error}") from None
    pool = Pool(programs, seed)
    with progress_bar(f"Stressing {file.name}") as progress:
        search = Search(pool, contestant, Effort(runs=runs, steps=_SHRINKING_STEPS)).search(progress=progress)
    if not search.tried:
        raise JudgeError("\n".join(["no input could be tried", *pool.faults.values()]))
    for fault in pool.faults.values():
        judge.warn(Diagnostic(fault))
    click.echo(to_json(stress_json(search)) if as_json else stress_text(search))
    if search.failure:
        pool.warn_if_unvalidated()
    if save and search.failure:
        say(save_test(programs, search.failure.data))
    return 1 if search.failure else 0


@click.command("mutate")
@click.argument("name", metavar="PROBLEM")
@click.option("--json", "as_json", is_flag=True, help="Print the result as JSON.")
@click.option("--most", type=click.IntRange(min=1), default=250, show_default=True, help="The most mutants to try.")
@click.option(
    "--runs", type=click.IntRange(min=1), default=150, show_default=True, help="The most inputs to try on a survivor."
)
@click.option("--save", is_flag=True, help="Add the inputs that prove holes to the problem's hidden tests.")
@click.pass_obj
def mutate_command(session: Session, name: str, as_json: bool, most: int, runs: int, save: bool) -> int:
    """Look for holes in a problem's hidden tests.

    Small faults are put into the Python reference and accepted solutions. A faulty version that passes every test is
    shown as a diff and stressed. The exit status is 1 if an input proves such a survivor wrong.
    """
    judge = session.judge
    problem = judge.problem_set.problem(name)
    programs = judge.programs(problem)
    require_searchable(programs)
    if save:
        require_writable(programs)
    suite = judge.prepare(programs).suite
    with progress_bar(f"Trying mutants of {problem.name}") as progress:
        strength = measure_strength(programs, suite, most=most, runs=runs, progress=progress)
    click.echo(to_json(strength_json(strength)) if as_json else strength_text(strength))
    for data in dict.fromkeys(failure.data for failure in strength.holes if save):
        say(save_test(programs, data))
    return 1 if strength.holes else 0


def whole(data: bytes) -> str:
    """All of it, with an escape for each byte that is not UTF-8."""
    return data.decode(errors="backslashreplace")


def stress_json(search: SearchResult) -> dict[str, object]:
    found: dict[str, object] = {"found": search.failure is not None, "tried": search.tried}
    if failure := search.failure:
        found |= {
            "input": whole(failure.data),
            "expected": whole(failure.answer),
            "output": whole(failure.attempt.output),
            "verdict": failure.verdict,
            "message": failure.attempt.ruling.message,
        }
    return found


def stress_text(search: SearchResult) -> str:
    if search.failure is None:
        inputs = f"{counted(search.tried, 'fresh input')} of up to {show_size(search.largest)}"
        return f"No difference found: tried {inputs}. Another --seed or more --runs tries others."
    origin = f"Found at input {search.tried}, from {' '.join(search.failure.source.split())}"
    if search.unshrunk > len(search.failure.data):
        origin += f", and shrunk from {show_size(search.unshrunk)} to {show_size(len(search.failure.data))}"
    return "\n".join([block(origin, 0), *_failure_lines(search.failure)])


def _failure_lines(failure: Failure) -> list[str]:
    ruling = failure.attempt.ruling
    parts = {"input": failure.data, "expected": failure.answer, "output": failure.attempt.output}
    lines = [line for title, data in parts.items() for line in (f"{title}:", quoted(data))]
    lines.append(f"{badge(failure.verdict)} ({failure.verdict.meaning}): {block(ruling.message).lstrip()}")
    return [*lines, block(f"for staff: {ruling.staff_message}")] if ruling.staff_message else lines


def quoted(data: bytes, depth: int = 4) -> str:
    first_lines = sum(map(len, data[:_SHOWN].splitlines(keepends=True)[:_SHOWN_LINES]))
    return block(excerpt(data, first_lines).removesuffix("\n") if data else "(nothing)", depth)


def strength_json(strength: Strength) -> dict[str, object]:
    return {
        "mutants": strength.mutants,
        "killed": strength.killed,
        "timed_out": strength.timed_out,
        "survivors": [
            {"diff": survivor.diff, "input": whole(survivor.failure.data) if survivor.failure else None}
            for survivor in strength.survivors
        ],
    }


def strength_text(strength: Strength) -> str:
    """The holes come last, where the eye ends up."""
    parts = [_survivor(survivor) for survivor in sorted(strength.survivors, key=lambda s: s.failure is not None)]
    lines = [f"{counted(strength.mutants, 'mutant')} of {visible(', '.join(strength.originals))}"]
    if strength.possible > strength.mutants:
        lines[0] += f" (a fixed sample of {strength.possible:,}; --most tries more)"
    slow = f", {strength.timed_out} of them for taking over {PATIENCE} times as long" if strength.timed_out else ""
    lines.append(f"{strength.killed} killed{slow}; {len(strength.survivors)} survived")
    if holes := len(strength.holes):
        lines.append(
            style(f"The tests have holes: {counted(holes, 'survivor')} shown to be wrong.", fg="red", bold=True)
        )
    else:
        lines.append(style("No hole found in the tests.", fg="green", bold=True))
    return "\n\n".join([*parts, "\n".join(lines)])


def _survivor(survivor: Survivor) -> str:
    header, _, *changes = survivor.diff.removesuffix("\n").split("\n")
    lines = [style(visible(header), bold=True)]
    lines += [style(visible(line, keep="\t"), fg=_DIFF_COLOURS.get(line[:1])) for line in changes]
    if failure := survivor.failure:
        lines += [f"passes every hidden test, but gets {badge(failure.verdict)} on this input:", quoted(failure.data)]
    else:
        lines.append(f"no difference found on {counted(survivor.tried, 'fresh input')}")
    return "\n".join(lines)
