"""Chooses who grades, this machine or a cluster, and tells a cluster's worker about its own machine."""

import os
from collections.abc import Collection, Iterator
from contextlib import closing, contextmanager

from judge.cli.session import Session, cache_folder, say, search_path
from judge.engine.jobs import Graders, LocalGraders
from judge.engine.workbench import Machine, Workbench
from judge.languages.catalog import Catalog
from judge.model.errors import Diagnostic, InputError
from judge.model.run import Isolation


@contextmanager
def open_graders(
    session: Session, languages: Collection[str], *, scheduler: str | None, jobs: int, unisolated: bool
) -> Iterator[Graders]:
    if scheduler is None:
        if session.bench.runner.isolation is Isolation.LIMITS and not unisolated:
            message = "there is no isolation here, only limits, so students' programs could read and change your files"
            raise InputError(Diagnostic(message, fix="see judge doctor, or accept that with --allow-unisolated"))
        session.warn_if_unisolated()
        yield LocalGraders(session.bench)
        return
    from judge.cluster.client import DaskClient
    from judge.cluster.graders import ClusterGraders

    weakest = Isolation.LIMITS if unisolated else Isolation.LANDLOCK
    least = session.isolation if session.isolation and session.isolation.at_least(weakest) else weakest
    with closing(DaskClient(scheduler)) as client:
        yield ClusterGraders(client, session.bench, open_bench=worker_bench, languages=languages, least=least)


def worker_bench(catalog: Catalog, warm: bool) -> Workbench:
    """Runs on a Dask worker."""
    level = os.environ.get("JUDGE_ISOLATION")
    isolation = Isolation(level) if level else None
    machine = Machine(cache_dir=cache_folder(), search_path=search_path(), isolation=isolation, warm=warm)
    return Workbench(machine, catalog, lambda warning: say(str(warning)))
