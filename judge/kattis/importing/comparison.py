"""How an imported problem judges output: one of our modes, a stand-in for Kattis's, or the package's program."""

import math
import shlex
from collections.abc import Sequence
from posixpath import splitext
from typing import Any

from judge.authoring.draft import Draft
from judge.kattis.extras import Extras
from judge.kattis.importing.metadata import Metadata
from judge.kattis.importing.package import Package
from judge.kattis.importing.programs import Programs, Unusable
from judge.kattis.importing.settings import to_number
from judge.kattis.scripts import script
from judge.model.program import digest

Flags = tuple[str, ...]

_FOLDERS = ("output_validator", "output_validators")
_SWITCHES = ("case_sensitive", "space_change_sensitive")
_ABSOLUTE, _RELATIVE, _BOTH = "float_absolute_tolerance", "float_relative_tolerance", "float_tolerance"


def comparison_keys(
    package: Package, metadata: Metadata, programs: Programs, draft: Draft, flags: Sequence[Flags], extras: Extras
) -> dict[str, Any]:
    """The spec's keys. `flags` are those of the samples, then those of each group; a program gets the first."""
    ours = extras.comparison
    stand_in = [package.read(path) for path in package.under(_FOLDERS[1])] if ours else []
    if ours and len(set(flags)) == 1 and ours.stand_in == digest(stand_in, flags[0]):
        return {"compare": ours.compare, "ignore_case": ours.ignore_case}
    if metadata.custom:
        role = "interactor" if metadata.interactive else "checker"
        command = shlex.join((_copy_validator(package, programs, role), *flags[0]))
        return {role: command} if metadata.interactive else {"compare": "checker", role: command}
    if package.under(_FOLDERS[1]):
        package.leave_out(_FOLDERS[1], "problem.yaml does not say 'validation: custom'")
    modes = [_mode(package, each) for each in flags]
    if modes[0] and all(mode == modes[0] for mode in modes):
        return modes[0]
    draft.write("compare.py", script("compare.py"))
    return {"compare": "checker", "checker": shlex.join(("compare.py", *flags[0]))}


def _copy_validator(package: Package, programs: Programs, role: str) -> str:
    folder = next((folder for folder in _FOLDERS if package.under(folder)), None)
    if folder is None:
        raise package.refusal("problem.yaml", "asks for an output validator, and the package has none", "add it")
    found = [path for path in package.children(folder) if path not in package or programs.is_source(path)]
    loose = [path for path in package.children(folder) if path in package]
    if not found or (len(found) == 1 and found[0] in loose and len(loose) > 1):
        found = [folder]  # the headers or scripts beside the source belong to it
    if folder == _FOLDERS[0] and len(package.children(folder)) > 1:
        found = [folder]  # in 2025-09 the folder itself is the program
    if len(found) > 1:
        names = ", ".join(path.removeprefix(f"{folder}/") for path in found)
        raise package.refusal(folder, f"holds several output validators ({names})", "join them into one program")
    target = role + (splitext(found[0])[1] if found[0] in package else "")
    try:
        programs.copy_validator(found[0], target, needed=True)
    except Unusable as error:
        raise package.refusal(
            found[0], f"cannot be used: {error}", "rewrite it, or add its language to the set"
        ) from None
    return target


def _mode(package: Package, flags: Flags) -> dict[str, Any] | None:
    """Our equal of the default validator with these flags, if there is one."""
    tolerances = _tolerances(package, flags)
    if "space_change_sensitive" in flags or len(set(tolerances.values())) > 1:
        return None
    keys: dict[str, Any] = {
        "compare": "float" if tolerances else "tokens",
        "ignore_case": "case_sensitive" not in flags,
    }
    if tolerances:
        kind = "either" if len(tolerances) == 2 else "absolute" if _ABSOLUTE in tolerances else "relative"
        keys |= {"tolerance": max(tolerances.values()), "tolerance_kind": kind}
    return keys


def _tolerances(package: Package, flags: Flags) -> dict[str, float]:
    def refusal(message: str) -> Exception:
        return package.refusal("", f"the validator flags '{' '.join(flags)}' {message}", "mend them")

    found: dict[str, float] = {}
    words = iter(flags)
    for word in words:
        if word in (_ABSOLUTE, _RELATIVE, _BOTH):
            if not 0 <= (value := to_number(next(words, ""))) < math.inf:
                raise refusal(f"lack a number after {word}")
            for kind in (_ABSOLUTE, _RELATIVE) if word == _BOTH else (word,):
                if found.setdefault(kind, value) != value:
                    raise refusal("set a tolerance twice")
        elif word not in _SWITCHES:
            raise refusal(f"hold {word}, which the default validator does not know")
    return found
