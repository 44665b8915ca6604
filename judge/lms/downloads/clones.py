"""A folder of git clones, as GitHub Classroom and its successors make: SLUG-submissions/SLUG-USERNAME/."""

import re

from judge.files.tree import archive_stem
from judge.lms.downloads.commits import last_commit_time
from judge.lms.downloads.download import Attempt, Child, Download, Item, shared_length
from judge.model.intake import Student

_RESULTS = ("result.json", "results.json")  # Classroom 50 puts these in each clone, and scores.csv beside them


def git_folder(child: Child) -> Item | None:
    return next((item for item in child.items if item.parts == (".git",)), None)


def read(level: list[Child], parent: str) -> Download:
    """Every folder or archive is a student's. `parent` is the name of the folder that holds them."""
    work = [child for child in level if not child.is_file or archive_stem(child.name)]
    names = [child.name for child in work if git_folder(child)]
    # Slugs and usernames both hold hyphens, so only the parent's name can say where the username starts.
    slug = re.match(r"(.+)[-_]submissions", parent)
    slugged = sum(name[:-1].startswith(f"{slug[1]}-") for name in names) if slug else 0
    prefix = f"{slug[1]}-" if slug and 2 * slugged > len(names) else ""
    # Without it the id is the folder's name, and what follows the common start is a key for the roster to confirm.
    common = names[0][: names[0].rfind("-", 0, shared_length([name[:-1] for name in names])) + 1]
    attempts = []
    for child in work:
        name, git = (archive_stem(child.name) if child.is_file else "") or child.name, git_folder(child)
        short = name.removeprefix(prefix or common) or name
        key, alias = (short, name) if prefix and short not in names else (name, short)
        attempts.append(
            Attempt(
                student=Student(id=key, aliases=() if alias == key else (alias,)),
                path=child.path,
                items=[item for item in child.contents() if "/".join(item.parts) not in _RESULTS],
                time=last_commit_time(git.entry) if git else None,
            )
        )
    strays = [child for child in level if child.is_file and not archive_stem(child.name) and child.name != "scores.csv"]
    return Download("git", attempts, strays)
