"""Imports and exports problem packages in the Kattis/ICPC format."""
