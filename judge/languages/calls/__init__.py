"""Joins a student's library and a problem's calls into a program, in the languages whose calls are statements.

Each language has a `harness.Harness`, and `builds.CallBuilder` builds what it writes.
"""
