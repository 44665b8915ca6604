"""Reads a course from disk: its layout, course.yaml and the problems' specs. It also says what is public."""
