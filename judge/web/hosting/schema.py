"""The tables as they are in a database or a backup, which may be those of an earlier release."""

from collections.abc import Collection

from django.conf import settings
from django.db import connection
from django.db.migrations.executor import MigrationExecutor
from django.db.migrations.loader import MigrationLoader
from django.db.migrations.recorder import MigrationRecorder
from django.db.models import Model

from judge.model.errors import Diagnostic, InputError

Step = tuple[str, str]  # a migration: its app and its name


def applied_steps() -> list[Step]:
    """Empty for a database that has no tables of ours yet."""
    apps = {app.rpartition(".")[2] for app in settings.INSTALLED_APPS}
    return sorted(step for step in MigrationRecorder(connection).applied_migrations() if step[0] in apps)


def has_tables(steps: Collection[Step]) -> bool:
    """A first start that was cut short may have made only Django's own."""
    return any(app == "web" for app, _ in steps)


def is_up_to_date() -> bool:
    executor = MigrationExecutor(connection)
    return not executor.migration_plan(executor.loader.graph.leaf_nodes())


def refuse_newer(steps: Collection[Step], place: str) -> None:
    loader = MigrationLoader(None)
    replaced = {step for migration in loader.disk_migrations.values() for step in migration.replaces}
    if set(steps) - loader.disk_migrations.keys() - replaced:
        fix = "upgrade this one, or restore a backup from before that upgrade"
        raise InputError(Diagnostic("holds data from a newer course-judge", place, fix=fix))


def migrate(steps: Collection[Step] | None = None) -> None:
    """Takes these steps, or all that there are. Each is one transaction."""
    executor = MigrationExecutor(connection)
    graph = executor.loader.graph
    executor.migrate(graph.leaf_nodes() if steps is None else _last_of(executor.loader, steps))


def models_after(steps: Collection[Step]) -> dict[str, type[Model]]:
    """By the names of their tables."""
    loader = MigrationLoader(None)
    models = loader.project_state(_last_of(loader, steps)).apps.get_models(include_auto_created=True)
    return dict(sorted((model._meta.db_table, model) for model in models))


def _last_of(loader: MigrationLoader, steps: Collection[Step]) -> list[Step]:
    """Those on which none of the others depends. To be given an earlier one would undo the later."""
    known = [step for step in steps if step in loader.graph.nodes]
    earlier = {other for step in known for other in loader.graph.forwards_plan(step) if other != step}
    return [step for step in known if step not in earlier]
