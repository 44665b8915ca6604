"""Turns programs into something that the sandbox can run."""
