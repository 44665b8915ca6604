"""What a package says about itself: problem.yaml in either version, and the time limit files of DOMjudge."""

import re
from datetime import UTC, datetime

from msgspec import Struct

from judge.kattis.extras import EXTRAS_FILE
from judge.kattis.importing.package import Package
from judge.kattis.importing.settings import PackageSettings, to_number
from judge.model.units import MIB

LEGACY_VERSIONS = ("legacy", "legacy-icpc")
_VERSIONS = (*LEGACY_VERSIONS, "2025-09", "2025-09-draft", "2023-07-draft", "2023-07")
_TYPES = ("pass-fail", "scoring", "interactive", "score", "default", "custom")
_KEYS = (
    *("problem_format_version", "type", "name", "limits", "languages", "constants", "allow_file_writing"),
    *("validation", "validator_flags", "grading", "scoring", "author", "credits", "source", "license", "rights_owner"),
)
_LIMITS = ("memory", "output", "time_limit", "time_resolution")
LEGACY_SCORING = ("on_reject", "grading", "grader_flags", "accept_score", "reject_score", "range")
_INI = "domjudge-problem.ini"


class PackageMetadata(Struct, frozen=True, kw_only=True):
    legacy: bool
    titles: dict[str, str]  # by language; "" where none is named
    credit: str
    scoring: bool
    interactive: bool
    custom: bool  # a program of the package judges the output
    custom_score: bool  # and, in the legacy format, gives every score
    flags: tuple[str, ...]  # for the output validator, ahead of each group's own
    grading: PackageSettings  # the oldest packages set scores here
    languages: tuple[str, ...]  # the format's codes; none for all
    constants: dict[str, str]
    time: float | None
    time_multiplier: float
    time_resolution: float
    memory: int
    output: int

    def expand(self, text: str) -> str:
        """Puts in the value of each {{constant}}."""
        if not self.constants:
            return text
        return re.sub(r"\{\{([\w.]+)\}\}", lambda found: self.constants.get(found[1], found[0]), text)

    def expand_file(self, data: bytes) -> bytes:
        if not self.constants:
            return data
        return self.expand(data.decode(errors="surrogateescape")).encode(errors="surrogateescape")


def read_metadata(package: Package) -> PackageMetadata:
    settings = PackageSettings.read(package, "problem.yaml")
    legacy = settings.choice("problem_format_version", *_VERSIONS) in LEGACY_VERSIONS
    kinds = _kinds(settings)
    limits = settings.section("limits")
    grading = _read_grading(settings)
    ini = _read_ini(package)
    if package.under("static_validator"):
        raise package.error("static_validator", "static validators are not supported", "remove it, to judge without")
    known = [*_KEYS, "embargo_until"]
    if EXTRAS_FILE in package:
        known.append("uuid")  # an export makes its own, so none is lost
    settings.leave_out_others(known)
    _note_embargo(package, settings)
    limits.leave_out_others((*_LIMITS, "time_multiplier" if legacy else "time_multipliers"))
    ini.leave_out_others(("timelimit", "name"))
    for key in ("special_run", "special_compare"):
        if key in ini and not package.under("output_validators") + package.under("output_validator"):
            raise ini.error(key, "names a program on the DOMjudge server", "add it under output_validators/")
    if legacy:
        multiplier = limits.number("time_multiplier", 5, 1)
    else:
        multiplier = limits.section("time_multipliers").number("ac_to_time_limit", 2, 1)
    return PackageMetadata(
        legacy=legacy,
        titles=_titles(settings) or {"": ini.text("name")},
        credit=_credit(settings),
        scoring="scoring" in kinds,
        interactive="interactive" in kinds,
        custom=_has_own_validator(package, kinds, legacy=legacy),
        custom_score="score" in kinds,
        flags=settings.words("validator_flags"),
        grading=grading,
        languages=tuple(code for code in settings.words("languages") if code != "all"),
        constants=_constants(settings.section("constants")),
        time=_time_limit(package, limits, ini),
        time_multiplier=multiplier,
        time_resolution=limits.number("time_resolution", 1, 0.001),
        memory=round(limits.number("memory", 2048, 1) * MIB),
        output=round(limits.number("output", 8, 0.001) * MIB),
    )


def _read_grading(settings: PackageSettings) -> PackageSettings:
    """The section that the format calls `scoring` or `grading`. Refuses any objective but the highest score."""
    sections = [settings.section(key) for key in ("grading", "scoring")]
    for section in (settings, *sections):
        objective = section.text("objective", "max").lower()
        if objective.startswith("min"):
            raise section.error("objective", "a lower score cannot count as better", "turn the validator's scale round")
        if objective != "max":
            raise section.error("objective", f"cannot use {objective[:60]!r}", "write max")
    for section in sections:
        section.leave_out_others(("objective", "show_test_data_groups", *LEGACY_SCORING))
    return sections[0] if sections[0].names() else sections[1]


def _note_embargo(package: Package, settings: PackageSettings) -> None:
    until = "".join(settings.names_under("embargo_until"))[:10]
    if until >= datetime.now(UTC).date().isoformat():
        fix = "list it under drafts in course.yaml, or judge publish will publish it"
        package.note(f"warning: the problem is under embargo until {until}; {fix}")


def _has_own_validator(package: Package, kinds: set[str], *, legacy: bool) -> bool:
    """Whether a program of the package judges the output. The legacy format uses one only if problem.yaml says so."""
    if "custom" in kinds or "interactive" in kinds or package.under("output_validator"):
        return True
    return not legacy and bool(package.under("output_validators"))


def _kinds(settings: PackageSettings) -> set[str]:
    """The words under `type` and `validation`."""
    for key in ("type", "validation"):
        for word in settings.words(key):
            if word not in _TYPES:
                fix = "only pass-fail, scoring and interactive problems can be imported"
                raise settings.error(key, f"{word[:60]} problems are not supported", fix)
    return {*settings.words("type"), *settings.words("validation")}


def _titles(settings: PackageSettings) -> dict[str, str]:
    if settings.is_section("name"):
        names = settings.section("name")
        return {language: names.text(language) for language in names.names()}
    return {"": settings.text("name")} if "name" in settings else {}


def _credit(settings: PackageSettings) -> str:
    """The line that names author, source and licence, which most licences ask for."""
    authors = settings.section("credits").names_under("authors") if settings.is_section("credits") else []
    licence = settings.text("license", "unknown")
    if licence.startswith("cc"):
        licence = licence.upper()
    parts = {
        "Author": authors or settings.names_under("credits") or settings.names_under("author"),
        "Source": settings.names_under("source"),
        "Rights": settings.names_under("rights_owner"),
        "Licence": [] if licence == "unknown" else [licence],
    }
    return " ".join(f"{label}: {', '.join(names).rstrip('.')}." for label, names in parts.items() if names)


def _constants(section: PackageSettings) -> dict[str, str]:
    constants: dict[str, str] = {}
    for name in section.names():
        if section.is_section(name):
            variants = section.section(name)
            constants |= {f"{name}.{variant}": variants.text(variant) for variant in variants.names()}
        else:
            constants[f"{name}.value"] = section.text(name)
        constants[name] = constants.get(f"{name}.value", "")
        if max(map(len, constants.values())) > 1000:
            raise section.error(name, "is longer than 1,000 characters")
    return constants


def _read_ini(package: Package) -> PackageSettings:
    pairs = re.findall(r"(?m)^[ \t]*([\w-]+)[ \t]*=(.*)$", package.text(_INI) if _INI in package else "")
    return PackageSettings(package, _INI, {key: value.strip().strip("'\"") for key, value in pairs})


def _time_limit(package: Package, limits: PackageSettings, ini: PackageSettings) -> float | None:
    """The first limit that is stated. All of them must be valid."""
    stated = [("problem.yaml", limits.text("time_limit")), (_INI, ini.text("timelimit"))]
    if ".timelimit" in package:
        stated.insert(1, (".timelimit", package.text(".timelimit").strip()))
    for path, text in stated:
        if text and not 0.001 <= to_number(text) <= 3600:
            raise package.error(path, f"cannot use {text[:60]!r} as the time limit", "write seconds, up to 3600")
    return next((to_number(text) for _, text in stated if text), None)
