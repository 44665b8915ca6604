"""The server with Dask workers."""

from tests.support.command import SUM
from tests.support.server import WRONG, until

SLOW = f"import time\ntime.sleep(0.4)\n{SUM}"


def test_attempts_outlast_their_worker_and_the_scheduler(serve, course, start_cluster, cache):
    cluster = start_cluster()
    server = serve(course, "s001", options=["--scheduler", cluster.address])
    student = server.user("s001")
    number = student.hand_in(SLOW)
    until(lambda: "no worker can take work, so attempts wait" in server.log.read_text())
    assert student.submission(number)["verdict"] is None

    (doomed,) = cluster.workers({})
    until(lambda: list(cluster.cache(1).glob("builds-*")) and list(cluster.cache(1).glob("blobs/*")))
    doomed.kill()
    until(lambda: "lost the worker" in server.log.read_text())
    cluster.scheduler.kill()
    until(lambda: "lost the scheduler" in server.log.read_text())
    wrong = student.hand_in(WRONG)
    assert student.submission(number)["verdict"] is None

    cluster.start_scheduler(cluster.address.rpartition(":")[2])
    cluster.workers({})
    assert student.result(number)["verdict"] == "AC"
    assert student.result(wrong, final=True)["counterexample"]
    assert server.stop() == 0
    log = server.log.read_text()
    assert "the workers have 1 thread" in log and "judge error" not in log and log.endswith("stopped\n")
