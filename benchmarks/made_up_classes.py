"""Problem sets and classes for benchmarks/classes.py. Every submission differs from every other."""

import random
import shutil
from pathlib import Path

from judge.course.layout import FOLDERS, bundled_root

_GENERATOR = """\
import random, sys
most, seed = map(int, sys.argv[1:])
draw = random.Random(seed)
numbers = [draw.randint(most // 2, most) for _ in range(draw.randint(2, 50))]
print(len(numbers))
print(*numbers)
"""
_READ = "n = int(input())\n{v} = [int(word) for word in input().split()]\n"
# Each kind of program, and how many of a hundred students hand it in.
_KINDS = {
    _READ + "print(sum({v}))\n": 35,
    _READ + "total = 0\nfor x in {v}:\n    total += x\nprint(total)\n": 35,
    _READ + "print(sum({v}) % 2**31)\n": 12,  # wrong on large numbers
    _READ + "print(sum({v}[1:]))\n": 6,  # always wrong
    _READ + "print(sum({v}[i] for i in range(n + 1)))\n": 5,  # crashes
    _READ + "print sum({v})\n": 2,  # does not parse
    _READ + "total = 0\nfor x in {v}:\n    for _ in range(x):\n        total += 1\nprint(total)\n": 5,  # slow
}
_NOT_SOURCE = ("hidden", "secret.key", "__pycache__")
_BUNDLED_SHARES = {"AC": 65, "WA": 22, "PE": 3, "RE": 3, "TLE": 7}


def _write(path: Path, text: str) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text)


def _deal(shares: dict[str, int], count: int, seed: str) -> list[str]:
    """The kinds in their proportions, in a seeded order."""
    deck = [kind for kind, share in shares.items() for _ in range(share)]
    hand = [deck[(2 * place + 1) * len(deck) // (2 * count)] for place in range(count)]
    random.Random(seed).shuffle(hand)
    return hand


def light_set(root: Path, tests: int, limit: str = "1s") -> None:
    """One problem, the sum of a list, with its tests in three groups."""
    groups = "".join(
        f"  - {{name: {name}, points: 10, tests: [{{generate: 'list.py {most} {{seed}}', count: {tests // 3}}}]}}\n"
        for name, most in (("small", 10), ("medium", 100), ("large", 10**12))
    )
    _write(root / "problems/total/problem.yaml", f"limits: {{time: {limit}}}\ngroups:\n{groups}")
    _write(root / "problems/total/list.py", _GENERATOR)
    _write(root / "reference/total.py", "input()\nprint(sum(map(int, input().split())))\n")


def light_class(folder: Path, students: int) -> None:
    for number, kind in enumerate(_deal(_KINDS, students, "light")):
        _write(folder / f"s{number:05}/total.py", kind.format(v=f"values{number}"))


def bundled_set(root: Path) -> None:
    for name in FOLDERS:
        shutil.copytree(bundled_root() / name, root / name, ignore=shutil.ignore_patterns(*_NOT_SOURCE))


def bundled_class(folder: Path, students: int) -> None:
    """Each student hands in one of the example solutions in Python for each problem."""
    for problem in sorted((bundled_root() / "problems").iterdir()):
        draw = random.Random(problem.name)
        for number, verdict in enumerate(_deal(_BUNDLED_SHARES, students, problem.name)):
            choices = sorted(problem.glob(f"solutions/{verdict}/*.py")) or sorted(problem.glob("solutions/WA/*.py"))
            source = f"{draw.choice(choices).read_text()}\nSTUDENT = {number}\n"
            _write(folder / f"s{number:05}/{problem.name}.py", source)
