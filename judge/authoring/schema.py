"""The JSON Schema of problem.yaml, for editors. It comes from the spec's types, and is as lenient as the reader."""

import json
from typing import Any

import msgspec

from judge.files.yamlfile import FORMAT
from judge.model.problem import Spec

SCHEMA_FILE = "problem.schema.json"  # at the root of a set
SCHEMA_LINE = f"# yaml-language-server: $schema=../../{SCHEMA_FILE}\n"
_SCALARS = ["string", "number", "boolean"]  # the reader takes each of them as the text that was typed
_ONE_SOURCE = [{"required": [key]} for key in ("input", "generate", "files")]


def schema_text() -> str:
    _, types = msgspec.json.schema_components([Spec], ref_template="#/definitions/{name}")
    definitions = {name: _lenient(node) for name, node in types.items()}
    definitions["TestSource"]["oneOf"] = _ONE_SOURCE
    definitions["Spec"]["properties"]["format"] = {"description": "The version of this format.", "enum": [FORMAT, None]}
    root = {"$schema": "http://json-schema.org/draft-07/schema#", **definitions.pop("Spec"), "definitions": definitions}
    return json.dumps(root, indent=2) + "\n"


def _lenient(node: dict[str, Any]) -> dict[str, Any]:
    node = dict(node)
    options = node.pop("anyOf", [])  # only `X | None` makes these, and None is dealt with by `_optional`
    node = next((option for option in options if option.get("type") != "null"), {}) | node
    if node.get("default") in (None, [], {}) or "pattern" in node or "$ref" in node:
        node.pop("default", None)  # a size's default is in bytes, which is not how it is typed
    if "properties" in node:
        node["properties"] = {
            name: _lenient(child) if name in node["required"] else _optional(_lenient(child))
            for name, child in node["properties"].items()
        }
    if isinstance(node.get("additionalProperties"), dict):
        node["additionalProperties"] = _optional(node["additionalProperties"])
    if "pattern" in node:  # a quantity with its unit; seconds may go without
        node["type"] = "string" if node["type"] in ("integer", "string") else ["string", "number"]
    elif node.get("type") == "string":
        node["type"] = _SCALARS
    elif node.get("type") == "array" and node["items"].get("type") == "string":
        node |= {"type": ["array", *_SCALARS], "items": {"type": _SCALARS}}
    return node


def _optional(node: dict[str, Any]) -> dict[str, Any]:
    """A key without a value counts as left out."""
    if "$ref" in node:
        return {"anyOf": [node, {"type": "null"}]}
    if "enum" in node:
        return node | {"enum": [*node["enum"], None]}
    kinds = node["type"] if isinstance(node["type"], list) else [node["type"]]
    return node | {"type": [*kinds, "null"]}
