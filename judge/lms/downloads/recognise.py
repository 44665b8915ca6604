"""Finding out what kind of download this is, and at which level it keeps its students."""

from msgspec.structs import replace

from judge.files.tree import Refused, archive_stem
from judge.lms.downloads import blackboard, brightspace, canvas, clones, folders, gradescope, moodle
from judge.lms.downloads.download import Child, Download, Item, children
from judge.lms.downloads.names import Names
from judge.lms.downloads.unpacking import DEEPEST_NESTING, Unpacker
from judge.model.intake import Review

# Canvas comes last: its names are the least distinctive, and a student's own file name could complete the pattern.
_SYSTEMS = (gradescope.read, moodle.read, blackboard.read, brightspace.read, canvas.read)


def recognise(
    items: list[Item], name: str, names: Names, *, zipped: bool, encoding: str | None, depth: int = 0
) -> Download:
    """`name` is the download's own, without ".zip". `depth` counts the archives that were opened to get here."""
    level = [child for child in children(items) if not child.is_clutter]
    if download := _from_a_system(level, name, names):
        return download
    plain = folders.read(level, names)
    if len(plain.attempts) != 1 or len(level) != len(plain.strays) + 1:
        return plain
    only = next(child for child in level if child.path == plain.attempts[0].path)
    if only.is_file:
        if depth >= DEEPEST_NESTING or not (unpacked := _unpacked(only, encoding)):
            return plain
        only, zipped, depth = unpacked, False, depth + 1
    wrapper = folders.is_wrapper(only, names, name)
    inner = recognise(only.contents(), only.name, names, zipped=False, encoding=encoding, depth=depth)
    # A wrapper around a wrapper shows only in what the inner one holds.
    if inner.source != "folder" or (len(inner.attempts) > 1 and len(children(only.contents())) == 1):
        wrapper = True
    # Zipping a folder puts that folder in the zip, but two files are as likely to be one student's.
    likely = zipped and len(inner.attempts) > (2 if any(attempt.unnamed for attempt in inner.attempts) else 1)
    chosen = inner if inner.attempts and (likely if wrapper is None else wrapper) else plain
    review = list(chosen.review)
    if wrapper is None and inner.attempts:
        taken = "one student's work; if it holds the class, grade that folder" if chosen is plain else "the class"
        review.append(Review(only.path, f"is the only folder, and was taken for {taken}"))
    return replace(chosen, review=review, strays=plain.strays + (inner.strays if chosen is inner else []))


def _from_a_system(level: list[Child], name: str, names: Names) -> Download | None:
    for read in _SYSTEMS:
        download = read(level)
        rivals = sum(not child.is_file or bool(names.source(child.name)) for child in download.strays)
        if download.attempts and (download.source == "gradescope" or len(level) - len(download.strays) >= rivals):
            return download
    cloned = sum(clones.git_folder(child) is not None for child in level)
    work = [child for child in level if not child.is_file or names.source(child.name) or archive_stem(child.name)]
    if cloned == 1 and len(work) == 1 and folders.is_wrapper(work[0], names, ""):
        return None  # the teacher keeps the class under version control
    if cloned and cloned * 2 > len(work):
        return clones.read(level, name)
    return None


def _unpacked(child: Child, encoding: str | None) -> Child | None:
    """An archive as a folder of the same name."""
    if (stem := archive_stem(child.name)) is None:
        return None
    try:
        return Child(stem, child.path, Unpacker(encoding).open(child.items[0]))
    except Refused:
        return None
