"""Grades from stored attempts, the exceptions that staff grant, and a class as staff see it."""
