"""People, and the secrets by which they get in."""

from django.contrib.auth.base_user import AbstractBaseUser
from django.db import models
from django.utils import timezone

from judge.model.intake import Student


class Role(models.IntegerChoices):
    """Each may do all that the one before may."""

    STUDENT = 1
    ASSISTANT = 2
    TEACHER = 3


class Account(AbstractBaseUser):
    """It is never deleted, so that nobody's work is. No id or alias stands for two accounts."""

    key = models.TextField()  # the id, as the roster spells it
    folded_key = models.TextField(unique=True)
    name = models.TextField(default="")
    email = models.TextField(default="", db_index=True)  # folded
    aliases = models.JSONField(default=list)  # the roster's other keys, with the e-mail address
    role = models.SmallIntegerField(choices=Role, default=Role.STUDENT)
    is_active = models.BooleanField(default=True)
    from_roster = models.BooleanField(default=False)  # then a roster without it closes it
    identity = models.TextField(null=True, unique=True)  # the issuer and subject at an OpenID provider, once known

    USERNAME_FIELD = "folded_key"

    @property
    def is_staff(self) -> bool:
        return self.role >= Role.ASSISTANT

    @property
    def student(self) -> Student:
        return Student(id=self.key, name=self.name, aliases=tuple(self.aliases))


class Credential(models.Model):
    """A one-time link, or a token for the API. Only its hash is kept."""

    class Kind(models.TextChoices):
        LINK = "link"
        TOKEN = "token"

    account = models.ForeignKey(Account, models.PROTECT)
    kind = models.TextField(choices=Kind)
    digest = models.TextField(unique=True)
    label = models.TextField(default="")
    created = models.DateTimeField(default=timezone.now)
