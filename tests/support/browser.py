"""Chromium for the tests of pages. A test module takes the fixtures with

    from tests.support.browser import chromium, visit  # noqa: F401

and then `tab = visit(path_or_url)`, works with the Playwright page `tab.page`, and ends with `tab.check()`.
"""

import shutil
from contextlib import ExitStack
from pathlib import Path
from urllib.parse import urlsplit

import pytest

PHONE = {"width": 360, "height": 740}
DESKTOP = {"width": 1200, "height": 900}


class Tab:
    """An open page, and what went wrong in it. A request to another host is recorded and never sent."""

    def __init__(self, page, url):
        self.page = page
        self.errors = []
        self.outside = []
        self._home = urlsplit(url)[:2]
        page.on("console", lambda message: message.type == "error" and self.errors.append(message.text))
        page.on("pageerror", lambda error: self.errors.append(str(error)))
        page.on("requestfailed", lambda request: self.errors.append(f"{request.url}: {request.failure}"))
        page.context.route(self._is_outside, self._refuse)
        page.goto(url)

    def _is_outside(self, url):
        parts = urlsplit(url)
        return parts.scheme not in ("data", "blob", "about") and parts[:2] != self._home

    def _refuse(self, route):
        self.outside.append(route.request.url)
        route.abort()

    def sideways_scroll(self):
        """By how many pixels the page is wider than a phone."""
        before = self.page.viewport_size
        self.page.set_viewport_size(PHONE)
        extra = self.page.evaluate("document.documentElement.scrollWidth - document.documentElement.clientWidth")
        self.page.set_viewport_size(before)
        return extra

    def violations(self):
        """What axe-core finds serious or critical. It costs about a second."""
        from axe_playwright_python.sync_playwright import Axe

        found = Axe().run(self.page).response["violations"]
        serious = [violation for violation in found if violation["impact"] in ("serious", "critical")]
        return [f"{violation['id']}: {node['html'][:200]}" for violation in serious for node in violation["nodes"]]

    def check(self, *, axe=True):
        found = {
            "sideways scroll": self.sideways_scroll(),
            "broken images": self.page.evaluate("[...document.images].filter(i => !i.naturalWidth).map(i => i.src)"),
            "axe-core": self.violations() if axe else [],
            "console errors": self.errors,
            "outside requests": self.outside,
        }
        faults = {name: value for name, value in found.items() if value}
        assert not faults, f"{self.page.url}: {faults}"


@pytest.fixture(scope="module")
def chromium():
    """One browser for a module. Playwright's event loop must end before another module starts its own."""
    path = next(filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None)
    if path is None:
        pytest.skip("chromium is not on PATH")
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=path)
        yield browser
        browser.close()


@pytest.fixture
def visit(chromium):
    """Opens a file or URL. Options go to Playwright's `new_context`: color_scheme, java_script_enabled, viewport…"""
    with ExitStack() as contexts:

        def open_tab(where, **options):
            context = contexts.enter_context(chromium.new_context(**{"viewport": DESKTOP, **options}))
            return Tab(context.new_page(), where.resolve().as_uri() if isinstance(where, Path) else where)

        yield open_tab
