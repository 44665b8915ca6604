"""Turns one student's attempts into submissions, and into items for the review list.

Every file of the latest attempt is graded, known clutter, meant for a problem that is not being graded, or on the
review list. An earlier attempt counts only for a problem that no later one holds, and then it may use the files of
later attempts that hold no program at all, such as a module that was forgotten.
"""

from collections.abc import Sequence

from msgspec.structs import replace

from judge.files.junk import is_built_file, is_project_file
from judge.files.tree import Refused, is_our_fault
from judge.languages.reading import legacy
from judge.languages.reading.decoding import guessed_encoding
from judge.languages.reading.driver import Driver, driver_of
from judge.languages.reading.source import Unreadable, read_program
from judge.lms.downloads.download import StudentAttempt, common_prefix_length
from judge.lms.downloads.git_history import dated_by_commits
from judge.lms.downloads.matching import RULE, ChosenAnswer, MatchedAttempt, MatchKind, choose_answer
from judge.lms.downloads.names import ProblemNames
from judge.lms.downloads.student_files import StudentFile, Unpacker
from judge.model.guess import Guess, Stake
from judge.model.intake import Review, Submission
from judge.model.problem import Problem
from judge.model.program import Program
from judge.model.text import counted, listed

_MAX_LISTED = 10  # of one student's files that were not graded; the rest share one line


class StudentWork:
    """One student's `submissions` and `review` items, made from their attempts, of which the latest comes first."""

    def __init__(
        self, attempts: Sequence[StudentAttempt], problems: Sequence[Problem], names: ProblemNames, encoding: str | None
    ) -> None:
        self.submissions: list[Submission] = []
        self.review: list[Review] = []
        self._student = attempts[0].student.id
        self._names = names
        self._encoding = encoding
        self._drivers = {problem.name: _drivers(problem, names) for problem in problems}
        self._attempts = self._open(attempts)
        self._latest = self._attempts[0]
        self._accounted_for: set[StudentFile] = set()  # graded, the same as a graded file, or named as an alternative
        for problem in problems:
            self._submit(problem)
        for problem in problems:
            self._withhold_if_inaccessible(problem.name)
        self._review_ungraded_files()

    def _open(self, attempts: Sequence[StudentAttempt]) -> list[MatchedAttempt]:
        """Unpacks the latest attempt, and earlier ones until every problem has a program."""
        unpacker = Unpacker(self._encoding)
        opened = [MatchedAttempt(attempts[0], self._names, unpacker, self._drivers)]
        unanswered = list(self._names.graded)
        for attempt in attempts[1:]:
            unanswered = [problem for problem in unanswered if not opened[-1].has_program(problem)]
            if not unanswered:
                break
            opened.append(MatchedAttempt(attempt, self._names, unpacker, self._drivers))
        return opened

    def _submit(self, problem: Problem) -> None:
        """Records the student's answer to a problem, if there is one."""
        chosen = self._attempt_for(problem.name)
        if chosen is None:
            return
        later_attempts = self._attempts[: self._attempts.index(chosen)]
        supplements = [later for later in later_attempts if not later.has_any_program()]
        problem_of: dict[StudentFile, str | None] = {}
        for attempt in (*supplements, chosen):
            problem_of |= attempt.problem_of
        matches = chosen.matches[problem.name]
        answer = choose_answer(problem, matches, problem_of, self._names, self._encoding)

        # The program was handed in when its last file was.
        used = [later for later in supplements if any(file in answer.program for file in later.files)]
        completing = used[0] if used else chosen
        submission = self._submission(problem, answer, completing.attempt)
        if git_folder := chosen.attempt.git_folder:
            submission = dated_by_commits(
                submission, git_folder, answer.program or [answer.main], chosen.attempt.commit
            )
        guesses = (*submission.guesses, *self._guesses(problem.name, answer, matches))
        self.submissions.append(replace(submission, guesses=guesses))
        if submission.reason and not is_our_fault(answer.main.fault):
            self._add_review(submission.path, f"is unreadable as an answer to {problem.name}: {submission.reason}")
        if chosen is not self._latest:
            reason = f"is from an earlier attempt, because the latest has no program for {problem.name}"
            self._add_review(submission.path, f"{reason}; if it should not count, give an override")
        self._accounted_for.update((answer.main, answer.matched, *answer.program, *answer.alternatives))
        self._accounted_for.update(file for file in matches if file.is_copy_of(answer.main))

    def _withhold_if_inaccessible(self, problem: str) -> None:
        """Gives no score where this machine could not read a file, folder or archive that may be part of the answer."""
        for attempt in self._attempts:
            for file in attempt.files:
                if is_our_fault(file.fault) and attempt.problem_of[file] in (None, problem):
                    error = f"{file.item.name} {file.fault}"
                    withheld = Submission(
                        student=self._student, problem=problem, path=file.item.path, program=None, judge_error=error
                    )
                    self.submissions = [*(each for each in self.submissions if each.problem != problem), withheld]
                    reason = f"{file.fault}, so {problem} has no score; make it readable and grade again"
                    self._add_review(file.item.path, reason)
                    return

    def _attempt_for(self, problem: str) -> MatchedAttempt | None:
        """The latest with a program for the problem, or else with any source for it, or else with any file for it."""
        matching = [attempt for attempt in self._attempts if problem in attempt.matches]
        if len(matching) == 1:  # as for most students; ranking it would scan its source
            return matching[0]
        return max(matching, key=lambda each: (each.has_program(problem), each.has_source(problem)), default=None)

    def _submission(self, problem: Problem, answer: ChosenAnswer, attempt: StudentAttempt) -> Submission:
        program = None
        other_readings = {}
        reason = ""
        try:
            program = self._read(problem, answer, self._encoding)
            other_readings = self._other_readings(problem, answer, program)
        except Unreadable as error:
            reason = str(error)
        except Refused as refusal:
            reason = f"{answer.main.item.name} {refusal}"
        return Submission(
            student=self._student,
            problem=problem.name,
            path=answer.main.item.path,
            program=program,
            other_readings=other_readings,
            reason=reason,
            time=attempt.time,
            late=attempt.late,
        )

    def _other_readings(self, problem: Problem, answer: ChosenAnswer, program: Program) -> dict[str, Program]:
        if not program.guesses:  # the encoding is all that reading a program guesses
            return {}
        sources = [source.data for source in answer.program.values()]
        if sum(map(len, sources)) > legacy.MAX_BYTES:
            return {}
        family = self._names.catalog.get(program.language).family
        data = b"\n".join(source for source in sources if guessed_encoding(source, family, self._encoding))
        return legacy.other_readings(program, data, family, lambda codec: self._read(problem, answer, codec))

    def _read(self, problem: Problem, answer: ChosenAnswer, encoding: str | None) -> Program:
        if isinstance(answer.main.content, Refused):
            raise answer.main.content
        # The folders around the program are of no use to the student, and may bear their name.
        outer_folders = common_prefix_length([file.folders for file in answer.program])
        sources = []
        notes = []
        for file, source in answer.program.items():
            *folders, name = source.name.split("/")
            sources.append(replace(source, name="/".join((*folders[outer_folders:], name))))
            if name != file.item.name:
                notes.append(f"{file.item.name} was read as {name}")
        program = read_program(sources, self._names.catalog, problem=problem, encoding=encoding)
        return _without_student_name(replace(program, notes=(*notes, *program.notes)), self._student)

    def _guesses(self, problem: str, answer: ChosenAnswer, matches: dict[StudentFile, MatchKind]) -> list[Guess]:
        """What had to be guessed to choose the answer."""
        guesses = []
        remedy = "to have another file graded, rename it in the download"
        if answer.kind == MatchKind.MENTIONED and not self._names.only_problem:
            guesses.append(Guess(f"was graded as {problem}, although its name or place fits only in part", remedy))
        if answer.program and answer.matched not in answer.program:
            guesses.append(Guess(f"was graded in place of {answer.matched.item.path}, which only imports it", remedy))
        if answer.alternatives:
            others = listed([file.item.path for file in answer.alternatives], _MAX_LISTED)
            # Full marks show that the right file was taken, unless another has as good a claim to be the final one.
            is_tie = any(matches[file] <= answer.kind for file in answer.alternatives)
            what = f"was chosen for {problem} over {others}. The rule: {RULE}"
            guesses.append(Guess(what, remedy, Stake.EITHER if is_tie else Stake.COST))
        return guesses

    def _review_ungraded_files(self) -> None:
        ungraded = []
        for file in self._latest.files:
            if file not in self._accounted_for and (reason := self._why_ungraded(file)):
                ungraded.append(Review(file.item.path, reason, self._student))
        unlisted = len(ungraded) - _MAX_LISTED - 1
        if unlisted > 0:
            summary = f"and {counted(unlisted, 'more file')} of this student's were not graded either"
            ungraded[_MAX_LISTED:] = [replace(ungraded[_MAX_LISTED], reason=summary)]
        self.review += ungraded
        if not self.submissions and not ungraded and not any(self._latest.problem_of.values()):
            self._add_review(self._latest.attempt.path, "holds no work to grade")

    def _why_ungraded(self, file: StudentFile) -> str:
        """Why a file of the latest attempt was not graded. Empty if nobody needs to know."""
        problem = self._latest.problem_of[file]
        has_answer = bool(self._accounted_for)
        if problem and problem not in self._names.graded:
            return "" if has_answer else f"was not graded, because its name suggests that it is for {problem}"
        if is_our_fault(file.fault):  # listed with the score that it holds up
            return ""
        if file.item.entry.fault:
            return file.item.entry.fault
        if file.is_source and isinstance(file.content, Refused):
            return str(file.content)
        if is_project_file(file.item.name) or (is_built_file(file.item.name) and has_answer):
            return ""
        if file.is_test and problem and self._has_named_answer(problem):
            return ""
        if file.is_header:
            return "was not graded: no graded program uses it"
        if not file.is_source:
            return "was not graded: it is not source code"
        if problem:
            return f"was not graded: another file is the answer to {problem}"
        return f"was not graded: its name matches no problem ({', '.join(self._names.graded[:_MAX_LISTED])})"

    def _has_named_answer(self, problem: str) -> bool:
        matches = self._latest.matches[problem]
        return any(matches.get(file) == MatchKind.NAMED for file in self._accounted_for)

    def _add_review(self, path: str, reason: str) -> None:
        self.review.append(Review(path, reason, self._student))


def _drivers(problem: Problem, names: ProblemNames) -> list[Driver]:
    languages = dict.fromkeys([*problem.languages, *problem.allowed_languages])
    found = (driver_of(problem, names.catalog.get(language)) for language in languages)
    return [driver for driver in found if driver]


def _without_student_name(program: Program, student: str) -> Program:
    """Renames a lone STUDENT.EXT to main.EXT, so that identical submissions are identical in name too."""
    stem, _, suffix = program.main.name.rpartition(".")
    if stem != student or len(program.files) > 1:
        return program
    return replace(program, files=(replace(program.main, name=f"main.{suffix}"),))
