"""What changed between two versions of a program, line by line."""

from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher
from typing import Literal

from markupsafe import Markup
from msgspec import Struct

from judge.feedback.listing import SourceListing

_CONTEXT = 3  # unchanged lines around each change


class ChangedLine(Struct, frozen=True):
    change: Literal["kept", "removed", "added"]
    number: int  # in the older version if it was removed, and otherwise in the newer
    html: Markup


class ChangedFile(Struct, frozen=True, kw_only=True):
    old_name: str  # empty for a new file
    name: str  # empty for one that is gone
    hunks: list[list[ChangedLine]]  # none if its lines are the same
    cut: bool  # the end was not compared


def changes(older: Sequence[SourceListing], newer: Sequence[SourceListing]) -> list[ChangedFile]:
    """Files are paired by name. If that leaves one of each version, it was renamed."""
    old, new = ({source.name: source for source in version} for version in (older, newer))
    gone, added = [name for name in old if name not in new], [name for name in new if name not in old]
    if len(gone) == len(added) == 1:
        old[added[0]] = old.pop(gone[0])
    absent = SourceListing("", (), 0, cut=False)
    return [_compared(old.get(name, absent), new.get(name, absent)) for name in new | old]


def _compared(old: SourceListing, new: SourceListing) -> ChangedFile:
    groups = SequenceMatcher(None, old.lines, new.lines).get_grouped_opcodes(_CONTEXT)
    hunks = [list(_lines(group, old, new)) for group in groups]
    return ChangedFile(old_name=old.name, name=new.name, hunks=hunks, cut=old.cut or new.cut)


def _lines(
    opcodes: Sequence[tuple[str, int, int, int, int]], old: SourceListing, new: SourceListing
) -> Iterator[ChangedLine]:
    for tag, old_start, old_end, start, end in opcodes:
        if tag != "equal":
            yield from (ChangedLine("removed", at + 1, old.lines[at]) for at in range(old_start, old_end))
        for at in range(start, end):
            yield ChangedLine("kept" if tag == "equal" else "added", at + 1, new.lines[at])
