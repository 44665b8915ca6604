"""Lays out the tests that students may see, for a problem's page and for its download.

A group may have thousands of tests and a test megabytes, so the page and the download each take a bounded part.
"""

import shlex
from collections.abc import Mapping, Sequence
from urllib.parse import quote

from msgspec import Struct

from judge.model.problem import Kind, Problem
from judge.model.suite import Test
from judge.model.units import MIB
from judge.pages.site import rules
from judge.pages.site.content import ShownPart, ShownTest, listing
from judge.pages.site.links import SiteLinks
from judge.pages.site.sources import site_path

MAX_TESTS = 100  # of one group
MAX_DOWNLOAD_BYTES = 16 * MIB  # of all tests of one problem
_MAX_LINES = 40  # of one text on the page
_MAX_CHARACTERS = 2000


class PublicTests(Struct, frozen=True):
    """The tests of a problem's shown groups."""

    tests: Sequence[Test] = ()
    blobs: Mapping[str, bytes] = {}  # the data of those that `on_page` gives


def on_page(tests: Sequence[Test]) -> list[Test]:
    """The first tests of each group."""
    groups: dict[str, list[Test]] = {}
    for test in tests:
        groups.setdefault(test.group, []).append(test)
    return [test for group in groups.values() for test in group[:MAX_TESTS]]


class _Text(Struct, frozen=True):
    """One of the texts that make up a test."""

    label: str
    suffix: str  # follows the test's name in the download
    data: bytes
    lexer: str = ""


class ShownTestReader:
    def __init__(self, problem: Problem, public: PublicTests, links: SiteLinks, lexer: str) -> None:
        """`lexer` highlights the calls of a library problem."""
        self.zipped: dict[str, bytes] = {}
        self._problem = problem
        self._public = public
        self._links = links
        self._lexer = lexer
        self._room = MAX_DOWNLOAD_BYTES

    def count(self, group: str) -> int:
        return sum(test.group == group for test in self._public.tests)

    def tests(self, group: str) -> tuple[ShownTest, ...]:
        own = [test for test in on_page(self._public.tests) if test.group == group]
        return tuple(self._test(test, number) for number, test in enumerate(own, 1))

    def _test(self, test: Test, number: int) -> ShownTest:
        if test.options.kind is Kind.UNIT:  # its data is the teacher's whole file
            return ShownTest(name=test.title or test.options.case, is_unit=True)
        given, expected = self._given(test), self._expected(test)
        files = {f"{test.name}{text.suffix}": text.data for text in (*given, *expected)}
        size = sum(map(len, files.values()))
        offered = size <= self._room
        if offered:
            self._room -= size
            self.zipped |= {f"tests/{name}": data for name, data in files.items()}
        return ShownTest(
            name=test.title or f"Test {number}",
            given=tuple(self._part(test, text, offered=offered) for text in given),
            expected=tuple(self._part(test, text, offered=offered) for text in expected),
            exit=test.options.exit,
        )

    def _given(self, test: Test) -> list[_Text]:
        options, blobs = test.options, self._public.blobs
        texts = []
        if options.args:
            texts.append(_Text("Arguments", ".args", f"{shlex.join(options.args)}\n".encode()))
        texts += [_Text(f"Given file {name}", f".given/{name}", blobs[blob]) for name, blob in options.given]
        if blobs[test.input] or not texts:
            texts.append(_Text(rules.input_label(self._problem), ".in", blobs[test.input], self._lexer))
        return texts

    def _expected(self, test: Test) -> list[_Text]:
        options, blobs = test.options, self._public.blobs
        texts = []
        if options.compares_output:
            texts.append(_Text(rules.answer_label(self._problem), ".ans", blobs[test.answer]))
        if options.matches is not None:
            texts.append(_Text("Regular expression to be found in the output", ".matches", options.matches.encode()))
        texts += [_Text(f"Written file {name}", f".writes/{name}", blobs[blob]) for name, blob in options.writes]
        return texts

    def _part(self, test: Test, text: _Text, *, offered: bool) -> ShownPart:
        """A text that the page cannot show as it is also becomes a file of the site."""
        name = f"{test.name}{text.suffix}"
        address = site_path("tests", self._problem.name, name)
        href = quote(address) if offered else ""
        file = listing(name, href, text.data, text.lexer, lines=_MAX_LINES, characters=_MAX_CHARACTERS)
        if offered and not file.exact:
            self._links.files[address] = text.data
        return ShownPart(text.label, file)
