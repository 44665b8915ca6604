"""The exceptions that staff make for one student, and the log of who changed what."""

from django.db import models
from django.utils import timezone

from judge.web.models.accounts import Account


class Extension(models.Model):
    account = models.ForeignKey(Account, models.PROTECT)
    assignment = models.TextField()
    until = models.DateTimeField()
    reason = models.TextField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["account", "assignment"], name="one_extension")]


class ExtraAttempts(models.Model):
    account = models.ForeignKey(Account, models.PROTECT)
    problem = models.TextField()
    count = models.IntegerField()
    reason = models.TextField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["account", "problem"], name="one_grant_of_attempts")]


class ScoreOverride(models.Model):
    """As an entry of overrides.yaml: it has `score` or `add`, and the student sees the reason."""

    account = models.ForeignKey(Account, models.PROTECT)
    problem = models.TextField()
    score = models.FloatField(null=True)
    add = models.FloatField(null=True)
    time = models.DateTimeField(default=timezone.now)
    reason = models.TextField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["account", "problem"], name="one_override")]


class LogEntry(models.Model):
    """Written in the transaction of the change that it tells of, and never changed."""

    time = models.DateTimeField(default=timezone.now)
    actor = models.ForeignKey(Account, models.PROTECT, related_name="+")
    account = models.ForeignKey(Account, models.PROTECT, null=True, related_name="+")  # whom it is about
    assignment = models.TextField(default="")
    change = models.TextField()  # such as "sum: 40 → 100, by a regrade"
    reason = models.TextField(default="")
