"""Accounts, rosters and the ways of signing in."""
