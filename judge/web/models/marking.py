"""Marks by hand: what staff gave and wrote, who is marking whom, and students' requests for a second look."""

from django.db import models
from django.utils import timezone

from judge.web.models.accounts import Account
from judge.web.models.work import Attempt


class Marking(models.Model):
    """Of one student's work in one assignment. The log has its history."""

    account = models.ForeignKey(Account, models.PROTECT, db_index=False)
    assignment = models.TextField(db_index=True)
    attempts = models.JSONField(null=True)  # the numbers of those that were marked, by problem; None before that
    points = models.JSONField(default=dict)  # by item of the rubric
    remark = models.TextField(default="")  # on the work as a whole
    marker = models.ForeignKey(Account, models.PROTECT, related_name="+")  # who changed it last
    time = models.DateTimeField(default=timezone.now)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["account", "assignment"], name="one_marking")]


class LineComment(models.Model):
    """It stands beside its line in every attempt that has this very version of the file."""

    marking = models.ForeignKey(Marking, models.CASCADE, db_index=False)
    attempt = models.ForeignKey(Attempt, models.PROTECT, related_name="+")  # the one that it was written on
    problem = models.TextField()
    file = models.TextField()
    version = models.TextField()  # a digest of the problem, and of the file's name and content
    line = models.IntegerField()
    quote = models.TextField()  # that line
    text = models.TextField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["marking", "version", "line"], name="one_comment_on_a_line")]


class Claim(models.Model):
    """Whom a marker has open. It steers other markers elsewhere, and forbids nothing."""

    marker = models.OneToOneField(Account, models.PROTECT, primary_key=True, related_name="+")
    account = models.ForeignKey(Account, models.PROTECT, related_name="+")
    assignment = models.TextField()
    time = models.DateTimeField()


class Release(models.Model):
    """While it exists, students see their marks by hand in the assignment."""

    assignment = models.TextField(unique=True)
    time = models.DateTimeField(default=timezone.now)


class SecondLook(models.Model):
    """A student's request. It is open until it has an answer."""

    account = models.ForeignKey(Account, models.PROTECT)
    assignment = models.TextField()
    question = models.TextField()
    asked = models.DateTimeField(default=timezone.now)
    answer = models.TextField(default="")
    answered = models.DateTimeField(null=True)

    class Meta:
        constraints = [
            models.UniqueConstraint(
                fields=["account", "assignment"], condition=models.Q(answered=None), name="one_open_request"
            )
        ]
