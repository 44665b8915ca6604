"""Runs a program on a suite, gives verdicts and scores, and caches the results."""
