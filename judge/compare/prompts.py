"""Tells a program's prompts from its answer, by what it printed before it waited for input.

All that it prints before its first read is a prompt. Before a later read it may also print part of its answer, so
there only the last line can be one: see `_Splitter._asks`. Nothing here looks at the expected answer, and
pages/site/rules.py states the same rules to students.
"""

import re
from collections.abc import Sequence
from typing import NamedTuple

SIGNS = ":?>="
_ALL_SIGNS = (*SIGNS, "：", "？", "＞", "＝", "؟", "\u037e")  # also as Chinese, Japanese, Arabic and Greek write them
_MAX_LINE = 1000  # bytes of a line that are looked at


class SplitOutput(NamedTuple):
    """An output as it was printed: `rest[0]`, `prompts[0]`, `rest[1]`, and so on to `rest[-1]`."""

    rest: list[bytes]
    prompts: list[bytes]

    def answer(self) -> bytes:
        return b"".join(self.rest)

    def answer_without_spacing(self) -> bytes:
        """Without blank lines between prompts, and without the line break that ends a prompt's line."""
        parts = [self.rest[0]]
        for prompt, after in zip(self.prompts, self.rest[1:]):  # noqa: B905 (Python 3.9 has no `strict`)
            if parts[-1].isspace():
                parts.pop()
            parts.append(after if prompt.endswith(b"\n") else after.removeprefix(b"\n"))
        return b"".join(parts)

    def prompts_could_be_labels(self) -> bool:
        """Whether the output may also count as it stands, as with a heading, or "Case 1: " before a case is read.

        Other prompts never may: with the prompt "not ", printing "prime" would be two answers at once.
        """
        return all(prompt.endswith(b"\n") or ends_with_sign(prompt) for prompt in self.prompts)

    def doubtful_prompt(self) -> bytes:
        """The first later prompt that may well be a result: a whole line with no sign, and no part of the first one."""
        for prompt in self.prompts[1:]:
            if prompt.endswith(b"\n") and not ends_with_sign(prompt) and prompt not in self.prompts[0]:
                return prompt
        return b""


def ends_with_sign(text: bytes) -> bool:
    return text[-_MAX_LINE:].decode(errors="ignore").rstrip().endswith(_ALL_SIGNS)


def split_prompts(output: bytes, waits: Sequence[int], final_waits: Sequence[int]) -> SplitOutput:
    """`waits` are the lengths of the output when the program waited for a line, and `final_waits` after the last."""
    splitter = _Splitter(output, waits[0] if waits else 0)
    for wait in waits[1:]:
        splitter.cut(wait, got_input=True)
    for wait in final_waits:
        splitter.cut(wait, got_input=False)
    return splitter.finish()


class _Splitter:
    def __init__(self, output: bytes, first_wait: int) -> None:
        self._output = output
        self._first = output[:first_wait]
        self._split = SplitOutput([b""], [self._first]) if self._first else SplitOutput([], [])
        self._prompt_lines = set(self._first.splitlines(keepends=True))
        self._end_of_prompt = first_wait
        self._last_wait = first_wait

    def cut(self, wait: int, *, got_input: bool) -> None:
        """Takes out the prompt before one wait, with the lines above it that repeat a prompt, as in a menu."""
        start = self._line_start(wait)
        line = self._output[start:wait]
        if line.strip() and (line in self._prompt_lines or self._asks(line, got_input)):
            self._prompt_lines.add(line)
            while start > self._last_wait and self._output[self._line_start(start) : start] in self._prompt_lines:
                start = self._line_start(start)
            self._split.rest.append(self._output[self._end_of_prompt : start])
            self._split.prompts.append(self._output[start:wait])
            self._end_of_prompt = wait
        self._last_wait = wait

    def finish(self) -> SplitOutput:
        self._split.rest.append(self._output[self._end_of_prompt :])
        return self._split

    def _line_start(self, end: int) -> int:
        """Where the line that ends here starts, but no earlier than the last wait."""
        return max(self._last_wait, self._output.rfind(b"\n", self._last_wait, max(end - 1, 0)) + 1)

    def _asks(self, line: bytes, got_input: bool) -> bool:
        if ends_with_sign(line):
            return True
        # A wait after the input has ended often only keeps a window open, just after the answer.
        if not (got_input and self._first):
            return False
        if not any(char.isalpha() for char in line[:_MAX_LINE].decode(errors="ignore")):
            return False
        if not line.endswith(b"\n"):
            return True
        if not self._first.endswith(b"\n") or ends_with_sign(self._first):
            return False
        # A line with a number is a result, unless it is worded as the first prompt was: "Enter number 2".
        return not re.search(rb"[0-9]", line) or line.split(None, 1)[0] in self._first[-_MAX_LINE:].split()
