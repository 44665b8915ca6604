"""Turns files, as people save them, into programs.

`source` reads a student's files, and `problem_programs` a problem's. The other modules look at source text for them,
and for the builds, without parsing it.
"""
