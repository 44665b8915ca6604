"""The build cache, and the line between our failures and the student's."""

import os
import shutil
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from msgspec.structs import replace

from judge.languages.building.cache import Contents, Shelf
from judge.languages.building.recipes import base
from judge.model.errors import JudgeError
from judge.model.units import MIB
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


def test_builds_that_nobody_uses_are_dropped(tmp_path):
    shelf = Shelf(tmp_path)
    old, used = (shelf.get(key, lambda: Contents({"a": b""})) for key in ("00old", "00used"))
    for folder in (old, used):
        os.utime(folder, (0, 0))
    shelf.get("00used", pytest.fail)
    shelf.get("00new", lambda: Contents({}))
    assert (old.exists(), used.exists()) == (False, True)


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
    rig = new_rig(search_path=compiler(tmp_path, 'case "$*" in *-static*) exit 1;; esac'))
    assert rig.output("c", SUM) == "5\n"
    assert "sum.c:1" in rig.refusal("c", "oops")


def test_source_that_exhausts_the_compiler_is_the_students_fault(rig, monkeypatch):
    monkeypatch.setattr(base, "BUILD_LIMITS", replace(base.BUILD_LIMITS, output=4 * MIB))
    assert "huge initialised array" in rig.refusal("c", "int a[3000000] = {1};\nint main(int n) { return a[n]++; }")
