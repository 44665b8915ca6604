"""Chooses where attempts are judged: on this machine, or on the workers of a Dask scheduler."""

import logging
from collections.abc import Iterator
from contextlib import closing, contextmanager

from judge.cluster.shared import SharedCluster
from judge.engine.batch import grade_on
from judge.engine.parallel import cores
from judge.model.program import Program
from judge.model.report import Report
from judge.model.suite import Suite
from judge.model.text import counted
from judge.service.judge import Judge
from judge.service.live import LiveCourse
from judge.web.attempts.judging import Judging
from judge.web.hosting.logs import log_warning

log = logging.getLogger("judge")


@contextmanager
def open_judging(judge: Judge, live: LiveCourse, jobs: int | None, scheduler: str | None) -> Iterator[Judging]:
    """Without `jobs`, it judges as many attempts at a time as there are cores, or as the workers have threads."""
    if scheduler is None:
        yield Judging(judge, live, jobs or cores())
        return

    def grade(suite: Suite, program: Program) -> Report:
        return grade_on(cluster, live.version.bench.cache, suite, program)

    def follow(threads: int) -> None:
        if not threads:
            log.error("no worker can take work, so attempts wait; start one with: dask worker %s", scheduler)
            return
        log.info("the workers have %s", counted(threads, "thread"))
        judging.resize(jobs or threads)
        judging.queue.wake()  # a new worker may have the compiler that was missing

    cluster = SharedCluster(scheduler, lambda: live.version.bench, least=judge.least_isolation, warn=log_warning)
    judging = Judging(judge, live, jobs or 1, grade)
    cluster.start(follow)
    with closing(cluster):
        yield judging
