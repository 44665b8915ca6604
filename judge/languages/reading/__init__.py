"""Turns files, as people save them, into programs."""
