"""Tells the inputs that a student may see from those that are derived from a hidden test.

Only the secret seed sets a hidden test apart from what its generator prints for a search. So an input is fresh only
if another seed changes what its command prints. Its text is compared with the hidden tests as well.
"""

from functools import cache, cached_property
from itertools import pairwise

from judge.files.cache import Cache, content_hash
from judge.model.errors import Diagnostic, Warn
from judge.model.suite import Suite
from judge.search.generators import Invocation
from judge.search.pool import Pool

SEED_FIX = "give the command a {seed}, and let the generator draw all of its data from that seed"
_HEAD_BYTES = 4000  # a fixed stream or a stored file shows at the start of an input
_PASSAGE = 8  # so many different words in a row do not recur by chance
_NUMBERS = 5  # nor do so many numbers in a row, at the same place in three inputs
_SEEDS = 6  # the most that are tried before a seed is taken to change nothing

_Passage = tuple[bytes, ...]


class Freshness:
    """`warn` is told of each command that is given a seed and still repeats its hidden test."""

    def __init__(self, pool: Pool, suite: Suite, blobs: Cache, warn: Warn) -> None:
        self._pool = pool
        self._hidden = suite.hidden_tests
        self._blobs = blobs
        self._warn = warn
        self._is_seeded = cache(self._check_command)

    def is_unlike_hidden(self, data: bytes) -> bool:
        """Whether the text neither equals a hidden test, white space aside, nor repeats a passage of one."""
        hashes, passages = self._hidden_texts
        return _hash_without_spaces(data) not in hashes and passages.isdisjoint(_passages(data))

    def is_fresh(self, invocation: Invocation) -> bool:
        """Whether the seed decides what it prints. A lowered argument may select a mode that ignores the seed."""
        if not self._is_seeded(invocation.source):
            return False
        return self._pool.has_own_arguments(invocation) or self._pool.varies_with_seed(invocation, _SEEDS)

    def _check_command(self, source: str) -> bool:
        """Whether the command as written prints different inputs, with no passage of a hidden test in them."""
        _, passages = self._hidden_texts
        seen: dict[str, bytes] = {}
        for repeat in range(_SEEDS):
            candidate = self._pool.as_written(source, repeat)
            if candidate is None:
                continue
            if not passages.isdisjoint(_passages(candidate.data)):
                break
            seen[_hash_without_spaces(candidate.data)] = candidate.data
            if len(seen) > 1:
                if self._keeps_hidden_numbers(source, *seen.values()):
                    break
                return True
        if seen or candidate:  # a generator that only fails has been warned of
            message = f"students see no input from {source}, since it repeats hidden data under other seeds"
            self._warn(Diagnostic(message, fix=SEED_FIX))
        return False

    def _keeps_hidden_numbers(self, source: str, first: bytes, second: bytes) -> bool:
        """Whether two seeds leave numbers of a hidden test in place. This works for short tests too."""
        arguments = set(source.encode().split())
        kept = _placed_numbers(first) & _placed_numbers(second)
        secret = {(start, numbers) for start, numbers in kept if len(arguments.intersection(numbers)) < 2}
        if not secret:
            return False
        return any(secret & _placed_numbers(self._blobs.blob(test.input)) for test in self._hidden)

    @cached_property
    def _hidden_texts(self) -> tuple[set[str], set[_Passage]]:
        """Every call from a `random` line repeats that line's own words, so those do not count as a passage."""
        templates = self._pool.templates
        hashes = set()
        passages = set()
        for test in self._hidden:
            data = self._blobs.blob(test.input)
            hashes.add(_hash_without_spaces(data))
            if test.origin not in templates:
                passages |= _passages(data)
        for template in templates.values():
            passages -= _passages(template.encode())
        return hashes, passages


def _hash_without_spaces(data: bytes) -> str:
    return content_hash(data.translate(None, b" \t\n\r\v\f"))


def _passages(data: bytes) -> set[_Passage]:
    """The runs of different words near the start, but for those that count, such as 1 2 3, which give nothing away."""
    words = data[:_HEAD_BYTES].split()
    found = set()
    for start in range(len(words) - _PASSAGE + 1):
        passage = tuple(words[start : start + _PASSAGE])
        if len(set(passage)) == _PASSAGE and not _is_counting(passage):
            found.add(passage)
    return found


def _placed_numbers(data: bytes) -> set[tuple[int, _Passage]]:
    """The runs of numbers near the start that do not count, each with its place among the words."""
    words = data[:_HEAD_BYTES].split()
    found = set()
    for start in range(len(words) - _NUMBERS + 1):
        passage = tuple(words[start : start + _NUMBERS])
        are_numbers = all(word.lstrip(b"-").replace(b".", b"").isdigit() for word in passage)
        if are_numbers and not _is_counting(passage):
            found.add((start, passage))
    return found


def _is_counting(passage: _Passage) -> bool:
    """Whether most of its steps are equal. A size may stand before the numbers that count."""
    try:
        steps = [int(second) - int(first) for first, second in pairwise(passage)]
    except ValueError:
        return False
    return len(set(steps)) <= len(steps) // 2 + 1
