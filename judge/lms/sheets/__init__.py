"""Reads the teacher's rosters and gradebooks, and writes what goes back to the LMS."""
