"""A real scheduler and real worker processes on loopback, each worker with a cache of its own."""

import os
import socket
import subprocess

import pytest

from tests.support.classroom import RIGHT, stored_results, wait_until

pytest.importorskip("distributed", reason="the extra `cluster` is not installed")


def hosts(room):
    return {student["id"]: student["problems"]["sum"]["host"] for student in room.results()["students"]}


def test_work_lost_with_a_worker_is_run_again(room, cache, start_cluster):
    expected = room.fill(16)
    cluster = start_cluster()
    doomed, _ = cluster.workers({}, {})
    secret = "a secret that must not travel"
    with room.start("--scheduler", cluster.address, env={"JUDGE_SECRET": secret}) as process:
        wait_until(lambda: stored_results(cache) >= 6)
        doomed.kill()
        _, errors = process.communicate(timeout=120)
    assert process.returncode == 0 and "Traceback" not in errors, errors
    assert room.totals() == expected
    assert len(set(hosts(room).values())) == 2 and all("tcp://127.0.0.1" in host for host in hosts(room).values())
    travelled = [path.read_bytes() for path in cluster.folder.glob("*/blobs/*")]
    assert b"2 3\n" in travelled and not any(secret.encode() in data for data in travelled)

    blobs = {path: path.stat().st_ino for path in cluster.cache(2).glob("blobs/*")}
    room.hand_in(s999=f"{RIGHT}# unlike the reference, whose result is stored\n")
    assert "1 run, 16 unchanged" in room.grade("--scheduler", cluster.address, env={"JUDGE_SECRET": secret}).stdout
    assert blobs and {path: path.stat().st_ino for path in cluster.cache(2).glob("blobs/*")} == blobs


@pytest.mark.needs("gcc")
def test_work_goes_only_to_workers_that_are_fit_for_it(room, start_cluster, tmp_path):
    room.fill(2, pause=0)
    for number in range(4):
        source = (
            f'#include <stdio.h>\nint main() {{ int a, b; scanf("%d%d", &a, &b); printf("%d\\n", a + b); }} // {number}'
        )
        room.course.write(room.work / f"c{number}/sum.c", source)
    cluster = start_cluster()
    cluster.workers({"JUDGE_ISOLATION": "limits"}, {"PATH": str(tmp_path)}, {})
    assert "its isolation is limits" in room.grade("--scheduler", cluster.address).stderr
    assert [total for student, total in room.totals().items() if student.startswith("c")] == ["100"] * 4
    assert len({host for student, host in hosts(room).items() if student.startswith("c")}) == 1
    assert not list(cluster.cache(1).glob("blobs/*"))

    cluster.processes[3].kill()
    room.course.write(room.work / "c0/sum.c", "int main() {}")
    room.grade("--scheduler", cluster.address, status=3)
    assert "no worker can run c" in room.results()["students"][0]["problems"]["sum"]["message"]


def test_a_lost_scheduler_leaves_a_run_that_can_be_resumed(room, cache, start_cluster):
    expected = room.fill(12)
    cluster = start_cluster()
    cluster.workers({})
    with room.start("--scheduler", cluster.address) as process:
        wait_until(lambda: stored_results(cache) >= 3)
        cluster.scheduler.kill()
        _, errors = process.communicate(timeout=120)
    assert process.returncode == 3 and "lost the scheduler" in errors and "Traceback" not in errors, errors
    assert " 0 unchanged" not in room.grade().stdout
    assert room.totals() == expected


@pytest.mark.needs("openssl")
def test_dasks_tls_settings_work(room, start_cluster, tmp_path):
    room.hand_in(s001=RIGHT)
    key, cert = tmp_path / "key.pem", tmp_path / "cert.pem"
    request = "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:prime256v1 -nodes -days 1 -subj /CN=localhost"
    subprocess.run([*request.split(), "-keyout", key, "-out", cert], check=True, capture_output=True)
    prefix = "DASK_DISTRIBUTED__COMM__"
    tls = {f"{prefix}REQUIRE_ENCRYPTION": "True", f"{prefix}TLS__CA_FILE": str(cert)}
    for role in ("SCHEDULER", "WORKER", "CLIENT"):
        tls |= {f"{prefix}TLS__{role}__CERT": str(cert), f"{prefix}TLS__{role}__KEY": str(key)}
    room.judge.env |= tls
    cluster = start_cluster(protocol="tls")
    cluster.workers({})
    room.grade("--scheduler", cluster.address)
    assert room.totals() == {"s001": "100"} and "tls://" in hosts(room)["s001"]
    assert "TLS" in room.grade("--scheduler", cluster.address, status=2, env=dict.fromkeys(tls)).stderr


def test_no_scheduler_at_the_address(room):
    room.hand_in(s001=RIGHT)
    with socket.socket() as ours:
        ours.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{ours.getsockname()[1]}"
        assert f"no Dask scheduler answers at {address}" in room.grade("--scheduler", address, status=2).stderr


def test_without_the_extra(room, tmp_path):
    room.hand_in(s001=RIGHT)
    room.course.write(tmp_path / "bare/distributed.py", "raise ModuleNotFoundError('distributed')")
    env = {"PYTHONPATH": f"{tmp_path / 'bare'}{os.pathsep}{room.judge.env['PYTHONPATH']}"}
    assert "[cluster]" in room.grade("--scheduler", "tcp://127.0.0.1:1", status=2, env=env).stderr


def test_calls_and_unit_tests_travel_with_their_files(room, course, start_cluster):
    tests = "[{call: 'add(1, 2)', returns: 3}, {random: 'add($int(1, 9999), 1)'}, {unit: test_add.py}]"
    course.spec(f"library: sum\ngroups: [{{name: all, points: 90, scoring: each, tests: {tests}}}]")
    course.write("problems/sum/test_add.py", "from sum import add\ndef test_zero():\n    assert add(0, 0) == 0\n")
    course.write("reference/sum.py", "def add(a, b):\n    return a + b\n")
    course.write("testdata/sum/sample/1.in", "print(add(2, 3))\n")
    room.hand_in(s001="def add(x, y):\n    return y + x\n", s002="def add(x, y):\n    return 3\n")
    cluster = start_cluster()
    cluster.workers({})
    room.grade("--scheduler", cluster.address)
    assert room.totals() == {"s001": "90", "s002": "30"}
    assert all("tcp://127.0.0.1" in host for host in hosts(room).values())
