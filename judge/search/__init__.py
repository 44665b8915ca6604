"""Finds an input on which a program disagrees with the reference, and shrinks it.

Nothing here depends on the secret or on the clock: the same seed and effort give the same input.
"""
