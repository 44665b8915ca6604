"""From one student's attempts to their submissions.

Every file of the latest attempt is graded, known clutter, meant for a problem that is not being graded, or on the
review list. An earlier attempt counts only for a problem that no later one holds, and then it may use the files of
later attempts that hold no program at all, such as a module that was forgotten.
"""

from collections.abc import Sequence

from msgspec.structs import replace

from judge.files.junk import is_built_file, is_project_file
from judge.files.tree import ESCAPES, Refused, archive_stem
from judge.languages.reading.source import Unreadable, read_program
from judge.lms.downloads.assembly import can_start, is_test
from judge.lms.downloads.download import Attempt, shared_length
from judge.lms.downloads.matching import RULE, Choice, Fit, choose, claim
from judge.lms.downloads.names import Names
from judge.lms.downloads.unpacking import Unpacker
from judge.lms.downloads.work import File
from judge.model.intake import Review, Submission
from judge.model.problem import Problem
from judge.model.program import Program
from judge.model.text import counted, listed

_MAX_LISTED = 10  # of one student's files that were not graded; the rest share one line


class _Sorted:
    """An attempt's files, by the problem that each is for."""

    def __init__(self, attempt: Attempt, names: Names, unpacker: Unpacker) -> None:
        self.attempt = attempt
        self.files = [File(item, names, unpacker) for item in unpacker.files(attempt.items)]
        self.claims = {file: claim(file, names, unnamed=attempt.unnamed) for file in self.files}
        self.owners = {file: found and found[0] for file, found in self.claims.items()}
        self.fits: dict[str, dict[File, Fit]] = {}
        for file, found in self.claims.items():
            if found:
                self.fits.setdefault(found[0], {})[file] = found[1]
            elif _could_hold_anything(file):
                for name in names.graded:
                    self.fits.setdefault(name, {})[file] = Fit.ONLY_PROBLEM

    def holds(self, problem: str) -> bool:
        """A document, a test or a module does not replace an earlier program."""
        sources = ((file, fit) for file, fit in self.fits.get(problem, {}).items() if file.is_source)
        return any(fit == Fit.NAMED or (not is_test(file) and can_start(file)) for file, fit in sources)

    def has_source(self, problem: str) -> bool:
        return any(file.is_source for file in self.fits.get(problem, {}))


def _best(attempts: list[_Sorted], problem: str) -> _Sorted:
    """The latest that holds a program, or else the latest with any source, or else the latest."""
    if len(attempts) == 1:  # as for most students; ranking it would scan its source
        return attempts[0]
    return max(attempts, key=lambda files: (files.holds(problem), files.has_source(problem)))


def _could_hold_anything(file: File) -> bool:
    is_container = archive_stem(file.item.name) is not None or "." not in file.item.name
    return is_container and file.item.entry.fault not in ("", ESCAPES)


class Collector:
    """Gathers the submissions and review items of one student after another."""

    def __init__(self, problems: Sequence[Problem], names: Names, encoding: str | None) -> None:
        self._problems = problems
        self._names = names
        self._encoding = encoding
        self.submissions: list[Submission] = []
        self.review: list[Review] = []

    def add(self, attempts: Sequence[Attempt]) -> None:
        """Take in all the attempts of one student, the latest first."""
        unpacker = Unpacker(self._encoding)
        latest = _Sorted(attempts[0], self._names, unpacker)
        opened = [latest]
        for attempt in attempts[1:]:
            if not all(any(files.holds(problem.name) for files in opened) for problem in self._problems):
                opened.append(_Sorted(attempt, self._names, unpacker))
        student = latest.attempt.student.id
        settled: set[File] = set()
        for problem in self._problems:
            if fitting := [files for files in opened if problem.name in files.fits]:
                files = _best(fitting, problem.name)
                extras = [later for later in opened[: opened.index(files)] if not any(map(later.holds, later.fits))]
                owners = {file: owner for each in (*extras, files) for file, owner in each.owners.items()}
                choice = choose(problem, files.fits[problem.name], owners, self._names, self._encoding)
                completed = next((each for each in extras if not choice.program.keys().isdisjoint(each.files)), files)
                doubts = self._submit(problem, choice, completed.attempt)
                if files is not latest:
                    doubts.append(f"is from an earlier attempt, because the latest has no program for {problem.name}")
                self.review += [Review(choice.main.item.path, doubt, student) for doubt in doubts]
                settled.update((choice.main, *choice.program, *choice.rivals))
                settled.update(file for file in files.fits[problem.name] if file.is_copy_of(choice.main))
        left = [
            (file, why) for file in latest.files if file not in settled and (why := self._why(file, latest, settled))
        ]
        self.review += [Review(file.item.path, reason, student) for file, reason in left[:_MAX_LISTED]]
        if more := left[_MAX_LISTED:]:
            reason = f"and {counted(len(more) - 1, 'more file')} of this student's were not graded either"
            self.review.append(Review(more[0][0].item.path, reason if more[1:] else more[0][1], student))
        if not settled and not left and not any(latest.claims.values()):
            self.review.append(Review(latest.attempt.path, "holds no work to grade", student))

    def _submit(self, problem: Problem, choice: Choice, attempt: Attempt) -> list[str]:
        """Record a submission, and give the doubts about it."""
        program, reason, doubts = None, "", []
        try:
            program = _unsigned(self._read(problem, choice), attempt.student.id)
        except Unreadable as error:
            reason = str(error)
        except Refused as refusal:
            reason = f"{choice.main.item.name} {refusal}"
        self.submissions.append(
            Submission(
                student=attempt.student.id,
                problem=problem.name,
                path=choice.main.item.path,
                program=program,
                reason=reason,
                time=attempt.time,
                late=attempt.late,
            )
        )
        if reason:
            doubts.append(f"is unreadable as an answer to {problem.name}: {reason}")
        elif choice.fit == Fit.MENTIONED and not self._names.only:
            doubts.append(f"was graded as {problem.name}, although its name or place fits only in part")
        if choice.rivals:
            rivals = listed([file.item.path for file in choice.rivals], _MAX_LISTED)
            doubts.append(f"was chosen for {problem.name} over {rivals}. The rule: {RULE}")
        return doubts

    def _read(self, problem: Problem, choice: Choice) -> Program:
        if isinstance(choice.main.content, Refused):
            raise choice.main.content
        # The folders around the program are of no use to the student, and may bear their name.
        root = shared_length([file.folders for file in choice.program])
        sources = [replace(source, name=source.name.split("/", root)[-1]) for source in choice.program.values()]
        program = read_program(sources, self._names.catalog, problem=problem, encoding=self._encoding)
        renamed = ((file.item.name, source.name.rpartition("/")[2]) for file, source in choice.program.items())
        notes = [f"{given} was read as {name}" for given, name in renamed if given != name]
        return replace(program, notes=(*notes, *program.notes)) if notes else program

    def _why(self, file: File, files: _Sorted, settled: set[File]) -> str:
        """Why a file that was not graded needs review, if it does."""
        problem = files.owners[file]
        if problem and problem not in self._names.graded:
            return "" if settled else f"was not graded, because its name suggests that it is for {problem}"
        if fault := file.item.entry.fault:
            return fault
        if file.is_source and isinstance(file.content, Refused):
            return str(file.content)
        if is_project_file(file.item.name) or (is_built_file(file.item.name) and settled):
            return ""
        if is_test(file) and any(files.claims.get(other) == (problem, Fit.NAMED) for other in settled):
            return ""
        if not file.is_source:
            return f"was not graded: {'no graded program uses it' if file.is_header else 'it is not source code'}"
        if problem:
            return f"was not graded: another file is the answer to {problem}"
        return f"was not graded: its name matches no problem ({', '.join(self._names.graded[:_MAX_LISTED])})"


def _unsigned(program: Program, student: str) -> Program:
    """A lone STUDENT.EXT becomes main.EXT, so that identical submissions are identical in name too."""
    stem, _, suffix = program.main.name.rpartition(".")
    if stem != student or program.files[1:]:
        return program
    return replace(program, files=(replace(program.main, name=f"main.{suffix}"),))
