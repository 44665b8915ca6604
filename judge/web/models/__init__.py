"""What the server stores. Problems and assignments are named here, and described only by the course's files."""

from judge.web.models import accounts, grants, work

__all__ = ["accounts", "grants", "work"]
