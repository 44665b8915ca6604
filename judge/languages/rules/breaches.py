"""Compares what a program uses, and what its functions call, with the rules."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from judge.languages.rules.facts import DefinedFunction, SourceFacts, SourceUse
from judge.model.forbidden import Forbidden, parse_forbidden

_EVERY_HEADER = "import bits/stdc++.h"


class Breach(NamedTuple):
    message: str  # for the student
    certain: bool = True


def breaches(facts: SourceFacts, forbid: Sequence[str], recursive: Sequence[str], family: str) -> list[Breach]:
    """The first place at which each rule is broken."""
    found = []
    for rule in map(parse_forbidden, forbid):
        if family == "pascal":
            rule = rule._replace(use=rule.use.lower())
        uses = [use for use in facts.uses if _breaks(use, rule, family)]
        if uses:
            use = min(uses, key=lambda use: (not use.certain, use.file, use.line))
            through = " (bits/stdc++.h includes it)" if use.what == _EVERY_HEADER and not rule.covers(use.what) else ""
            message = f"{use.file}, line {use.line}: this problem forbids `{rule.text}`{through}"
            found.append(Breach(message, use.certain))
    recursing = _recursing(facts.functions) if recursive else set()
    for name in recursive:
        numbers = _named(facts.functions, name, family)
        if not numbers:
            # Tokens may not show a definition in a language that a problem set has added.
            found.append(Breach(f"this problem asks for a recursive `{name}`, and there is none", family != "other"))
        elif recursing.isdisjoint(numbers):
            function = facts.functions[numbers[-1]]
            fault = f"`{name}` must be recursive, and neither it nor a function that it uses calls itself"
            found.append(Breach(f"{function.file}, line {function.line}: {fault}"))
    return found


def _breaks(use: SourceUse, rule: Forbidden, family: str) -> bool:
    if use.what == _EVERY_HEADER and "include" in rule.text and "<" in rule.text:
        return True
    return rule.covers(use.what.lower() if family == "pascal" else use.what)


def _named(functions: list[DefinedFunction], name: str, family: str) -> list[int]:
    """The definitions that a rule may mean. In Python, the last of a name replaces the earlier ones."""
    name = name.replace("::", ".")
    if family != "python":
        name = name.rpartition(".")[2]
        name = name.lower() if family == "pascal" else name
        return [number for number, function in enumerate(functions) if function.name == name]
    latest = {(function.file, function.name): number for number, function in enumerate(functions)}
    return [number for (_, defined), number in latest.items() if f".{defined}".endswith(f".{name}")]


def _recursing(functions: list[DefinedFunction]) -> set[int]:
    """The functions that lead into a circle of calls: those that remain once all that call nothing are removed."""
    calls = [set(function.calls) for function in functions]
    callers: list[list[int]] = [[] for _ in functions]
    for caller, called in enumerate(calls):
        for callee in called:
            callers[callee].append(caller)
    removed = [number for number, called in enumerate(calls) if not called]
    for callee in removed:  # the list grows as we go
        for caller in callers[callee]:
            calls[caller].remove(callee)
            if not calls[caller]:
                removed.append(caller)
    return set(range(len(functions))) - set(removed)
