"""Reads the built-in languages.yaml, and a problem set's own, which changes and extends it."""

import re
import shlex
from pathlib import Path

import msgspec
import yaml
from msgspec.structs import asdict, replace

from judge.files.yamlfile import Document, find_document
from judge.languages.language import BUILD_PLACEHOLDERS, PLACEHOLDER, RUN_PLACEHOLDERS, Language, LanguageDefinition
from judge.model.errors import Warn, suggest


def read_languages(built_in_file: Path, set_root: Path | None, warn: Warn | None) -> tuple[Language, ...]:
    # Our own file needs no line numbers for its mistakes, and every command waits for it to be read.
    built_in = yaml.load(built_in_file.read_bytes(), getattr(yaml, "CSafeLoader", yaml.SafeLoader))
    languages = {name: msgspec.convert({"name": name, **keys}, Language) for name, keys in built_in.items()}
    if set_root and (document := find_document(set_root / built_in_file.name, dict[str, LanguageDefinition], warn)):
        for name in document.value:
            languages[name] = _merged(document, name, languages, set_root)
    return tuple(languages.values())


def _merged(
    document: Document[dict[str, LanguageDefinition]], name: str, known: dict[str, Language], set_root: Path
) -> Language:
    """Returns the language with the keys that the set gives for it, once they are checked."""
    given = {key: value for key, value in asdict(document.value[name]).items() if document.has(name, key)}
    if not re.fullmatch(r"[a-z][a-z0-9_+-]{0,30}", name):
        raise document.error((name,), "cannot name a language", "use small letters and digits, such as python or cpp")
    for key in given.keys() & {"tool", "linker"}:
        given[key] = tuple(str(set_root.absolute() / tool) if "/" in tool else tool for tool in given[key])
    base = known.get(name) or Language(name=name, title=name)
    given_env = given.pop("env", {})
    language = replace(base, env=base.env | given_env, **given)
    needed = ["suffixes", "run", "self_test"]
    if language.family != "python":  # Python has the judge's own interpreter
        needed.append("tool")
    missing = [key for key in needed if not getattr(language, key)]
    if missing:
        fix = "add what is missing" if name in known else f"add it, or name a built-in one: {suggest(name, known)}"
        raise document.error((name,), f"a language needs {', '.join(missing)}", fix)
    for key in given:
        if complaint := _complaint(language, key):
            raise document.error((name, key), *complaint)
    return language


def _complaint(language: Language, key: str) -> tuple[str, str] | None:
    """What is wrong with a key's value, and the fix."""
    value = getattr(language, key)
    if key in ("suffixes", "headers") and not all(re.fullmatch(r"\.[\w+]+", suffix) for suffix in value):
        return "holds something that is not a suffix", "write each with its dot, such as .rb"
    if key == "packages" and language.family != "python":
        return "is for Python alone", "remove it"
    if key == "packages" and not all(re.fullmatch(r"\w[\w.-]*", package) for package in value):
        return "holds something that is not a package's name", "write names without versions, such as [numpy, scipy]"
    if key in ("out_of_memory", "thread_failure"):
        try:
            re.compile(value.encode())
        except re.error as error:
            return f"is not a regular expression ({error})", "put a backslash before each bracket that is meant as text"
    return _command_complaint(value, key) if key in ("build", "run", "locate", "version") else None


def _command_complaint(template: str, key: str) -> tuple[str, str] | None:
    try:
        shlex.split(template)
    except ValueError as error:
        return f"is not a command ({error})", "check its quotes"
    known = {"build": BUILD_PLACEHOLDERS, "run": RUN_PLACEHOLDERS}.get(key, ())
    unknown = [word for word in PLACEHOLDER.findall(template) if word not in known]
    if unknown:
        return f"has the unknown placeholder {{{unknown[0]}}}", suggest(unknown[0], known)
    return None
