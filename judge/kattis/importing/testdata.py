"""The tree of folders under data/, with the settings that each folder and test has or inherits."""

from collections.abc import Iterator
from posixpath import basename

from msgspec import Struct

from judge.kattis.importing.metadata import LEGACY_SCORING, PackageMetadata
from judge.kattis.importing.package import Package
from judge.kattis.importing.settings import PackageSettings

# Drafts of 2025-09 mixed the names of the two versions, and packages from that time still do.
_SETTINGS_FILES = ("test_group.yaml", "testdata.yaml")
_OUTPUT_FLAGS = ("output_validator_args", "output_validator_flags")
_INPUT_FLAGS = ("input_validator_args", "input_validator_flags")
_NEW_SCORING = ("max_score", "score_aggregation", "require_pass", "scoring")
_KNOWN = (*_OUTPUT_FLAGS, *_INPUT_FLAGS, *LEGACY_SCORING, *_NEW_SCORING, "args")


class InheritedSettings(Struct, frozen=True):
    """The settings of a test or folder, then those of each folder above it."""

    levels: tuple[PackageSettings, ...]

    @property
    def own(self) -> PackageSettings:
        return self.levels[0]

    def nearest(self, *keys: str) -> tuple[PackageSettings, str]:
        """The nearest settings that have one of the keys, and that key; or else its own, and the first key."""
        for settings in self.levels:
            for key in keys:
                if key in settings:
                    return settings, key
        return self.own, keys[0]

    def output_flags(self) -> tuple[str, ...]:
        settings, key = self.nearest(*_OUTPUT_FLAGS)
        return settings.section(key).words("flags") if settings.is_section(key) else settings.words(key)

    def input_flags(self, validator: str) -> tuple[str, ...]:
        """The flags for one input validator, which is named without its suffix."""
        settings, key = self.nearest(*_INPUT_FLAGS)
        if not settings.is_section(key):
            return settings.words(key)
        by_name = settings.section(key)
        if "flags" in by_name:
            return by_name.words("flags") if by_name.text("name").partition(".")[0] == validator else ()
        for name in by_name.names():
            if name.partition(".")[0] == validator:
                return by_name.words(name)
        return ()


class KattisCase(Struct, frozen=True):
    """One test of the package."""

    path: str  # without a suffix
    inherited: InheritedSettings


class KattisGroup(Struct, frozen=True):
    """One folder under data/, which may hold both tests and further groups."""

    path: str
    inherited: InheritedSettings
    children: tuple["KattisCase | KattisGroup", ...]  # in the order of judging

    def cases(self) -> Iterator[KattisCase]:
        for child in self.children:
            if isinstance(child, KattisGroup):
                yield from child.cases()
            else:
                yield child

    def groups(self) -> Iterator["KattisGroup"]:
        """This group and all those below it."""
        yield self
        for child in self.children:
            if isinstance(child, KattisGroup):
                yield from child.groups()


class KattisTestData(Struct, frozen=True):
    root: InheritedSettings
    sample: KattisGroup
    secret: KattisGroup


def read_testdata(package: Package, metadata: PackageMetadata) -> KattisTestData:
    root = InheritedSettings((_read_folder_settings(package, metadata, "data"), metadata.grading))
    sample = _read_group(package, metadata, "data/sample", root)
    secret = _read_group(package, metadata, "data/secret", root)
    if not secret.children:
        fix = "add NAME.in and NAME.ans there; if the package generates its tests, do that first"
        raise package.error("data/secret", "holds no tests", fix)
    return KattisTestData(root, sample, secret)


def _read_group(package: Package, metadata: PackageMetadata, folder: str, above: InheritedSettings) -> KattisGroup:
    inherited = InheritedSettings((_read_folder_settings(package, metadata, folder), *above.levels))
    children: list[KattisCase | KattisGroup] = []
    for path in sorted(package.children(folder), key=lambda path: path.removesuffix(".in")):
        if path not in package and path.endswith(".files"):
            fix = "put their content into the input"
            raise package.error(path, "files that differ from test to test are not supported", fix)
        if path not in package:
            group = _read_group(package, metadata, path, inherited)
            if group.children:
                children.append(group)
        elif path.endswith(".in"):
            children.append(_read_case(package, metadata, path.removesuffix(".in"), inherited))
        elif path.endswith(".ans") and f"{path.removesuffix('.ans')}.in" not in package:
            raise package.error(path, "has no input", f"add {basename(path).removesuffix('.ans')}.in, or remove it")
    return KattisGroup(folder, inherited, tuple(children))


def _read_case(package: Package, metadata: PackageMetadata, path: str, above: InheritedSettings) -> KattisCase:
    if f"{path}.ans" not in package and not metadata.interactive:
        raise package.error(f"{path}.in", "has no answer", f"add {basename(path)}.ans, or remove it")
    own = _checked(PackageSettings.read(package, f"{path}.yaml", metadata.expand))
    return KattisCase(path, InheritedSettings((own, *above.levels)))


def _read_folder_settings(package: Package, metadata: PackageMetadata, folder: str) -> PackageSettings:
    present = [name for name in _SETTINGS_FILES if f"{folder}/{name}" in package]
    expected = "testdata.yaml" if metadata.legacy else "test_group.yaml"  # errors name it, even where it is missing
    name = present[0] if present else expected
    return _checked(PackageSettings.read(package, f"{folder}/{name}", metadata.expand))


def _checked(settings: PackageSettings) -> PackageSettings:
    if settings.words("args"):
        raise settings.error("args", "arguments for the submission are not supported", "put them into the input")
    if "static_validation_score" in settings:
        raise settings.error("static_validation_score", "static validators are not supported")
    settings.leave_out_others(_KNOWN, "the settings under data/")
    return settings
