"""Tells a program's prompts, such as "Enter two numbers: ", from its answer."""

import re

from judge.model.program import Program

_LITERAL = re.compile(rb"""(input\s*\(\s*f?)?(["'])((?:\\.|(?!\2)[^\\\n]){1,200})\2""")
_ASKS = re.compile(rb"(?i)\b(enter|input|type|give|please|insert|provide)\b|\?\s*$")
_MAX_PROMPTS = 20


def find_prompts(program: Program) -> list[bytes]:
    """Patterns for the string literals that are passed to input(), or are worded as a request."""
    prompts = set()
    for file in program.files:
        for passed_to_input, _, literal in _LITERAL.findall(file.data):
            text = re.sub(rb"\\(.)", lambda m: {b"n": b"\n", b"t": b"\t"}.get(m[1], m[1]), literal)
            if text.strip() and (passed_to_input or _ASKS.search(text)):
                prompts.add(text)
    return [_pattern(text) for text in sorted(prompts, key=lambda text: (-len(text), text))[:_MAX_PROMPTS]]


def _pattern(prompt: bytes) -> bytes:
    """A field such as {i} or %d stands for a number."""
    return rb"[0-9]{1,9}".join(map(re.escape, re.split(rb"\{[^{}]*\}|%[dis]", prompt, maxsplit=3)))


def without_prompts(output: bytes, expected: bytes, prompts: list[bytes]) -> list[bytes]:
    """The output without the prompts that the answer lacks: with the line break after each kept, and dropped."""
    foreign = [prompt for prompt in prompts if re.search(prompt, output) and not re.search(prompt, expected)]
    if not foreign:
        return []
    pattern = b"(?:" + b"|".join(foreign) + b")"
    return list(dict.fromkeys(re.sub(pattern + end, b"", output) for end in (b"", rb"\n?")))
