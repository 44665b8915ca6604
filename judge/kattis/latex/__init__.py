"""Converts statements between LaTeX and Markdown."""
