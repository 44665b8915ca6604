"""The tree of folders under data/, with the settings that each folder and test has or inherits."""

from collections.abc import Iterator
from posixpath import basename

from msgspec import Struct

from judge.kattis.importing.metadata import Metadata
from judge.kattis.importing.package import Package
from judge.kattis.importing.settings import Settings

# Drafts of 2025-09 mixed the names of the two versions, and packages from that time still do.
_SETTINGS_FILES = ("test_group.yaml", "testdata.yaml")
_OUTPUT_FLAGS = ("output_validator_args", "output_validator_flags")
_INPUT_FLAGS = ("input_validator_args", "input_validator_flags")
LEGACY_SCORING = ("on_reject", "grading", "grader_flags", "accept_score", "reject_score", "range")
_NEW_SCORING = ("max_score", "score_aggregation", "require_pass", "scoring")
_KNOWN = (*_OUTPUT_FLAGS, *_INPUT_FLAGS, *LEGACY_SCORING, *_NEW_SCORING, "args")


class Chain(Struct, frozen=True):
    """The settings of a test or folder, then those of each folder above it."""

    links: tuple[Settings, ...]

    @property
    def own(self) -> Settings:
        return self.links[0]

    def having(self, *keys: str) -> tuple[Settings, str]:
        """The nearest settings that have one of the keys, and that key."""
        return next(((link, key) for link in self.links for key in keys if key in link), (self.own, keys[0]))

    def output_flags(self) -> tuple[str, ...]:
        settings, key = self.having(*_OUTPUT_FLAGS)
        return settings.section(key).words("flags") if settings.is_section(key) else settings.words(key)

    def input_flags(self, validator: str) -> tuple[str, ...]:
        """`validator` is a program's name, without a suffix."""
        settings, key = self.having(*_INPUT_FLAGS)
        if not settings.is_section(key):
            return settings.words(key)
        by_name = settings.section(key)
        if "flags" in by_name:
            return by_name.words("flags") if by_name.text("name").partition(".")[0] == validator else ()
        return next((by_name.words(name) for name in by_name.names() if name.partition(".")[0] == validator), ())


class Case(Struct, frozen=True):
    path: str  # without a suffix
    chain: Chain


class Node(Struct, frozen=True):
    path: str
    chain: Chain
    children: tuple["Case | Node", ...]  # in the order of judging

    def cases(self) -> Iterator[Case]:
        for child in self.children:
            yield from child.cases() if isinstance(child, Node) else [child]

    def nodes(self) -> Iterator["Node"]:
        yield self
        for child in self.children:
            yield from child.nodes() if isinstance(child, Node) else ()


class TestData(Struct, frozen=True):
    root: Chain
    sample: Node
    secret: Node


def read_testdata(package: Package, metadata: Metadata) -> TestData:
    root = Chain((_settings(package, metadata, "data"), metadata.grading))
    sample, secret = (_node(package, metadata, f"data/{name}", root) for name in ("sample", "secret"))
    if not secret.children:
        fix = "add NAME.in and NAME.ans there; if the package generates its tests, do that first"
        raise package.refusal("data/secret", "holds no tests", fix)
    return TestData(root, sample, secret)


def _node(package: Package, metadata: Metadata, folder: str, above: Chain) -> Node:
    chain = Chain((_settings(package, metadata, folder), *above.links))
    children: list[Case | Node] = []
    for path in sorted(package.children(folder), key=lambda path: path.removesuffix(".in")):
        if path not in package and path.endswith(".files"):
            fix = "put their content into the input"
            raise package.refusal(path, "files that differ from test to test are not supported", fix)
        if path not in package:
            node = _node(package, metadata, path, chain)
            children += [node] if node.children else []
        elif path.endswith(".in"):
            children.append(_case(package, metadata, path.removesuffix(".in"), chain))
        elif path.endswith(".ans") and f"{path.removesuffix('.ans')}.in" not in package:
            raise package.refusal(path, "has no input", f"add {basename(path).removesuffix('.ans')}.in, or remove it")
    return Node(folder, chain, tuple(children))


def _case(package: Package, metadata: Metadata, path: str, above: Chain) -> Case:
    if f"{path}.ans" not in package and not metadata.interactive:
        raise package.refusal(f"{path}.in", "has no answer", f"add {basename(path)}.ans, or remove it")
    own = _checked(Settings.read(package, f"{path}.yaml", metadata.expand))
    return Case(path, Chain((own, *above.links)))


def _settings(package: Package, metadata: Metadata, folder: str) -> Settings:
    name = next((name for name in _SETTINGS_FILES if f"{folder}/{name}" in package), _SETTINGS_FILES[metadata.legacy])
    return _checked(Settings.read(package, f"{folder}/{name}", metadata.expand))


def _checked(settings: Settings) -> Settings:
    if settings.words("args"):
        raise settings.refusal("args", "arguments for the submission are not supported", "put them into the input")
    if "static_validation_score" in settings:
        raise settings.refusal("static_validation_score", "static validators are not supported")
    settings.leave_out_others(_KNOWN, "the settings under data/")
    return settings
