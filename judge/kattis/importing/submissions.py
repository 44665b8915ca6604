"""Files a package's example submissions under solutions/, by what the package expects of each."""

import re
from fnmatch import fnmatchcase
from posixpath import basename

from msgspec import Struct

from judge.kattis.format import unique
from judge.kattis.importing.package import Package
from judge.kattis.importing.programs import ProgramCopier, UnusableProgram
from judge.kattis.importing.settings import PackageSettings

_ANY = frozenset({"AC", "WA", "TLE", "RTE"})
_FAILURES = _ANY - {"AC"}
# For each folder: the verdicts that every test must stay within, and those of which some test must get one.
_RULES = {
    "accepted": (frozenset({"AC"}), _ANY),
    "wrong_answer": (frozenset({"AC", "WA"}), frozenset({"WA"})),
    "time_limit_exceeded": (frozenset({"AC", "TLE"}), frozenset({"TLE"})),
    "run_time_error": (frozenset({"AC", "RTE"}), frozenset({"RTE"})),
    "brute_force": (frozenset({"AC", "RTE", "TLE"}), frozenset({"RTE", "TLE"})),
    "rejected": (_ANY, _FAILURES),
}
_PARTIAL = "partially_accepted"
_TAG = re.compile(rb"@EXPECTED_RESULTS@:[ \t]*([\w, \t-]+)")
_TAG_VERDICTS = {
    **dict.fromkeys(("CORRECT", "ACCEPTED"), "AC"),
    **dict.fromkeys(("WRONG-ANSWER", "NO-OUTPUT", "PRESENTATION-ERROR"), "WA"),
    **dict.fromkeys(("TIMELIMIT", "TIME-LIMIT-EXCEEDED"), "TLE"),
    **dict.fromkeys(("RUN-ERROR", "RUN-TIME-ERROR", "MEMORY-LIMIT", "OUTPUT-LIMIT"), "RTE"),
}


class ExampleSubmission(Struct, frozen=True):
    """An example submission that has been copied."""

    path: str  # in the problem's folder
    accepted: bool
    sets_limit: bool  # the time limit must leave it room


def copy_submissions(package: Package, programs: ProgramCopier, *, legacy: bool) -> list[ExampleSubmission]:
    """Copies those that can run here and have a place under solutions/, and notes the others."""
    rules = PackageSettings.read(package, "submissions/submissions.yaml")
    examples = []
    taken: set[str] = set()
    paths = [path for folder in package.children("submissions") for path in package.children(folder)]
    for path in paths:
        own = [rules.section(pattern) for pattern in rules.names() if _matches(pattern, path)]
        try:
            folder = _folder(path, rules, own, b"\n".join(programs.files(path).values()))
            if any(section.text("language") == "python2" for section in own):
                raise UnusableProgram("it is not Python 3")
            target = unique(f"solutions/{folder}/{basename(path)}", taken)
            programs.copy_submission(path, target)
        except UnusableProgram as error:
            package.leave_out(path, str(error))
            continue
        sets_limit = _sets_time_limit(folder, own, legacy=legacy)
        examples.append(ExampleSubmission(target, folder == "accepted", sets_limit))
    return examples


def _sets_time_limit(folder: str, own: list[PackageSettings], *, legacy: bool) -> bool:
    """Whether the time limit must leave room for a submission with this folder and these settings."""
    uses = [section.text("use_for_time_limit").lower() for section in own]
    if "lower" in uses:
        return True
    if "false" in uses:
        return False
    return folder == "accepted" or (not legacy and folder in ("wrong_answer", "run_time_error"))


def _folder(path: str, rules: PackageSettings, own: list[PackageSettings], source: bytes) -> str:
    """The folder under solutions/ with the narrowest rule that covers what is expected of a submission."""
    given = path.split("/")[1].replace("runtime_error", "run_time_error")  # a common misspelling
    permitted, required = _RULES.get(given, (_ANY, _ANY))
    defaults = rules.section(given)  # a pattern that is the folder's name replaces the folder's rule
    permitted = frozenset(defaults.words("permitted")) or permitted
    required = frozenset(defaults.words("required")) or required
    if tag := _TAG.search(source):
        words = re.findall(r"[\w-]+", tag[1].decode().upper().replace("_", "-"))
        required = frozenset(_TAG_VERDICTS.get(word, word) for word in words)
        permitted = required | {"AC"}
    for section in own:
        permitted &= frozenset(section.words("permitted")) or _ANY
        required &= frozenset(section.words("required")) or required
    required &= permitted
    if given == _PARTIAL:
        return given
    for folder, (allowed, needed) in _RULES.items():
        if required and permitted <= allowed and required <= needed:
            return folder
    raise UnusableProgram("no verdict is expected of it" if permitted == _ANY else "it may be accepted or not")


def _matches(pattern: str, path: str) -> bool:
    """Whether a pattern names this submission, or a folder above it."""
    parts = path.split("/")[1:]
    for choice in _expanded(pattern):
        pieces = choice.strip("/").split("/")
        if len(pieces) <= len(parts) and all(map(fnmatchcase, parts, pieces)):
            return True
    return False


def _expanded(pattern: str) -> list[str]:
    """One pattern for each choice in braces, up to a thousand."""
    patterns = [pattern]
    for each in patterns:
        braces = re.search(r"\{([^{}]*)\}", each)
        if braces and len(patterns) < 1000:
            before, after = each[: braces.start()], each[braces.end() :]
            patterns += [before + choice.strip() + after for choice in braces[1].split(",")]
    return patterns
