"""Finds the student's compilers, and fits the table of languages to their system."""

import os
import platform
import shlex
import shutil
import sys
from pathlib import Path

from msgspec.structs import replace

from judge.languages.building.scripts.describe_python import find_packages
from judge.languages.building.toolchain import PythonInstallation, Toolchain
from judge.languages.language import Language
from judge.practice.student.launch import CannotDecide

_ON_WINDOWS = {
    "c": "install GCC, for example from MSYS2, and add its bin folder to PATH",
    "java": "install a JDK, and add its bin folder to PATH",
    "pascal": "install Free Pascal, and add its bin folder to PATH",
    "javascript": "install Node.js",
    "rust": "install Rust with rustup",
}
_OLDEST_PYTEST = 8
_WINDOWS_STACK = 256 * 2**20  # there the linker sets it, and its default is 2 MiB at most


def for_this_system(language: Language) -> Language:
    if sys.platform != "win32":
        return language
    build = language.build.replace(" -Clinker={linker}", "").replace("-oprogram ", "-oprogram.exe ")
    if language.family == "c":
        build += f" -Wl,--stack,{_WINDOWS_STACK}"
    if language.family in ("c", "rust"):
        build = build.replace("-o program", "-o program.exe")
    run = language.run.replace("{dir}:{dir}", "{dir};{dir}")
    return replace(
        language,
        build=build,
        run=run.replace(" -Dfile.encoding=UTF-8", " -Dfile.encoding=UTF-8 -Dstdout.encoding=UTF-8"),
        keep=(*language.keep, "program.exe") if "program" in language.keep else language.keep,
        linker=(),
        install=_ON_WINDOWS.get(language.family, ""),
    )


class LocalTools:
    """Python programs run on the interpreter that runs the kit. Every other tool is looked for on PATH."""

    def find(self, language: Language, *, afresh: bool = False) -> Toolchain:
        if language.family == "python":
            return _own_python(language)
        if language.name == "valgrind":  # the sanitizers run before it, and have their say even if it is missing
            return _toolchain("valgrind")
        tool = _search(language.tool, language)
        linker = _search(language.linker, language) if language.linker else ""
        return _toolchain(tool, linker, _version(tool, language))

    def is_current(self, language: Language, toolchain: Toolchain) -> bool:
        return True


def _toolchain(tool: str, linker: str = "", version: str = "") -> Toolchain:
    return Toolchain(found=(tool, linker), tool=tool, linker=linker, version=version, readable=(), stamps={})


def _own_python(language: Language) -> Toolchain:
    versions, paths, missing = find_packages(list(language.packages)) if language.packages else ({}, [], [])
    if "pytest" in language.packages and int(versions.get("pytest", "0").partition(".")[0]) < _OLDEST_PYTEST:
        command = f"{Path(sys.executable).name.removesuffix('.exe')} -m pip install --upgrade pytest"
        raise CannotDecide(f"These tests need pytest {_OLDEST_PYTEST} or later; install it with: {command}")
    python = PythonInstallation(
        executable=sys.executable,
        version=platform.python_version(),
        prefix=sys.prefix,
        site_packages="",
        libraries=(),
        packages=versions,
        package_paths=tuple(paths),
        missing=tuple(missing),
    )
    return replace(_toolchain(sys.executable, version=python.version), python=python, readable=python.package_paths)


def _search(names: tuple[str, ...], language: Language) -> str:
    for name in names:
        if found := shutil.which(name):
            return os.path.abspath(found)  # noqa: PTH100 (a compiler may go by the name of its link)
    how = f" ({language.install})" if language.install else ""
    raise CannotDecide(f"{language.title} needs the program {names[0]}, which was not found; install it{how}.")


def _version(tool: str, language: Language) -> str:
    import subprocess

    try:
        command = [tool, *shlex.split(language.version)]
        done = subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True, timeout=60, check=True)
    except (OSError, subprocess.SubprocessError):
        how = f" ({language.install})" if language.install else ""
        raise CannotDecide(f"The program {tool} does not work; install {language.title} again{how}.") from None
    return (done.stdout + done.stderr).decode(errors="replace").strip().partition("\n")[0]
