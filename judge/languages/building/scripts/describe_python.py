"""Prints, as JSON, where this interpreter really is, and where the packages named as arguments are installed."""

from __future__ import annotations

import json
import platform
import re
import sys
import sysconfig
from pathlib import Path

NEVER = ("course-judge", "judge")  # it holds the bundled reference solvers


def find_packages(wanted: list[str]) -> tuple[dict[str, str], list[str], list[str]]:
    """The versions and top-level paths of the packages and all they depend on, and the names that are missing."""
    from importlib import metadata

    versions: dict[str, str] = {}
    paths: set[str] = set()
    missing = []
    queue = list(wanted)
    for name in queue:
        key = re.sub(r"[-_.]+", "-", name).lower()
        if key in versions or key in NEVER:
            continue
        try:
            package = metadata.distribution(name)
        except metadata.PackageNotFoundError:
            # A dependency may be absent because it is meant for another platform.
            missing += [name] * (name in wanted)
            continue
        versions[key] = package.version
        tops = {file.parts[0] for file in package.files or ()}
        modules = (package.read_text("top_level.txt") or name).split()  # Debian's packages list no files
        home = Path(str(package.locate_file(""))).resolve()
        tops.update(path.name for module in modules for path in (home / module, *home.glob(f"{module}.*")))
        tops -= {"..", "__pycache__", *NEVER}
        paths.update(str(home / top) for top in tops if not top.endswith(".pth") and (home / top).exists())
        queue += [re.split(r"[^\w.-]", need)[0] for need in package.requires or () if not re.search(r";.*extra", need)]
    return versions, sorted(paths), missing


def describe(wanted: list[str]) -> dict[str, object]:
    versions, paths, missing = find_packages(wanted) if wanted else ({}, [], [])
    base = Path(sys.base_prefix).resolve()
    scheme = "posix_venv" if "posix_venv" in sysconfig.get_scheme_names() else "posix_prefix"
    site = sysconfig.get_path("purelib", scheme, {"base": "/"}).lstrip("/")
    libraries = [base / "lib", base / "lib64", Path(sysconfig.get_path("stdlib")).resolve()]
    libraries += [Path(folder) for folder in (sysconfig.get_config_var("TZPATH") or "").split(":") if folder[:1] == "/"]
    pypy = ".".join(map(str, getattr(sys, "pypy_version_info", ())[:3]))
    return {
        "executable": str(Path(getattr(sys, "_base_executable", "") or sys.executable).resolve()),
        "version": f"{platform.python_implementation()} {platform.python_version()}" + (f" ({pypy})" if pypy else ""),
        "prefix": str(base),
        "site_packages": site,
        "libraries": [str(path) for path in libraries if path.is_dir()],
        "packages": versions,
        "package_paths": paths,
        "missing": missing,
    }


if __name__ == "__main__":
    print(json.dumps(describe(sys.argv[1:])))
