"""What the server stores. Problems and assignments are named here, and described only by the course's files."""

from judge.web.models import accounts, grants, marking, work

__all__ = ["accounts", "grants", "marking", "work"]
