"""`python -m judge` is the `judge` command."""

from judge.cli.main import main

main()
