"""The build cache, and the line between our failures and the student's."""

import os
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from msgspec.structs import replace

from judge.files.cache import Cache
from judge.languages.building import recipe
from judge.languages.building.cache import BuildCache
from judge.languages.building.store import BuildFiles
from judge.model.errors import JudgeError
from judge.model.units import KIB, MIB
from tests.support.languages import SUMS

pytestmark = pytest.mark.needs("gcc")
SUM = SUMS["c"]


def compiler(folder, script):
    """A search path whose gcc runs this shell script first."""
    path = folder / "tools" / "bin" / "gcc"
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(f'#!/bin/sh\n{script}\nexec {shutil.which("gcc")} "$@"\n')
    path.chmod(0o755)
    return str(path.parent)


def test_threads_and_judges_share_one_build(new_rig):
    rigs = [new_rig(), new_rig()]
    with ThreadPoolExecutor(6) as pool:
        assert set(pool.map(lambda rig: rig.output("c", SUM), rigs * 3)) == {"5\n"}
    assert all(len(rig.builds("sum.c")) <= 1 for rig in rigs)
    later = new_rig()
    later.build("c", SUM)
    assert later.requests == []
    later.build("c", SUM, ["-O0"])
    later.build("c", SUM + "\n")
    assert len(later.builds("sum.c")) == 2


@pytest.mark.parametrize(
    "damage",
    [
        lambda program: program.write_bytes(bytes(program.stat().st_size)),
        lambda program: program.unlink(),
        lambda program: program.chmod(0o644),
        lambda program: program.with_name(".manifest").write_text("{"),
        lambda program: shutil.rmtree(program.parents[2]),
    ],
)
def test_a_damaged_build_is_made_again(new_rig, damage):
    rig = new_rig()
    damage(Path(rig.build("c", SUM).values["dir"], "program"))
    assert rig.output("c", SUM) == "5\n"


def test_a_damaged_record_or_environment_is_made_again(new_rig):
    assert new_rig().output("python", "print(5)") == "5\n"
    rig = new_rig()
    for path in [*rig.cache.glob("toolchains-*/*"), *rig.cache.rglob("check_syntax.py")]:
        path.write_text("[")
    assert rig.output("python", "print(6)") == "6\n"


def empty_cache(folder):
    """Another judge drops all that it may."""
    Cache(folder, pytest.fail, 1).put_record("any", bytes(MIB))


def test_builds_that_nobody_uses_are_dropped(tmp_path):
    Cache(tmp_path, pytest.fail, 300 * KIB)
    cache, files = BuildCache(tmp_path), BuildFiles({"a": bytes(100 * KIB)})
    old, used = (cache.get(key, lambda: files).folder for key in ("00old", "01used"))
    os.utime(old, (1, 1))
    os.utime(used, (0, 0))
    cache.get("01used", pytest.fail)
    cache.get("02new", lambda: files)
    assert (old.exists(), used.exists()) == (False, True)


def test_a_build_and_its_environment_stay_while_the_executable_lives(new_rig):
    executable = new_rig().build("python", "print(5)")
    rig = new_rig()
    for folder in rig.cache.glob("builds-*/*/*"):
        os.utime(folder, (0, 0))
    empty_cache(rig.cache)
    assert rig.start(executable).stdout == b"5\n"
    del executable
    empty_cache(rig.cache)
    assert not list(rig.cache.glob("builds-*/*/*"))


@pytest.mark.needs("g++")
def test_a_precompiled_header_stays_only_while_it_is_in_use(new_rig, monkeypatch):
    header = BuildFiles({"bits/stdc++.h": b"int only_here;"})
    monkeypatch.setattr("judge.languages.building.c.CRecipe._precompile", lambda *_: header)
    rig = new_rig()
    run = rig.run
    monkeypatch.setattr(rig, "run", lambda request: empty_cache(rig.cache) or run(request))
    for number in range(2):
        rig.build("cpp", f"#include <bits/stdc++.h>\nint main() {{ return only_here + {number}; }}")
        empty_cache(rig.cache)
        assert not list(rig.cache.rglob("stdc++.h"))


def test_a_recipe_remembers_only_so_much(new_rig, monkeypatch):
    monkeypatch.setattr(recipe, "MAX_REMEMBERED", 2)
    made = []

    def unavailable():
        made.append(1)
        raise recipe.Unavailable

    c = new_rig().builder._recipe("c")
    for flags, count in (("a", 1), ("a", 1), ("b", 2), ("c", 3), ("a", 4)):
        assert c.shared((flags,), unavailable) is None and len(made) == count


def test_a_running_builder_notices_a_new_or_upgraded_compiler(new_rig, tmp_path):
    rig = new_rig(search_path=f"{tmp_path}/tools/bin:{os.environ['PATH']}")
    folders = {rig.build("c", SUM).values["dir"]}
    for version in ("1.0", "2.0.1"):
        compiler(tmp_path, f'[ "$1" = --version ] && echo {version} && exit')
        assert f" {version} " in rig.builder.toolchain("c")
        folders.add(rig.build("c", SUM).values["dir"])
    assert len(folders) == 3


def test_a_running_builder_notices_an_upgraded_python_package(new_rig, tmp_path):
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", tmp_path / "env"], check=True)
    (site,) = tmp_path.glob("env/lib/*/site-packages")
    rig = new_rig("python: {tool: [env/bin/python], packages: [tiny]}")
    toolchains = set()
    for version in ("1", "2"):
        shutil.rmtree(site)
        info = site / f"tiny-{version}.dist-info"
        info.mkdir(parents=True)
        (info / "METADATA").write_text(f"Name: tiny\nVersion: {version}\n")
        (info / "RECORD").write_text(f"tiny.py,,\n{info.name}/METADATA,,\n")
        (site / "tiny.py").write_text(f"VERSION = {version}")
        toolchains.add(rig.builder.toolchain("python"))
        assert rig.output("python", "import tiny\nprint(tiny.VERSION)") == f"{version}\n"
    assert len(toolchains) == 2


def test_a_cache_that_cannot_be_written_is_our_fault(new_rig):
    rig = new_rig()
    rig.cache.write_text("a file in its place")
    with pytest.raises(JudgeError, match="JUDGE_CACHE_DIR"):
        rig.build("c", SUM)


def test_a_missing_compiler_is_our_fault_with_a_hint(new_rig):
    with pytest.raises(JudgeError, match=r"gcc was not found.*apt install gcc"):
        new_rig(search_path="").build("c", SUM)


def test_a_toolchain_is_asked_once_until_it_changes(new_rig, tmp_path):
    def fingerprint():
        return new_rig(search_path=path).builder.toolchain("c")

    path = compiler(tmp_path, f"echo >> '{tmp_path}/asked'; echo 1.0; exit")
    assert fingerprint() == fingerprint()
    assert (tmp_path / "asked").read_text() == "\n"
    compiler(tmp_path, "echo 2.0; exit")
    assert " 2.0 " in fingerprint()


@pytest.mark.parametrize(
    "failure",
    [
        "*-O2*) exit 1",
        "*-O2*) exit 0",
        "*sum.c*) kill -SEGV $$",
        "*sum.c*) echo 'src/sum.c:1:1: internal compiler error: Segmentation fault' >&2; exit 1",
        "*sum.c*) echo '/usr/bin/ld: final link failed: No space left on device' >&2; exit 1",
        "*sum.c*) echo 'gcc: fatal error: Killed signal terminated program cc1' >&2; exit 1",
    ],
)
def test_a_failing_compiler_is_our_fault_and_is_not_remembered(new_rig, tmp_path, failure):
    rig = new_rig(search_path=compiler(tmp_path, f'case "$*" in {failure};; esac'))
    with pytest.raises(JudgeError):
        rig.build("c", SUM)
    compiler(tmp_path, "")
    assert rig.output("c", SUM) == "5\n"


def test_a_runtime_that_cannot_start_is_our_fault(new_rig):
    rig = new_rig("c: {run: /bin/false}")
    for _ in range(2):
        with pytest.raises(JudgeError, match="self-test of C does not echo"):
            rig.build("c", SUM)


def test_tuning_that_does_not_work_is_dropped(new_rig, tmp_path):
    rig = new_rig("c: {tuning: [-static]}", compiler(tmp_path, 'case "$*" in *-static*) exit 1;; esac'))
    assert rig.output("c", SUM) == "5\n"
    assert "sum.c:1" in rig.refusal("c", "oops")


def test_source_that_exhausts_the_compiler_is_the_students_fault(rig, monkeypatch):
    monkeypatch.setattr(recipe, "BUILD_LIMITS", replace(recipe.BUILD_LIMITS, output=4 * MIB))
    assert "huge initialised array" in rig.refusal("c", "int a[3000000] = {1};\nint main(int n) { return a[n]++; }")
