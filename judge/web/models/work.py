"""What was handed in, what the judge made of it, and what it still has to do.

The bulky parts have tables of their own, so that lists read short rows. They are packed by field name, so a field
of a packed type may be added, with a default, but never renamed.
"""

import msgspec
from django.db import models

from judge.model.intake import Submission
from judge.model.program import SourceFile
from judge.model.report import Counterexample, Report
from judge.web.models.accounts import Account


class Attempt(models.Model):
    class Kind(models.TextChoices):
        GRADED = "graded"
        STAFF = "staff"  # judged in the same way, but it counts nowhere
        TRIAL = "trial"  # on the public tests
        OWN_INPUT = "own input"

    account = models.ForeignKey(Account, models.PROTECT, db_index=False)
    problem = models.TextField()
    kind = models.TextField(choices=Kind)
    received = models.DateTimeField()
    request_key = models.TextField(unique=True)  # the same for a request that is sent twice
    verdict = models.TextField(default="")  # empty until it has been judged
    score = models.FloatField(null=True)  # the judge's, before weight and penalty
    max_score = models.FloatField()
    suite = models.TextField(default="")  # the digest of the one that it was judged on

    class Meta:
        indexes = [
            # It holds all that a standing needs, so that query reads no row.
            models.Index(fields=["kind", "account", "problem", "score", "verdict", "max_score", "received"]),
            models.Index(fields=["account", "problem", "id"]),
            models.Index(fields=["verdict", "problem"]),
            models.Index(fields=["kind", "problem", "suite"]),
        ]

    @property
    def is_trial(self) -> bool:
        return self.kind in (self.Kind.TRIAL, self.Kind.OWN_INPUT)


class Upload(models.Model):
    """The files exactly as they were sent."""

    attempt = models.OneToOneField(Attempt, models.CASCADE, primary_key=True)
    packed_files = models.BinaryField()
    own_input = models.BinaryField(default=b"")

    @property
    def files(self) -> list[SourceFile]:
        return msgspec.msgpack.decode(self.packed_files, type=list[SourceFile])


class Outcome(msgspec.Struct, frozen=True, kw_only=True):
    """For staff: it may quote hidden tests. It names no student and has no time; the attempt has those."""

    work: Submission
    report: Report
    left_out: tuple[str, ...] = ()
    counterexample: Counterexample | None = None

    def pack(self) -> bytes:
        return msgspec.msgpack.encode(self)

    @classmethod
    def unpack(cls, data: bytes | memoryview) -> "Outcome":
        return msgspec.msgpack.decode(data, type=cls)


class Result(models.Model):
    attempt = models.OneToOneField(Attempt, models.CASCADE, primary_key=True)
    packed = models.BinaryField()  # an Outcome


class Proposal(models.Model):
    """The result of a regrade. It counts only once staff have applied it."""

    attempt = models.OneToOneField(Attempt, models.CASCADE, primary_key=True)
    verdict = models.TextField()
    score = models.FloatField(null=True)
    max_score = models.FloatField()
    suite = models.TextField()
    packed = models.BinaryField()


class Job(models.Model):
    """Made in the transaction that makes the need, and deleted in the one that meets it. So a crash loses none."""

    class Kind(models.TextChoices):
        JUDGE = "judge"
        SEARCH = "search"  # for a counterexample
        REGRADE = "regrade"

    attempt = models.ForeignKey(Attempt, models.CASCADE, db_index=False)
    kind = models.TextField(choices=Kind)
    failures = models.IntegerField(default=0)  # judge errors so far

    class Meta:
        constraints = [models.UniqueConstraint(fields=["attempt", "kind"], name="one_job_of_a_kind")]
