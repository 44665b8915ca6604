"""Files a package's example submissions under solutions/, by what the package expects of each."""

import re
from fnmatch import fnmatchcase

from msgspec import Struct

from judge.kattis.format import unique
from judge.kattis.importing.metadata import PackageMetadata
from judge.kattis.importing.package import Package
from judge.kattis.importing.programs import ProgramCopier, UnusableProgram
from judge.kattis.importing.settings import PackageSettings, to_number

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


class ExpectedScore(Struct, frozen=True):
    """The range that a submission's score must lie in."""

    groups: str  # a pattern of folders under data/
    least: float
    most: float


class ExampleSubmission(Struct, frozen=True):
    """An example submission that has been copied."""

    path: str  # in the problem's folder
    accepted: bool
    sets_limit: bool  # the time limit must leave it room
    scores: tuple[ExpectedScore, ...]


def copy_submissions(
    package: Package, programs: ProgramCopier, metadata: PackageMetadata, max_score: float
) -> list[ExampleSubmission]:
    """Copies those that can run here and have a place under solutions/, and notes the others."""
    rules = PackageSettings.read(package, "submissions/submissions.yaml", metadata.expand)
    examples = []
    taken: set[str] = set()
    paths = [path for folder in package.children("submissions") for path in package.children(folder)]
    for path in paths:
        own = [rules.section(pattern) for pattern in rules.names() if matches(pattern, path)]
        scores = _expected_scores(own) if metadata.scoring else ()
        try:
            source = b"\n".join(programs.files(path).values())
            folder = _folder(path, rules, own, source, _folder_by_score(scores, max_score))
            name = programs.submission_name(path, _stated(own, "language"))
            target = unique(f"solutions/{folder}/{name}", taken)
            programs.copy_submission(path, target, _stated(own, "entrypoint"))
        except UnusableProgram as error:
            package.leave_out(path, str(error))
            continue
        if _stated(own, "message"):
            package.note("the messages that submissions.yaml expects of the output validator are not checked")
        sets_limit = _sets_time_limit(folder, own, legacy=metadata.legacy)
        examples.append(ExampleSubmission(target, folder == "accepted", sets_limit, scores))
    return examples


def _stated(own: list[PackageSettings], key: str) -> str:
    """The last value that a submission's rules give the key, or ""."""
    return next((section.text(key) for section in reversed(own) if key in section), "")


def _rules_by_group(section: PackageSettings) -> dict[str, PackageSettings]:
    """The rules for only some of the tests, by their pattern."""
    return {key: section.section(key) for key in section.names() if section.is_section(key) and key != "authors"}


def _expected_scores(own: list[PackageSettings]) -> tuple[ExpectedScore, ...]:
    scores = []
    for section in own:
        for groups, rule in [("secret", section), *_rules_by_group(section).items()]:
            bounds = [to_number(word) for word in rule.words("score")]
            if not bounds:
                continue
            if len(bounds) > 2 or not bounds[0] <= bounds[-1]:
                raise rule.error("score", "is no score", "write a number, or a range such as [20, 40]")
            scores.append(ExpectedScore(groups, bounds[0], bounds[-1]))
    return tuple(scores)


def _folder_by_score(scores: tuple[ExpectedScore, ...], max_score: float) -> str:
    """The folder under solutions/ that the expected total calls for, or "" if it leaves that open."""
    totals = [score for score in scores if score.groups == "secret"]
    if not totals:
        return ""
    least = max(score.least for score in totals)
    most = min(score.most for score in totals)
    if least >= max_score:
        return "accepted"
    if most >= max_score:
        return ""
    return _PARTIAL if least > 0 else "rejected"


def _sets_time_limit(folder: str, own: list[PackageSettings], *, legacy: bool) -> bool:
    """Whether the time limit must leave room for a submission with this folder and these settings."""
    uses = [section.text("use_for_time_limit").lower() for section in own]
    if "lower" in uses:
        return True
    if "false" in uses:
        return False
    return folder == "accepted" or (not legacy and folder in ("wrong_answer", "run_time_error"))


def _folder(path: str, rules: PackageSettings, own: list[PackageSettings], source: bytes, by_score: str) -> str:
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
        return by_score or given
    for folder, (allowed, needed) in _RULES.items():
        if required and permitted <= allowed and required <= needed:
            return folder
    if by_score:
        return by_score
    for section in own:
        for rule in _rules_by_group(section).values():
            if "AC" not in (rule.words("required") or _ANY):
                return "rejected"
    raise UnusableProgram("no verdict is expected of it" if permitted == _ANY else "it may be accepted or not")


def matches(pattern: str, path: str) -> bool:
    """Whether a pattern names this submission or group of tests, or a folder above it."""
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
