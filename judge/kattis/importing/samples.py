"""Carries over the samples, so that students see what the package shows them and nothing more."""

from posixpath import basename

from judge.authoring.draft import Draft
from judge.kattis.importing.cases import case_names, read_data
from judge.kattis.importing.package import Package
from judge.kattis.importing.testdata import Case, Node
from judge.model.text import decode

_SHOWN_INSTEAD = {"Input": (".in.statement", ".in"), "Output": (".ans.statement", ".out", ".ans")}


def copy_samples(package: Package, draft: Draft, node: Node, *, interactive: bool) -> tuple[list[Case], str]:
    """Returns the samples that have to stay hidden, and Markdown that shows what the package has in their place."""
    cases = list(node.cases())
    flags = cases[0].chain.output_flags() if cases else ()
    hidden = [c for c in cases if c.chain.output_flags() != flags or (not interactive and _is_masked(package, c.path))]
    public = [case.path for case in cases if case not in hidden]
    for name, path in zip(case_names(public), public, strict=True):
        for suffix in (".in", ".ans"):
            draft.write_sample(name + suffix, read_data(package, path + suffix) if path + suffix in package else b"")
    if interactive:
        for path in package.under(node.path):
            if path.endswith(".interaction"):
                draft.write_sample(basename(path), package.read(path))
        return hidden, ""
    masks = [path.removesuffix(".in.statement") for path in package.under(node.path) if path.endswith(".in.statement")]
    shown = sorted({case.path for case in hidden} | set(masks) - set(public))
    return hidden, "\n\n".join(_markdown(package, path) for path in shown)


def _shown(package: Package, path: str, side: str) -> bytes:
    return next((package.read(path + suffix) for suffix in _SHOWN_INSTEAD[side] if path + suffix in package), b"")


def _is_masked(package: Package, path: str) -> bool:
    """An answer that is not shown may hold hints for the validator."""
    return any(_shown(package, path, side) != package.read(path + ends[-1]) for side, ends in _SHOWN_INSTEAD.items())


def _markdown(package: Package, path: str) -> str:
    blocks = (f"{side}:\n\n````\n{decode(_shown(package, path, side)).rstrip()}\n````" for side in _SHOWN_INSTEAD)
    return "\n\n".join(("## Example", *blocks))
