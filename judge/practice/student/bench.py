"""The engine's bench on a student's machine. It builds as the judge does, in a folder that lasts for one check."""

import tempfile
from collections.abc import Callable, Sequence
from pathlib import Path

from judge.engine.bench import Bench
from judge.engine.scheduler import Scheduler
from judge.languages.building.builder import Builder
from judge.languages.building.python import PythonRecipe
from judge.languages.building.recipe import BuildRecipe, SourceLayout, Tuning
from judge.languages.building.store import BuildFiles, BuildStore, CachedBuild
from judge.languages.building.toolchain import Toolchains
from judge.languages.catalog import Catalog
from judge.languages.language import Family
from judge.model.run import Profile, RunRequest
from judge.practice.student.launch import Launcher
from judge.practice.student.problem import KitData
from judge.practice.student.runner import FolderRunner, write_into
from judge.practice.student.tools import LocalTools

_JUDGE_PACKAGE = Path(__file__).resolve().parents[2]


class LocalBench(Bench):
    def __init__(self, catalog: Catalog, data: KitData, launcher: Launcher, scratch: Path) -> None:
        self._scratch = scratch
        self.catalog = catalog
        self.cache = data
        self.folder_runner = FolderRunner(launcher, scratch)
        self.runner = Scheduler(self.folder_runner, jobs=1)
        self.builder = self._builder(catalog)

    def _builder(self, catalog: Catalog) -> Builder:
        return _LocalBuilder(catalog, self.runner, self._scratch, search_path="")


class _LocalBuilder(Builder):
    def _open(self, cache_dir: Path, search_path: str) -> tuple[Toolchains, BuildStore]:
        return LocalTools(), _ScratchBuilds(cache_dir)

    def _recipe_for(self, family: Family) -> type[BuildRecipe]:
        return _LocalPythonRecipe if family == "python" else super()._recipe_for(family)

    def _tuning(self, recipe: BuildRecipe, layout: SourceLayout, flags: tuple[str, ...]) -> Tuning:
        """A precompiled header or an archive of classes would cost more than it saves in one check."""
        return Tuning(recipe.language.tuning)

    def _check_runtime(self, recipe: BuildRecipe, flags: tuple[str, ...]) -> None:
        if recipe.language.family != "python":  # which is running this
            recipe.shared(("self-test", flags), lambda: self._run_self_test(recipe, flags))


class _ScratchBuilds:
    def __init__(self, scratch: Path) -> None:
        self._scratch = scratch
        self._builds: dict[str, CachedBuild] = {}

    def get(self, key: str, make: Callable[[], BuildFiles], *, verify: bool = True) -> CachedBuild:
        if key not in self._builds:
            files = make().files
            folder = Path(tempfile.mkdtemp(prefix="build-", dir=self._scratch))
            for name, data in files.items():
                write_into(folder, name, data)
                (folder / name).chmod(0o755)
            self._builds[key] = CachedBuild(folder)
        return self._builds[key]


class _LocalPythonRecipe(PythonRecipe):
    """It makes no virtual environment. The launcher lets a program import only what `readable` names."""

    def values(self, profile: Profile) -> dict[str, str]:
        return BuildRecipe.values(self, profile)

    def readable(self, profile: Profile) -> tuple[str, ...]:
        for_checkers = [str(_JUDGE_PACKAGE)] if profile is Profile.TRUSTED else []  # they may import judge.kit
        return (*self.toolchain.readable, *for_checkers)

    def runtime(self, profile: Profile) -> tuple[CachedBuild, ...]:
        return ()

    def is_warm(self, flags: Sequence[str]) -> bool:
        return False

    def build_requests(self, layout: SourceLayout, flags: Sequence[str], tuning: Tuning) -> list[RunRequest]:
        return self.syntax_requests(layout, flags, tuning)
