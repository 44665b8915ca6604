"""Finds submissions that look alike, and where. docs/reference/similarity.md explains the method."""

from judge.grading.similargroups import similar_groups
from judge.grading.similarity.ranking import find_similar

__all__ = ["find_similar", "similar_groups"]
