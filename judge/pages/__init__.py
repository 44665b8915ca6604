"""The site and the grading reports: values in, HTML out. Nothing here runs a program."""
