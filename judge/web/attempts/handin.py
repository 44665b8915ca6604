"""Takes an attempt, or says why not. When `hand_in` returns, the attempt is on disk."""

import logging
import secrets
from collections.abc import Sequence
from datetime import datetime

import msgspec
from django.core.files.uploadedfile import UploadedFile
from django.db import transaction
from msgspec import Struct

from judge.files.junk import is_kit_script
from judge.grading.lateness import Penalty
from judge.lms.downloads.upload import read_upload
from judge.model.policy import Assignment
from judge.model.program import SourceFile, digest
from judge.model.text import counted, visible
from judge.model.units import KIB, MIB, show_size
from judge.service.attempt import trial_suite
from judge.service.live import LiveProblem
from judge.web.grading.grades import Grader, Record
from judge.web.http.refusal import Refusal
from judge.web.http.routing import Request
from judge.web.models.accounts import Account
from judge.web.models.grants import ExtraAttempts
from judge.web.models.work import Attempt, Job, Upload
from judge.web.term import Term

log = logging.getLogger("judge")

MAX_BYTES = 10 * MIB
MAX_INPUT_BYTES = 64 * KIB
MAX_WAITING = 30  # of one student's attempts


class HandIn(Struct, frozen=True, kw_only=True):
    problem: str
    files: Sequence[SourceFile]
    kind: Attempt.Kind = Attempt.Kind.GRADED
    own_input: bytes = b""
    nonce: str = ""  # a request that repeats this and all the above is the same attempt
    cost_told: str | None = None  # the `cost_key` that the student has been shown, where they are shown any


class Allowance(Struct, frozen=True, kw_only=True):
    """What handing in means for one student and problem at one time."""

    penalty: Penalty = Penalty()
    attempts_left: int | None = None  # None if there is no limit

    @property
    def cost_key(self) -> str:
        return f"{self.penalty.slip_days} {self.penalty.percent:g}" if any(self.penalty.cost) else ""


def allowance(record: Record, assignment: Assignment | None, problem: str, at: datetime) -> Allowance:
    if assignment is None or record.account.is_staff:
        return Allowance()
    left = None
    if assignment.attempts is not None:
        extra = ExtraAttempts.objects.filter(account=record.account, problem=problem).first()
        left = max(0, assignment.attempts + (extra.count if extra else 0) - record.used[problem])
    return Allowance(penalty=record.standings[assignment.name].penalty(at), attempts_left=left)


def uploaded_files(request: Request) -> list[SourceFile]:
    """Django has already cut each name down to its last part."""
    files: dict[str, bytes] = {}
    upload: UploadedFile[bytes]
    for upload in request.FILES.getlist("file"):
        name, data = upload.name or "", upload.read()
        if files.setdefault(name, data) != data:
            raise Refusal(400, f"Two different files are named {name}. Hand in one of them, or a zip with folders.")
    return [SourceFile(name, data) for name, data in files.items()]


def hand_in(request: Request, given: HandIn) -> Attempt:
    account, term = request.account, request.term
    live = term.problem(given.problem, account)
    nonce = given.nonce or secrets.token_hex(16)
    key = digest(account.pk, nonce, given.problem, given.kind.value, given.files, given.own_input)
    same = Attempt.objects.filter(request_key=key)
    if given.nonce and (earlier := same.first()):
        return earlier
    _check_amount(request, given)
    _check_work(term, live, given)
    is_graded = given.kind is Attempt.Kind.GRADED
    with transaction.atomic():
        # One at a time for each student, or two requests could both take the last attempt.
        Account.objects.select_for_update().only("pk").get(pk=account.pk)
        if given.nonce and (earlier := same.first()):
            return earlier
        if is_graded and not account.is_staff:
            _check_rules(term, account, given)
        attempt = Attempt.objects.create(
            account=account,
            problem=given.problem,
            kind=Attempt.Kind.STAFF if is_graded and account.is_staff else given.kind,
            received=term.now,
            request_key=key,
            max_score=live.problem.max_score,
        )
        Upload.objects.create(
            attempt=attempt, packed_files=msgspec.msgpack.encode(given.files), own_input=given.own_input
        )
        request.server.judging.enqueue([attempt], Job.Kind.JUDGE)
    if is_graded:
        log.info("%s handed in attempt %s at %s", account.key, attempt.pk, given.problem)
    return attempt


def _check_amount(request: Request, given: HandIn) -> None:
    size = sum(len(file.data) for file in given.files)
    if size > MAX_BYTES:
        raise Refusal(413, f"Your files are larger than {show_size(MAX_BYTES)}. Hand in only your source code.")
    if len(given.own_input) > MAX_INPUT_BYTES:
        raise Refusal(413, f"Your input is larger than {show_size(MAX_INPUT_BYTES)}.")
    server, number = request.server, request.account.pk
    if server.judging.queue.waiting_of(number) >= MAX_WAITING:
        raise Refusal(429, f"You have {MAX_WAITING} attempts in the queue. Wait for those first.", retry_after=5)
    throttles = server.throttles
    if wait := throttles.attempts.spend(number) or throttles.bytes.spend(number, size + len(given.own_input)):
        raise Refusal(429, f"You have sent a lot in a short time. Wait {counted(wait, 'second')}.", retry_after=wait)


def _check_work(term: Term, live: LiveProblem, given: HandIn) -> None:
    """What cannot be judged is refused at once, and so costs no attempt."""
    if not any(file.data.strip() for file in given.files):
        raise Refusal(400, "There is nothing to hand in. Type your program, or choose a file that is not empty.")
    catalog = term.version.bench.catalog
    work = read_upload(given.files, live.problem, catalog).work
    if work.program is None:
        raise Refusal(400, f"That could not be read as a program, and was not taken: {visible(work.reason)}")
    if all(is_kit_script(file.data) for file in work.program.files):
        raise Refusal(400, "That is check.py, which came with the problem. Hand in your own program.")
    if not live.problem.allows(work.program.language):
        allowed = " or ".join(catalog.get(name).title for name in live.problem.allowed_languages)
        language = catalog.get(work.program.language).title
        raise Refusal(400, f"That is a program in {language}, and was not taken. Hand in one in {allowed}.")
    if given.kind is Attempt.Kind.TRIAL and live.suite and not trial_suite(live.suite, term.public).tests:
        raise Refusal(400, "This problem has no public tests.")
    if given.kind is Attempt.Kind.OWN_INPUT and not live.problem.kind.has_answers:
        raise Refusal(400, "An interactive problem cannot be run on an input of your own.")


def _check_rules(term: Term, account: Account, given: HandIn) -> None:
    assignment = term.assignment_of(given.problem)
    allowed = allowance(Grader(term, [account]).records[0], assignment, given.problem, term.now)
    if allowed.penalty.refused:
        raise Refusal(403, f"This assignment is closed. {allowed.penalty.words}.")
    if allowed.attempts_left == 0:
        raise Refusal(403, "You have used all your attempts at this problem.")
    if allowed.cost_key and given.cost_told not in (None, allowed.cost_key):
        message = f"Not handed in yet, since it is now late. {allowed.penalty.words}. Hand in again to accept that."
        raise Refusal(409, message, cost=allowed.cost_key)
