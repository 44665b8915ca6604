"""`judge stress` and `judge mutate`, with their text and JSON. Outside scripts read the keys: never rename one."""

from pathlib import Path

import click
from click import style

from judge.authoring.mutate import TIMEOUT_FACTOR, Strength, Survivor, measure_strength
from judge.authoring.saving import require_writable, save_test
from judge.cli.session import Session, progress_bar, say
from judge.cli.terminal import badge, block
from judge.languages.reading.source import load_program
from judge.model.report import Ruling
from judge.model.text import counted, excerpt, visible
from judge.model.units import show_size
from judge.search.finder import FailingInput, SearchResult, stress
from judge.search.pool import require_answers, require_searchable
from judge.service.results import to_json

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
    with progress_bar(f"Stressing {file.name}") as progress:
        search = stress(programs, program, str(file), runs=runs, seed=seed, progress=progress)
    click.echo(to_json(_stress_json(search)) if as_json else _stress_text(search))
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
    require_answers(problem)
    programs = judge.programs(problem)
    if save:
        require_writable(programs)
    suite = judge.prepare(programs).suite
    with progress_bar(f"Trying mutants of {problem.name}") as progress:
        strength = measure_strength(programs, suite, most=most, runs=runs, progress=progress)
    click.echo(to_json(_strength_json(strength)) if as_json else _strength_text(strength))
    if save:
        for data in dict.fromkeys(failure.data for failure in strength.holes):
            say(save_test(programs, data))
    return 1 if strength.holes else 0


def _stress_json(search: SearchResult) -> dict[str, object]:
    found: dict[str, object] = {"found": search.failure is not None, "tried": search.tried}
    if failure := search.failure:
        found |= {
            "input": _whole(failure.data),
            "expected": _whole(failure.answer),
            "output": _whole(failure.attempt.output),
            "verdict": failure.verdict,
            "message": failure.message,
            "lower_score": _lower_score_json(failure),
        }
    return found


def _lower_score_json(failure: FailingInput | None) -> dict[str, object] | None:
    if failure is None or failure.outscored_by is None:
        return None
    return {"program": _score_json(failure.attempt.ruling), "reference": _score_json(failure.outscored_by)}


def _score_json(ruling: Ruling) -> dict[str, float]:
    return {"share": ruling.share} if ruling.points is None else {"points": ruling.points}


def _stress_text(search: SearchResult) -> str:
    if search.failure is None:
        inputs = f"{counted(search.tried, 'fresh input')} of up to {show_size(search.largest)}"
        return f"No difference found: tried {inputs}. Another --seed or more --runs tries others."
    origin = f"Found at input {search.tried}, from {' '.join(search.failure.source.split())}"
    if search.unshrunk > len(search.failure.data):
        origin += f", and shrunk from {show_size(search.unshrunk)} to {show_size(len(search.failure.data))}"
    return "\n".join([block(origin, 0), *_failure_lines(search.failure)])


def _strength_json(strength: Strength) -> dict[str, object]:
    return {
        "mutants": strength.mutants,
        "killed": strength.killed,
        "timed_out": strength.timed_out,
        "searched": strength.searched,
        "survivors": [
            {
                "diff": survivor.diff,
                "input": _whole(survivor.failure.data) if survivor.failure else None,
                "lower_score": _lower_score_json(survivor.failure),
            }
            for survivor in strength.survivors
        ],
    }


def _strength_text(strength: Strength) -> str:
    """Each survivor and a summary. The holes come last, where the eye ends up."""
    parts = [_survivor(survivor) for survivor in sorted(strength.survivors, key=lambda s: s.failure is not None)]
    lines = [f"{counted(strength.mutants, 'mutant')} of {visible(', '.join(strength.originals))}"]
    if strength.possible > strength.mutants:
        lines[0] += f" (a fixed sample of {strength.possible:,}; --most tries more)"
    slow = (
        f", {strength.timed_out} of them for taking over {TIMEOUT_FACTOR} times as long" if strength.timed_out else ""
    )
    lines.append(f"{strength.killed} killed{slow}; {len(strength.survivors)} survived")
    if holes := len(strength.holes):
        lines.append(
            style(f"The tests have holes: {counted(holes, 'survivor')} shown to be wrong.", fg="red", bold=True)
        )
    elif strength.survivors and not strength.searched:
        lines.append(style("No input was searched for: read each survivor to see if it is wrong.", bold=True))
    else:
        lines.append(style("No hole found in the tests.", fg="green", bold=True))
    return "\n\n".join([*parts, "\n".join(lines)])


def _survivor(survivor: Survivor) -> str:
    header, _, *changes = survivor.diff.removesuffix("\n").split("\n")
    lines = [style(visible(header), bold=True)]
    lines += [style(visible(line, keep="\t"), fg=_DIFF_COLOURS.get(line[:1])) for line in changes]
    failure = survivor.failure
    if failure and failure.outscored_by:
        lines += ["loses nothing on the hidden tests, but gets a lower score on this input:", _quoted(failure.data)]
        lines.append(block(failure.message, 0))
    elif failure:
        lines += [f"passes every hidden test, but gets {badge(failure.verdict)} on this input:", _quoted(failure.data)]
    elif not survivor.tried:
        lines.append("passes every hidden test, and was tried on no other input")
    else:
        lines.append(f"no difference found on {counted(survivor.tried, 'fresh input')}")
    return "\n".join(lines)


def _failure_lines(failure: FailingInput) -> list[str]:
    ruling = failure.attempt.ruling
    lines = ["input:", _quoted(failure.data)]
    lines += ["expected:", _quoted(failure.answer)]
    lines += ["output:", _quoted(failure.attempt.output)]
    if failure.outscored_by:
        heading = style("Lower score", fg="red", bold=True)
    else:
        heading = f"{badge(failure.verdict)} ({failure.verdict.meaning})"
    lines.append(f"{heading}: {block(failure.message).lstrip()}")
    if ruling.staff_message:
        lines.append(block(f"for staff: {ruling.staff_message}"))
    return lines


def _quoted(data: bytes) -> str:
    """The start of the data, indented."""
    if not data:
        return block("(nothing)", 4)
    first_lines = data[:_SHOWN].splitlines(keepends=True)[:_SHOWN_LINES]
    return block(excerpt(data, sum(map(len, first_lines))).removesuffix("\n"), 4)


def _whole(data: bytes) -> str:
    """The whole data as text, with an escape for each byte that is not UTF-8."""
    return data.decode(errors="backslashreplace")
