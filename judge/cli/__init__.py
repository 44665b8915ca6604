"""The command line: arguments in, terminal text and an exit status out.

It is the only layer that prints, exits or reads the environment.
"""
