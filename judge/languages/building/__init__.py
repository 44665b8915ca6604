"""Turns programs into something that the sandbox can run.

`Builder` is the way in. It finds a language's toolchain, follows the recipe of the language's family, and keeps the
result in the build cache. The files in scripts/ are for the Python that runs submissions, which may be as old as 3.8,
and the judge never imports them.
"""
