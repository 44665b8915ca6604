"""Undoes what `judge export` wrote in place of `requires`, in a package that nobody has edited."""

from posixpath import basename

from msgspec.structs import replace

from judge.files.cache import content_hash
from judge.kattis.exporting.data import NEEDS
from judge.kattis.extras import Extras, contents_digest
from judge.kattis.importing.metadata import Metadata
from judge.kattis.importing.package import Package
from judge.kattis.importing.scoring import Part, scored_parts
from judge.kattis.importing.testdata import Case, Node, TestData
from judge.model.problem import SAMPLE


def is_untouched(package: Package, extras: Extras) -> bool:
    if not extras.contents:
        return False
    return extras.contents == contents_digest({path: content_hash(package.peek(path)) for path in package.under("")})


def exported_parts(package: Package, metadata: Metadata, data: TestData) -> list[Part]:
    """A group requires the groups whose tests it has copies of, and the copies are dropped."""
    paths = {SAMPLE: SAMPLE}  # of the parts, by their folders' names
    needs: dict[str, list[str]] = {}
    groups: list[Case | Node] = []
    for group in data.secret.children:
        children = group.children if isinstance(group, Node) else ()
        copies = [child.path for child in children if basename(child.path).startswith(NEEDS)]
        groups.append(own := children[-1] if copies else group)
        paths[basename(group.path)] = own.path
        needs[own.path] = [paths[name] for path in copies if (name := basename(path).removeprefix(NEEDS)) in paths]
        for path in copies:
            package.pass_over(path)
    parts = scored_parts(package, metadata, replace(data, secret=replace(data.secret, children=tuple(groups))))
    return [replace(part, requires=(*part.requires, *_direct(part.path, needs))) for part in parts]


def _direct(path: str, needs: dict[str, list[str]]) -> list[str]:
    """Without those that follow from the others."""
    needed = needs.get(path, [])
    return [each for each in needed if not any(each in needs.get(other, ()) for other in needed)]
