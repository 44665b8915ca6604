"""Installs the project with the lowest version of each dependency that pyproject.toml allows. tox runs it."""

import subprocess
import sys
import tomllib
from pathlib import Path

from packaging.requirements import Requirement


def lowest(text):
    requirement = Requirement(text)
    bounds = [each.version for each in requirement.specifier if each.operator in (">=", "==", "~=")]
    if not bounds:
        sys.exit(f"pyproject.toml gives {requirement.name} no lowest version")
    requirement.specifier &= f"=={bounds[0]}"
    return str(requirement)


if __name__ == "__main__":
    project = tomllib.loads(Path("pyproject.toml").read_text())["project"]
    requirements = list(project["dependencies"])
    for extra in project["optional-dependencies"].values():
        requirements += extra
    install = [sys.executable, "-m", "pip", "install", "--quiet", "--editable", "."]
    sys.exit(subprocess.call([*install, *map(lowest, requirements)]))
