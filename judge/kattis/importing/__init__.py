"""Turns a Kattis/ICPC package, or a plain folder of tests, into a problem."""
