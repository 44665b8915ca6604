"""Where things are in a problem set. No other module spells out these folder names."""

import os
from collections.abc import Iterable
from itertools import product
from pathlib import Path

from msgspec import Struct
from msgspec.structs import replace

from judge.course.spec import SPEC_FILE, load_problem, matching_files
from judge.files.junk import is_never_program
from judge.files.spelling import spellings
from judge.files.yamlfile import Document, find_document
from judge.model.course import CourseFile
from judge.model.errors import Diagnostic, InputError, Warn, suggest
from judge.model.problem import SAMPLE, Problem, Sample
from judge.model.text import clean

APP = "course-judge"  # names our folders in the user's home
GRADES = "grades"  # holds a grade folder for each assignment
FOLDERS = ("problems", "reference", "testdata")
COURSE_FILE = "course.yaml"
# What people write into a problem's spec, though the course's file decides it.
_COURSE_KEYS = {
    **dict.fromkeys(
        ("draft", "drafts", "hidden", "private", "public", "publish", "published", "visible"),
        f"to keep the problem from students, write 'drafts: [{{name}}]' in {COURSE_FILE}",
    ),
    **dict.fromkeys(
        ("assignment", "closes", "deadline", "due", "late", "release"),
        f"set it for an assignment that lists {{name}}, under assignments in {COURSE_FILE}",
    ),
    **dict.fromkeys(("order", "practice"), f"it is set for the whole course, in {COURSE_FILE}"),
}


def _in_every_case(word: str) -> list[str]:
    """Small letters come first."""
    return ["".join(letters) for letters in product(*zip(word, word.upper(), strict=True))]


# Of several answers to one input, the first in this order counts.
ANSWER_SUFFIXES = (".ans", ".out", *(f".{word}" for word in _in_every_case("ans")[1:] + _in_every_case("out")[1:]))


class ProblemSet(Struct, frozen=True):
    root: Path
    private: Path  # holds the secret and the hidden tests: testdata/, unless the set is read-only
    languages: tuple[str, ...] = ()  # those that a spec may name; any, if there are none
    warn: Warn | None = None  # hears what is doubtful in the files that are read

    @classmethod
    def at(cls, root: Path) -> "ProblemSet":
        if not (root / "problems").is_dir():
            cause = "it has no problems/ folder" if root.is_dir() else "there is no such folder"
            raise InputError(Diagnostic(f"is not a problem set: {cause}", str(root), fix="judge init starts one"))
        root = root.resolve()
        if root.name == "_bundled" and root == bundled_root():
            return cls.bundled()
        return cls(root, root / "testdata")

    @classmethod
    def bundled(cls) -> "ProblemSet":
        """The set that ships with the package, which is read-only."""
        import platformdirs

        return cls(bundled_root(), platformdirs.user_data_path(APP) / "bundled")

    @staticmethod
    def nearest(start: Path) -> Path | None:
        """The root of the set at or above a folder. Git keeps no empty folders, so a spec alone is sign enough."""
        for folder in (start, *start.parents):
            if all((folder / name).is_dir() for name in FOLDERS) or any(map(_has_spec, folder.glob("problems/*"))):
                return folder
        return None

    @property
    def folders(self) -> tuple[Path, ...]:
        """Every folder of the set. Each is named, since it may be a link to somewhere else."""
        return self.root, *(self.root / name for name in FOLDERS), self.private

    @property
    def read_only(self) -> bool:
        return self.private != self.root / "testdata"

    def course_file(self) -> Document[CourseFile] | None:
        return find_document(self.root / COURSE_FILE, CourseFile, self.warn)

    def names(self) -> list[str]:
        return sorted(folder.name for folder in self.root.glob("problems/[!.]*") if _has_spec(folder))

    def without_spec(self) -> list[Path]:
        """The folders that hold files and are no problems. A leading _ says that this is meant."""
        folders = sorted(self.root.glob("problems/[!._]*/"))
        return [folder for folder in folders if not _has_spec(folder) and matching_files(folder, "**/*")]

    def left_behind(self) -> dict[str, list[Path]]:
        """The test data and references whose name no folder in problems/ has, as after a renaming, by that name."""
        names = {name for folder in self.root.glob("problems/*") for name in (folder.name, folder.name.lstrip("_"))}
        found: dict[str, list[Path]] = {}
        for folder in sorted(self.root.glob("testdata/[!._]*/")):
            if folder.name not in names and (matching_files(folder / SAMPLE, "*") or (folder / "hidden").is_dir()):
                found[folder.name] = [folder]
        references = self._references()
        # Alone, a spare file in reference/ may be a helper. It is suspect where some problem has no reference.
        is_one_missing = any(name not in references for name in self.names())
        for name, paths in references.items():
            if name not in names and not name.startswith((".", "_")) and (name in found or is_one_missing):
                found.setdefault(name, []).extend(paths)
        return found

    def _references(self) -> dict[str, list[Path]]:
        found: dict[str, list[Path]] = {}
        for path in sorted(self.reference_folder.glob("*")):
            if path.is_dir() or _may_be_source(path):
                found.setdefault(path.name if path.is_dir() else path.stem, []).append(path)
        return found

    def problem_folder(self, name: str) -> Path:
        return self.root / "problems" / name

    def _name(self, typed: str) -> str:
        """A problem is given by its name, or by the path of its folder or spec, as a shell completes it."""
        if typed in (names := self.names()):
            return typed
        path = Path(typed)
        if path.name == SPEC_FILE or path in spellings(path.parent / SPEC_FILE):
            path = path.parent
        places = {os.path.realpath(start / path) for start in (Path(), self.root, self.root / "problems")}
        for name in names:
            if typed and os.path.realpath(self.problem_folder(name)) in places:
                return name
        for folder in self.root.glob("problems/*/"):
            if os.path.realpath(folder) in places and not _has_spec(folder):
                raise InputError(Diagnostic(f"has no {SPEC_FILE}", str(folder)))
        raise InputError(Diagnostic(f"there is no problem {typed} in {self.root}", fix=suggest(path.name, names)))

    def chosen(self, names: Iterable[str] = ()) -> list[str]:
        """The names of the given problems, or of all of them if none is given."""
        chosen = list(dict.fromkeys(map(self._name, names))) or self.names()
        if not chosen:
            raise InputError(Diagnostic("has no problems yet", str(self.root), fix="add one with judge new"))
        return chosen

    def problem(self, name: str) -> Problem:
        folder = self.problem_folder(self._name(name))
        try:
            return load_problem(folder, self.languages, self.warn, self.course_file())
        except InputError as error:
            first = error.diagnostics[0]
            if first.key in _COURSE_KEYS and Path(first.file).parent == folder:
                raise InputError(replace(first, fix=_COURSE_KEYS[first.key].format(name=folder.name))) from None
            raise

    def problems(self, names: Iterable[str] = ()) -> list[Problem]:
        return [self.problem(name) for name in self.chosen(names)]

    @property
    def reference_folder(self) -> Path:
        return self.root / "reference"

    def reference(self, name: str) -> Path | None:
        """The file reference/NAME.EXT, or the folder reference/NAME."""
        found = self._references().get(name, [])
        if len(found) > 1:
            listed = " and ".join(path.name for path in found)
            raise InputError(Diagnostic(f"{name} has several references: {listed}", fix="keep one of them"))
        return found[0] if found else None

    def sample_folder(self, name: str) -> Path:
        return self.root / "testdata" / name / SAMPLE

    def hidden_folder(self, name: str) -> Path:
        return self.private / name / "hidden"

    @property
    def secret_file(self) -> Path:
        return self.private / "secret.key"

    def samples(self, name: str) -> list[Sample]:
        found = []
        for path in matching_files(self.sample_folder(name), "*.in"):
            notes = path.with_suffix(".md")
            found.append(Sample(path.stem, *read_test(path), notes if notes.is_file() else None))
        return found


def _has_spec(folder: Path) -> bool:
    return os.path.lexists(folder / SPEC_FILE) or bool(spellings(folder / SPEC_FILE))


def _may_be_source(path: Path) -> bool:
    """False for what editors and compilers leave beside a source file."""
    return path.suffix not in ("", ".h", ".hpp") and not is_never_program(path.name)


def read_test(path: Path) -> tuple[bytes, bytes | None]:
    """An input file, and the answer beside it if there is one, however they were saved."""
    answer = answer_file(path)
    return clean(path.read_bytes()), clean(answer.read_bytes()) if answer else None


def answer_file(path: Path) -> Path | None:
    """The answer that lies beside an input file."""
    return next((answer for end in ANSWER_SUFFIXES if (answer := path.with_suffix(end)).is_file()), None)


def bundled_root() -> Path:
    """The problems that ship with the package; in an editable install, those of the checkout."""
    package = Path(__file__).resolve().parent.parent
    return package / "_bundled" if (package / "_bundled").is_dir() else package.parent
