"""Fills in a spec from the `defaults` of course.yaml. A problem's own key wins, however deep it lies."""

from typing import Any

from msgspec import Struct
from msgspec.structs import asdict, replace

from judge.files.yamlfile import Document, Key
from judge.model.course import CourseFile, Defaults
from judge.model.problem import Spec


def with_defaults(own: Document[Spec], course: Document[CourseFile]) -> Spec:
    def merged(key: Key, value: Any, default: Any) -> Any:
        if not course.gives("defaults", *key):
            return value
        if isinstance(value, Struct):
            defaults = asdict(default)
            return replace(
                value, **{name: merged((*key, name), getattr(value, name), defaults[name]) for name in defaults}
            )
        if isinstance(value, dict):
            shared = {name: merged((*key, name), value[name], default.get(name)) for name in value}
            return default | shared
        return value if own.gives(*key) else default

    spec: Spec = merged((), own.value, _with_full_paths(course))
    return spec


def _with_full_paths(course: Document[CourseFile]) -> Defaults:
    """A folder that course.yaml names lies beside that file, not in each problem's folder."""
    defaults = course.value.defaults
    languages = dict(defaults.languages)
    for name, settings in defaults.languages.items():
        if settings.include is None:
            continue
        folder = course.path.parent.absolute() / settings.include
        if not folder.is_dir():
            key = ("defaults", "languages", name, "include")
            raise course.error(key, f"there is no folder {folder}", "paths here are relative to the course's folder")
        languages[name] = replace(settings, include=str(folder))
    return replace(defaults, languages=languages)
