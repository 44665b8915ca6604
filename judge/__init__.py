"""course-judge: grade students' programs, generate hidden tests and publish problem sets.

The public interface is the `judge` command and the module `judge.kit`. Every other module is internal and may
change in any release.
"""
