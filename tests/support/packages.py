"""Small Kattis packages for the sum of two numbers."""

from tests.support.command import SUM

NEW = "problem_format_version: 2025-09\nname: Sum\n"
CHECK = "import sys\nsys.exit(42 if sys.stdin.read().split() == open(sys.argv[2]).read().split() else 43)\n"


def cases(folder, *numbers):
    """The test n has the input `n 0`."""
    return {f"data/{folder}/{n}.{end}": text for n in numbers for end, text in (("in", f"{n} 0\n"), ("ans", f"{n}\n"))}


def failing_on(*numbers):
    return f"n = sum(map(int, input().split())); print(n + (n in {list(numbers)}))\n"


BASE = {
    "problem.yaml": "name: Sum\n",
    ".timelimit": "1.5\n",
    "problem_statement/problem.en.tex": "\\problemname{Sum}\nAdd $a$ and $b$.\n",
    "submissions/accepted/sum.py": SUM,
    **cases("sample", 9),
}
LEGACY = BASE | cases("secret", 1, 2)
