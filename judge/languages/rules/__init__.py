"""Checks a program's source against a problem's `rules`.

`python.py` and `c_like.py` find what a program uses and what its functions call, and `breaches.py` compares that with
the rules. Nothing here runs a program: engine/restrictions.py has the student's Python run `python.py`.
"""
