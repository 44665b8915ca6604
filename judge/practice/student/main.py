"""The command line of check.py. It is the kit's front end, and the one part of it that prints."""

import argparse
import io
import json
import platform
import re
import shutil
import sys
import tempfile
import traceback
from collections.abc import Sequence
from pathlib import Path

from judge.model.errors import InputError
from judge.model.program import Program
from judge.model.text import visible
from judge.model.units import show_seconds, show_size
from judge.practice.student.problem import KitData, KitProblem
from judge.practice.student.processes import Processes
from judge.practice.student.results import Result, result
from judge.practice.student.session import Session
from judge.practice.student.text import result_text, summary

ALL_PASSED, SOME_FAILED, CANNOT_TELL = 0, 1, 2
_IN_FULL = 3  # tests that did not pass


def main(folder: Path) -> int:
    """`folder` holds the kit's own files."""
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace", line_buffering=True)
    options = _parser().parse_args()
    try:
        return _check(folder, options)
    except InputError as error:
        return _give_up(str(error.diagnostics[0]), options)
    except BrokenPipeError:
        sys.stdout = io.StringIO()  # so that Python has nothing to flush at its end
        return CANNOT_TELL
    except OSError as error:
        return _give_up(f"{error.filename or 'A file'} cannot be used ({error.strerror})", options)
    except KeyboardInterrupt:
        return _give_up("Stopped", options)
    except Exception as error:  # left alone, it would exit with the status of a failed test
        return _give_up(_own_fault(error), options)


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="python check.py",
        description="Runs your program on this problem's public tests, and compares as the judge does.",
        epilog="The exit status is 0 if all tests pass, 1 if one fails, and 2 if they cannot be run or decided.",
    )
    parser.add_argument("files", nargs="*", type=Path, metavar="FILE", help="your program's files, or its folder")
    parser.add_argument("--all", action="store_true", help=f"show every failed test in full, not the first {_IN_FULL}")
    parser.add_argument("--language", metavar="NAME", help="the program's language, if its suffix does not tell")
    parser.add_argument("--json", action="store_true", help="print the results as JSON")
    return parser


def _check(folder: Path, options: argparse.Namespace) -> int:
    problem = KitData(folder).problem()
    if not options.files:
        raise InputError(f"Name the file that holds your program, as in: python check.py {_example(problem)}")
    scratch = Path(tempfile.mkdtemp(prefix="check-")).resolve()
    try:
        session = Session(folder, scratch, Processes())
        program = session.reader.from_paths(options.files, options.language)
        started = session.start(program)
        if started["status"] == "undecided":
            raise InputError(started["message"])
        if options.json:
            results = [session.run(test) for test in session.tests] if started["status"] == "passed" else []
            print(json.dumps({"program": started, "tests": results}, indent=1))
        else:
            results = _narrate(session, started, show_all=options.all)
            for name in _unnamed_neighbours(options.files[0], program, [started, *results]):
                print(f"If your program needs {name}, name that file too, and hand it in.")
        return _exit_status([started, *results])
    finally:
        shutil.rmtree(scratch, ignore_errors=True)


def _narrate(session: Session, started: Result, *, show_all: bool) -> list[Result]:
    """Runs the tests, and prints each result as it comes."""
    print(visible(session.problem.title))
    for note in started["notes"]:
        print(f"note: {note}")
    print()
    if started["status"] == "failed":
        print(result_text({**started, "notes": []}, in_full=True))
        return []
    if not session.tests:
        print("Your program compiles, but this download has no test to run it on.")
        return []
    results: list[Result] = []
    for test in session.tests:
        shown = sum(bool(earlier["panels"]) for earlier in results)
        results.append(session.run(test))
        print(result_text(results[-1], in_full=show_all or shown < _IN_FULL))
    print(f"\n{summary(results)}")
    if not show_all and sum(bool(each["panels"]) for each in results) > _IN_FULL:
        print("Add --all to see each of them in full.")
    limits = session.judge_limits
    print(
        f"Limits are generous here: a test may run for {show_seconds(session.patience)}. "
        f"The judge allows {show_seconds(limits.time)} and {show_size(limits.memory)}, and may have more tests."
    )
    return results


def _exit_status(results: Sequence[Result]) -> int:
    statuses = [each["status"] for each in results]
    if "failed" in statuses:
        return SOME_FAILED
    return ALL_PASSED if set(statuses) == {"passed"} and len(statuses) > 1 else CANNOT_TELL


def _unnamed_neighbours(first: Path, program: Program, results: Sequence[Result]) -> list[str]:
    """The files beside the program that it lacked, to judge by its errors."""
    said = "\n".join(text for each in results for text in (each["message"], *each["notes"]))
    missing = re.findall(
        r"No module named '(\w+)|error: ([\w.]+): No such file|symbol: +(?:class|variable) (\w+)", said
    )
    stems = {Path("".join(groups)).stem for groups in missing}
    given = {Path(file.name).name for file in program.files}
    beside = sorted(first.absolute().parent.glob("*.*"))
    return [visible(path.name) for path in beside if path.stem in stems and path.name not in given]


def _example(problem: KitProblem) -> str:
    rules = problem.suite.rules
    allowed = [language for language in problem.languages if language.name in rules.allowed_languages]
    return (rules.library or problem.suite.name) + (allowed or problem.languages)[0].suffixes[0]


def _own_fault(error: Exception) -> str:
    frame = traceback.extract_tb(error.__traceback__)[-1]
    what = f"{error!r:.200} at {Path(frame.filename).name}:{frame.lineno}, in Python {platform.python_version()}"
    return f"check.py itself has failed, which says nothing about your program; show your teacher this line ({what})"


def _give_up(sentence: str, options: argparse.Namespace) -> int:
    sentence = visible(sentence, keep="\n\t")
    if not sentence.endswith((".", "?")) and not re.search(r": \S*python.* [\w.-]+$", sentence):  # nor after a command
        sentence += "."
    if options.json:
        print(json.dumps({"program": result(None, None, sentence), "tests": []}, indent=1))
    else:
        print(sentence, file=sys.stderr)
    return CANNOT_TELL
