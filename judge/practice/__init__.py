"""The students' checking kit, and the page that runs it.

A kit is the judge's own engine on a bench without a sandbox, with the public part of a suite. `assembly.kit_files`
makes one. `student/` and `stand_in/` run on the student's machine, and the other modules when a course is published.
"""
