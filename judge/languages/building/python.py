"""Python runs in a virtual environment of our making, which holds only the packages that the set names.

That keeps `site`, and with it `exit()`, while the machine's site-packages and .pth files stay out.
"""

import re
import sys
from collections.abc import Sequence
from functools import cache, cached_property
from pathlib import Path

from msgspec.structs import replace

from judge.languages.building.recipe import BuildRecipe, SourceLayout, Tuning
from judge.languages.building.store import BuildFiles, CachedBuild
from judge.languages.building.toolchain import SCRIPTS, PythonInstallation
from judge.model.run import Profile, RunRequest

_KIT = Path(__file__).resolve().parents[2] / "kit.py"
_CHECKER = "check_syntax.py"


class PythonRecipe(BuildRecipe):
    @property
    def _python(self) -> PythonInstallation:
        assert self.toolchain.python is not None
        return self.toolchain.python

    def is_usable(self, stem: str) -> bool:
        """Refuses the names of modules, since an entry file random.py would be what its own `import random` finds."""
        packages = [Path(path).stem for path in self._python.package_paths]
        is_module = stem in sys.stdlib_module_names or stem in (*packages, "judge", "sitecustomize")
        return super().is_usable(stem) and not is_module

    def values(self, profile: Profile) -> dict[str, str]:
        folder = self._environment(profile).folder
        return super().values(profile) | {"tool": f"{folder}/bin/{Path(self.toolchain.tool).name}"}

    def readable(self, profile: Profile) -> tuple[str, ...]:
        folder = self._environment(profile).folder
        paths = [*self.toolchain.readable, str(folder)]
        site_packages = folder / self._python.site_packages
        if site_packages.is_dir():  # the sandbox hides each site-packages folder that it is not asked for by name
            paths.append(str(site_packages))
        return tuple(paths)

    def runtime(self, profile: Profile) -> tuple[CachedBuild, ...]:
        return (self._environment(profile),)

    def is_warm(self, flags: Sequence[str]) -> bool:
        """Warm starts are known to be faithful on the versions that the judge itself runs on, without options."""
        version = re.match(r"CPython 3\.(\d+)", self.toolchain.version)
        return not flags and version is not None and int(version[1]) >= 11

    def build_requests(self, layout: SourceLayout, flags: Sequence[str], tuning: Tuning) -> list[RunRequest]:
        # The judge's package is hidden from every sandbox, so the script runs from its copy in the environment.
        copy = {str(SCRIPTS / _CHECKER): str(self._environment(Profile.BUILD).folder / _CHECKER)}
        requests = self.syntax_requests(layout, flags, tuning)
        return [replace(request, argv=tuple(copy.get(word, word) for word in request.argv)) for request in requests]

    def syntax_requests(self, layout: SourceLayout, flags: Sequence[str], tuning: Tuning) -> list[RunRequest]:
        sources = replace(layout, files={name: layout.files[name] for name in layout.sources})
        return super().build_requests(sources, flags, tuning)

    @cached_property
    def _environments(self) -> dict[Profile, CachedBuild]:
        """Holds the environments for as long as the recipe is in use, since idle fork servers run from them too."""
        return {}

    def _environment(self, profile: Profile) -> CachedBuild:
        known = self._environments.get(profile)
        if known and known.folder.is_dir():
            return known
        kit = _read(_KIT) if profile is Profile.TRUSTED else None
        checker = _read(SCRIPTS / _CHECKER)
        environment = self.shared(("environment", kit, checker), lambda: self._contents(kit, checker))
        assert environment is not None
        self._environments[profile] = environment
        return environment

    def _contents(self, kit: bytes | None, checker: bytes) -> BuildFiles:
        tool = Path(self.toolchain.tool)
        site = self._python.site_packages
        files = {
            "pyvenv.cfg": f"home = {tool.parent}\ninclude-system-site-packages = false\n".encode(),
            _CHECKER: checker,
        }
        if kit is not None:
            files |= {f"{site}/judge/__init__.py": b"", f"{site}/judge/kit.py": kit}
            if not self.language.tool:
                files[f"{site}/judge/__pycache__/kit.{sys.implementation.cache_tag}.pyc"] = _bytecode(kit)
        links = {f"{site}/{Path(path).name}": path for path in self._python.package_paths}
        return BuildFiles(files, links | {f"bin/{tool.name}": str(tool)})


@cache
def _read(path: Path) -> bytes:
    return path.read_bytes()


def _bytecode(source: bytes) -> bytes:
    """A hash-checked .pyc (PEP 552). The sandbox is read-only, so every generator would compile the kit again."""
    import marshal
    from importlib.util import MAGIC_NUMBER, source_hash

    code = compile(source, "kit.py", "exec", dont_inherit=True, optimize=0)
    return MAGIC_NUMBER + (0b11).to_bytes(4, "little") + source_hash(source) + marshal.dumps(code)
