"""Results as text for a terminal."""

from collections import Counter
from collections.abc import Sequence
from textwrap import indent

from judge.model.text import counted, visible
from judge.practice.student.results import Panel, Result

_MAX_LINES = 15  # of one panel


def result_text(result: Result, *, in_full: bool) -> str:
    """Unless it is `in_full`, a failure takes one line for its verdict and one for its message."""
    verdict = "passed" if result["status"] == "passed" else result["meaning"]
    lines = [f"{visible(result['title'])}: {verdict}"]
    message = result["message"] if in_full else result["message"].partition("\n")[0]
    if message:
        lines.append(_block(message, 4))
    lines += [f"    note: {note}" for note in result["notes"]]
    if in_full and result["panels"]:
        lines += [*map(_panel_text, result["panels"]), ""]
    return "\n".join(lines)


def summary(results: Sequence[Result]) -> str:
    counts = Counter(result["status"] for result in results)
    if counts["passed"] == len(results):
        return f"Passed {'the public test' if len(results) == 1 else f'all {len(results):,} public tests'}."
    parts = [f"Passed {counts['passed']:,} of {counted(len(results), 'public test')}"]
    for status, words in (("failed", "failed"), ("undecided", "cannot be decided here"), ("skipped", "not run")):
        if number := next((count for name, count in counts.items() if name == status), 0):
            parts.append(f"{number:,} {words}")
    return f"{'; '.join(parts)}."


def _panel_text(panel: Panel) -> str:
    if not panel["text"]:
        return f"    {visible(panel['label'])}: nothing"
    lines = panel["text"].removesuffix("\n").split("\n")
    shown = [f"      | {visible(line, keep=chr(9))}" for line in lines[:_MAX_LINES]]
    if len(lines) > _MAX_LINES:
        shown.append("      The rest is left out.")
    return "\n".join([f"    {visible(panel['label'])}:", *shown])


def _block(text: str, depth: int) -> str:
    return indent(visible(text, keep="\n\t"), " " * depth)
