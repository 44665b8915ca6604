"""What `judge stress` found, as text and as JSON. Outside scripts read the keys: never rename or drop one."""

from judge.cli.output.terminal import badge, block
from judge.model.text import counted, excerpt
from judge.model.units import show_size
from judge.search.finder import Failure, SearchResult

_SHOWN = 2000  # bytes
_SHOWN_LINES = 40


def whole(data: bytes) -> str:
    """All of it, with an escape for each byte that is not UTF-8."""
    return data.decode(errors="backslashreplace")


def stress_json(search: SearchResult) -> dict[str, object]:
    found: dict[str, object] = {"found": search.failure is not None, "tried": search.tried}
    if failure := search.failure:
        found |= {
            "input": whole(failure.data),
            "expected": whole(failure.answer),
            "output": whole(failure.attempt.output),
            "verdict": failure.verdict,
            "message": failure.attempt.ruling.message,
        }
    return found


def stress_text(search: SearchResult) -> str:
    if search.failure is None:
        inputs = f"{counted(search.tried, 'fresh input')} of up to {show_size(search.largest)}"
        return f"No difference found: tried {inputs}. Another --seed or more --runs tries others."
    origin = f"Found at input {search.tried}, from {' '.join(search.failure.source.split())}"
    if search.unshrunk > len(search.failure.data):
        origin += f", and shrunk from {show_size(search.unshrunk)} to {show_size(len(search.failure.data))}"
    return "\n".join([block(origin, 0), *_failure_lines(search.failure)])


def _failure_lines(failure: Failure) -> list[str]:
    ruling = failure.attempt.ruling
    parts = {"input": failure.data, "expected": failure.answer, "output": failure.attempt.output}
    lines = [line for title, data in parts.items() for line in (f"{title}:", quoted(data))]
    lines.append(f"{badge(failure.verdict)} ({failure.verdict.meaning}): {block(ruling.message).lstrip()}")
    return [*lines, block(f"for staff: {ruling.staff_message}")] if ruling.staff_message else lines


def quoted(data: bytes, depth: int = 4) -> str:
    first_lines = sum(map(len, data[:_SHOWN].splitlines(keepends=True)[:_SHOWN_LINES]))
    return block(excerpt(data, first_lines).removesuffix("\n") if data else "(nothing)", depth)
