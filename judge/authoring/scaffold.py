"""Starts a course, and starts a problem. Neither changes a file that exists."""

import re
from collections.abc import Iterator
from pathlib import Path

import msgspec
import yaml
from msgspec import Struct

from judge.authoring.draft import aside, drafting, move_in
from judge.authoring.schema import SCHEMA_FILE, SCHEMA_LINE, schema_text
from judge.course.layout import COURSE_FILE, FOLDERS, ProblemSet, bundled_root
from judge.course.spec import SPEC_FILE
from judge.files.spelling import locate
from judge.files.writing import write_file
from judge.files.yamlfile import load_builtin
from judge.languages.reading.source import files_under
from judge.model.errors import Diagnostic, InputError

_IGNORE = """\
# Whoever has the secret can make the hidden tests.
{testdata}secret.key
{testdata}*/hidden/
"""
_IGNORE_TOO = """\
# Students' work and marks, and what can be made again.
/grades/
/site/
.judge-*
__pycache__/
"""


class StarterProblem(Struct, frozen=True, kw_only=True):
    """One entry of starters.yaml."""

    about: str
    settings: dict[str, str] = {}
    spec: str
    files: dict[str, str]
    reference: dict[str, str]  # by suffix
    samples: dict[str, str] = {}


def starters() -> dict[str, StarterProblem]:
    """The problems that `judge new` can write, by kind."""
    return msgspec.convert(load_builtin(Path(__file__).with_name("starters.yaml")), dict[str, StarterProblem])


def start_course(root: Path, *, bundled: bool) -> ProblemSet:
    """Makes the folders and files of a set in `root`, with the bundled problems if asked."""
    if root.exists() and not root.is_dir():
        raise InputError(Diagnostic("is a file", str(root), fix="name a folder"))
    if any(root.glob("problems/*")) or all((root / name).is_dir() for name in FOLDERS):
        raise InputError(Diagnostic("holds a problem set already", str(root), fix="add to it with judge new"))
    wanted = {SCHEMA_FILE: schema_text(), COURSE_FILE: _yaml_title(root.resolve().name)}
    files = {name: text for name, text in wanted.items() if not locate(root / name).exists()}
    # Git reads an ignore file in any folder, so the teacher's own need not be touched.
    if (root / ".gitignore").exists():
        files["testdata/.gitignore"] = _IGNORE.format(testdata="/")
        if not (root / "grades/.gitignore").exists():
            files["grades/.gitignore"] = "# Students' marks.\n*\n"
    else:
        files[".gitignore"] = _IGNORE.format(testdata="testdata/") + _IGNORE_TOO
    root.mkdir(parents=True, exist_ok=True)
    with aside(root) as draft:
        for name, text in files.items():
            write_file(draft / name, text)
        if bundled:
            for path, data in _bundled_files():
                write_file(draft / path, data)
        move_in(draft, root)
    for name in FOLDERS:
        (root / name).mkdir(exist_ok=True)
    return ProblemSet.at(root)


def _bundled_files() -> Iterator[tuple[Path, bytes]]:
    """A checkout may hold a secret and hidden tests, so only what is known to be public is listed."""
    source = ProblemSet.at(bundled_root())
    for name in source.names():
        for place in filter(None, (source.problem_folder(name), source.sample_folder(name), source.reference(name))):
            for path in [place] if place.is_file() else files_under(place):
                data = path.read_bytes()
                if path.name == SPEC_FILE and not data.startswith(SCHEMA_LINE.encode()):
                    data = SCHEMA_LINE.encode() + data
                yield path.relative_to(source.root), data


def start_problem(problem_set: ProblemSet, name: str, kind: str = "program") -> list[Path]:
    """Writes a small working problem, and returns its files, relative to the set."""
    starter = starters()[kind]
    with drafting(problem_set, name) as draft:
        settings = [f"{key}: {value}\n" for key, value in starter.settings.items() if key not in draft.course_defaults]
        draft.write(SPEC_FILE, SCHEMA_LINE + _yaml_title(name) + "".join(settings) + starter.spec)
        for path, text in starter.files.items():
            draft.write(path, text)
        for suffix, text in starter.reference.items():
            draft.write_reference(suffix, text)
        for path, text in starter.samples.items():
            draft.write_sample(path, text)
        root = draft.problem_set.root
        return [path.relative_to(root) for path in files_under(root)]


def title_from(name: str) -> str:
    words = re.sub(r"[-_]+", " ", name).strip()
    return words[:1].upper() + words[1:]


def _yaml_title(name: str) -> str:
    return yaml.safe_dump({"title": title_from(name)}, allow_unicode=True)
