"""Tells a folder of several exercises from one problem whose tests lie in several folders."""

import re
from posixpath import dirname

from judge.kattis.importing.package import Package, shared_folders
from judge.kattis.importing.plain import ROLE, SAMPLE_PATH, input_paths, refuse_checker
from judge.model.text import listed

_MARKS_OF_A_PACKAGE = ("problem.yaml", "domjudge-problem.ini")
_GROUP_WORD = (
    r"sample|example|secret|hidden|public|private|visible|open|subtask|sub|st|group|grp|g|batch|testset|set|"
    r"test|t|tc|case|testcase|pretest|data|easy|medium|hard|tiny|small|large|big|huge|max|edge|corner|special|"
    r"random|manual|generated|basic|simple|stress|extra|more|bonus|final"
)
_GROUP = re.compile(rf"(?i)[\W\d_]*+(?:(?:{_GROUP_WORD})(?:e?s)?[\W\d_]*+){{1,4}}(?:(?<![a-z])[a-z])?")
_NUMBERED_GROUP = re.compile(r"(?i)(subtask|group|batch|test|case)[\W_]*(\d|[a-z]$)")
_EXERCISE = re.compile(r"(?i)(ex|exercise|task|problem|prob|p|question|q|lab|hw|assignment)[\W_]*(\d|[a-z]$)")
_MAX_NAMED = 8


def find_exercises(package: Package, split: bool | None) -> list[Package]:
    """A package for each problem, which may be the package itself. With `split` None it guesses, and notes that."""
    if any(name in package for name in _MARKS_OF_A_PACKAGE) or package.under("data/secret"):
        if split:
            raise package.error("", "is the package of one problem", "import it without --split")
        return [package]
    if packages := _inner_packages(package, split):
        return packages
    if split is False:
        return [package]
    return _plain_exercises(package, forced=bool(split))


def _inner_packages(package: Package, split: bool | None) -> list[Package]:
    """The Kattis packages in the folder of a contest."""
    marks = [path for path in package.under("") if path.rpartition("/")[2] in _MARKS_OF_A_PACKAGE]
    folders = sorted({dirname(path) for path in marks})
    if not folders:
        return []
    inside = {path for folder in folders for path in package.under(folder)}
    others = [path for path in input_paths(package) if path not in inside]
    if split is False or others:
        names = listed(folders, _MAX_NAMED)
        raise package.error("", f"holds packages ({names}) but is none", "import each by itself")
    return [package.part(folder.rpartition("/")[2], package.under(folder), folder) for folder in folders]


def _plain_exercises(package: Package, *, forced: bool) -> list[Package]:
    inputs = [_folders(path) for path in input_paths(package)]
    depth = _dividing_depth(inputs)
    names = [_folder_at(folders, depth) for folders in inputs]
    distinct = [name for name in dict.fromkeys(names) if name]
    shown = listed(distinct, _MAX_NAMED)
    if forced and ("" in names or not names):
        raise package.error("", "has no folder for each exercise that holds all its tests", "leave out --split")
    if not forced and not _are_exercises(names):
        if len(distinct) > 1 and not all(map(_is_group, distinct)):
            fix = "if each is an exercise, remove the problem and import again with --split"
            package.note(f"the folders {shown} were taken for parts of one problem; {fix}")
        return [package]
    paths: dict[str, list[str]] = {name: [] for name in distinct}
    for path in package.under(""):
        name = _folder_at(_folders(path), depth)
        if name in paths:
            paths[name].append(path)
    refuse_checker(package, [path for path in package.under("") if _folder_at(_folders(path), depth) not in paths])
    parts = [package.part(name, paths[name], _top(paths[name], name)) for name in distinct]
    if forced:
        return parts
    fix = "if they are parts of one, remove these problems and import again with --no-split"
    package.note(f"the folders {shown} were taken for separate exercises; {fix}")
    return [exercise for part in parts for exercise in _with_inner_exercises(package, part)]


def _with_inner_exercises(package: Package, part: Package) -> list[Package]:
    """The exercises of one week's folder, say, each named after both. Most folders are one exercise."""
    exercises = find_exercises(part, None)
    if exercises != [part]:
        for exercise in exercises:
            exercise.name = f"{part.name}-{exercise.name}"
        if unused := part.unused():
            package.note(f"left out of {part.name}, as they belong to no exercise: {listed(unused, _MAX_NAMED)}")
    return exercises


def _folders(path: str) -> list[str]:
    """The folders that a file lies in, without those that only part inputs from answers."""
    return [name for name in path.split("/")[:-1] if not ROLE.fullmatch(name)]


def _folder_at(folders: list[str], depth: int) -> str:
    return folders[depth] if depth < len(folders) else ""


def _top(paths: list[str], name: str) -> str:
    """The exercise's own folder, or "" if its files lie apart, as in in/NAME/ and out/NAME/."""
    shared = shared_folders([path.split("/") for path in paths])
    return "/".join(shared[: shared.index(name) + 1]) if name in shared else ""


def _dividing_depth(inputs: list[list[str]]) -> int:
    """Where the inputs' folders part, or the next level if the layout is like sample/NAME/ and secret/NAME/."""
    depth = len(shared_folders([[*folders, ""] for folders in inputs]))
    pairs = {(_folder_at(folders, depth), _folder_at(folders, depth + 1)) for folders in inputs}
    inner = {name for _, name in pairs}
    in_groups = all(_is_group(outer) and name and not name.isdecimal() for outer, name in pairs)
    return depth + 1 if in_groups and 1 < len(inner) < len(pairs) else depth


def _is_group(name: str) -> bool:
    return bool(_GROUP.fullmatch(name) or _NUMBERED_GROUP.match(name))


def _are_exercises(names: list[str]) -> bool:
    """Whether these folders, one for each input, look like exercises rather than like groups or single tests."""
    distinct = set(names)
    if len(distinct) < 2 or "" in distinct:
        return False
    if all(map(_EXERCISE.match, distinct)):
        return True
    groups = [name for name in distinct if _is_group(name)]
    share_their_samples = len(list(filter(SAMPLE_PATH.match, groups))) == 1
    hold_one_test_each = len(distinct) == len(names)
    return 2 * len(groups) < len(distinct) and not share_their_samples and not hold_one_test_each
