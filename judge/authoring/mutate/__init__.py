"""Measures the strength of a problem's hidden tests on small faulty versions of its right solutions."""
