"""Python runs in a virtual environment of our making, which holds only the packages that the set names.

That keeps `site`, and with it `exit()`, while the machine's site-packages and .pth files stay out.
"""

import re
import sys
from collections.abc import Sequence
from functools import cache
from pathlib import Path

from msgspec.structs import replace

from judge.languages.building.cache import Contents
from judge.languages.building.recipes.base import Layout, Recipe, Tuning
from judge.languages.building.toolchain import SCRIPTS
from judge.model.run import Profile, RunRequest

_KIT = Path(__file__).resolve().parents[3] / "kit.py"
_CHECKER = "check_syntax.py"


class PythonRecipe(Recipe):
    def is_usable(self, stem: str) -> bool:
        """An entry file named random.py would be what its own `import random` finds."""
        python = self.toolchain.python
        packages = [Path(path).stem for path in python.package_paths] if python else []
        return super().is_usable(stem) and stem not in (*sys.stdlib_module_names, *packages, "judge", "sitecustomize")

    def values(self, profile: Profile) -> dict[str, str]:
        folder = self._environment(profile)
        return super().values(profile) | {"tool": f"{folder}/bin/{Path(self.toolchain.tool).name}"}

    def readable(self, profile: Profile) -> tuple[str, ...]:
        folder = self._environment(profile)
        # The sandbox hides each site-packages folder that it is not asked for by name.
        return (*self.toolchain.readable, str(folder), *map(str, filter(Path.is_dir, [folder / self._site_packages])))

    @property
    def _site_packages(self) -> str:
        assert self.toolchain.python is not None
        return self.toolchain.python.site_packages

    def is_warm(self, flags: Sequence[str]) -> bool:
        """Warm starts are known to be faithful on the versions that the judge itself runs on, without options."""
        version = re.match(r"CPython 3\.(\d+)", self.toolchain.version)
        return not flags and version is not None and int(version[1]) >= 11

    def build_requests(self, layout: Layout, flags: Sequence[str], tuning: Tuning) -> list[RunRequest]:
        # The judge's package is hidden from every sandbox, so the script runs from its copy in the environment.
        copy = {str(SCRIPTS / _CHECKER): str(self._environment(Profile.BUILD) / _CHECKER)}
        sources = replace(layout, files={name: layout.files[name] for name in layout.sources})
        requests = super().build_requests(sources, flags, tuning)
        return [replace(request, argv=tuple(copy.get(word, word) for word in request.argv)) for request in requests]

    def _environment(self, profile: Profile) -> Path:
        kit, checker = _read(_KIT) if profile is Profile.TRUSTED else None, _read(SCRIPTS / _CHECKER)
        folder = self.shared(("environment", kit, checker), lambda: self._contents(kit, checker))
        assert folder is not None
        return folder

    def _contents(self, kit: bytes | None, checker: bytes) -> Contents:
        python, tool = self.toolchain.python, Path(self.toolchain.tool)
        assert python is not None
        site = python.site_packages
        files = {
            "pyvenv.cfg": f"home = {tool.parent}\ninclude-system-site-packages = false\n".encode(),
            _CHECKER: checker,
        }
        if kit is not None:
            files |= {f"{site}/judge/__init__.py": b"", f"{site}/judge/kit.py": kit}
            if not self.language.tool:
                files[f"{site}/judge/__pycache__/kit.{sys.implementation.cache_tag}.pyc"] = _bytecode(kit)
        links = {f"{site}/{Path(path).name}": path for path in python.package_paths}
        return Contents(files, links | {f"bin/{tool.name}": str(tool)})


@cache
def _read(path: Path) -> bytes:
    return path.read_bytes()


def _bytecode(source: bytes) -> bytes:
    """A hash-checked .pyc (PEP 552). The sandbox is read-only, so every generator would compile the kit again."""
    import marshal
    from importlib.util import MAGIC_NUMBER, source_hash

    code = compile(source, "kit.py", "exec", dont_inherit=True, optimize=0)
    return MAGIC_NUMBER + (0b11).to_bytes(4, "little") + source_hash(source) + marshal.dumps(code)
