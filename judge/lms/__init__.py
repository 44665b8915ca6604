"""Reads what a learning system exports (downloads, rosters, gradebooks), and fills in what goes back to it."""
