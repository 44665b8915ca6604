"""Turns the download of a class into each student's submissions. `read.read_class` is the way in.

First a reader finds the students and their attempts: `platforms` (Canvas, Blackboard, Brightspace), `moodle`,
`gradescope`, `git` or `folders`, which share the types in `download`. Then, for each student, `student_files` unpacks
the attempts, `matching` finds the file that answers each problem, `assembly` adds the files that it needs, and
`submissions` records the result and what a person should review. `server` reads the export of `judge serve`, whose
manifest already says whose each attempt is, and for which problem.
"""
