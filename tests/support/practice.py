"""A site with editors, served on loopback, and a student who uses one."""

import os
import threading
from contextlib import closing, contextmanager
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

from judge.engine.workbench import Machine
from judge.service.judge import Judge, Settings
from judge.service.publish import publish

PYODIDE = Path(os.environ["JUDGE_PYODIDE"]) if "JUDGE_PYODIDE" in os.environ else None  # else it is fetched
_PATIENCE_MS = 300_000  # for a busy machine


def open_judge(root, cache):
    machine = Machine.from_environment({"JUDGE_CACHE_DIR": str(cache)}, isolation=None, warm=True)
    return closing(Judge(Settings(root=root, machine=machine, secret=b"test")))


def publish_with_editors(judge, out):
    path = judge.problem_set.root / "course.yaml"
    path.write_text((path.read_text() if path.exists() else "") + "practice: true\n")
    return publish(judge, out, lambda warning: None, pyodide=PYODIDE)


@contextmanager
def serving(folder, *, knows_types=True):
    """Gives the folder's address, and the list of the paths that have been asked for."""
    asked = []

    class Handler(SimpleHTTPRequestHandler):
        extensions_map = {} if knows_types else dict.fromkeys((".wasm", ".mjs"), "application/octet-stream")

        def log_message(self, *_):
            asked.append(self.path)

    with ThreadingHTTPServer(("127.0.0.1", 0), partial(Handler, directory=folder)) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}/", asked
        finally:
            server.shutdown()


class Editor:
    def __init__(self, page):
        self.page = page
        self.source = page.locator("#practice-source")

    def press(self, name):
        self.page.get_by_role("button", name=name).click()

    def wait(self):
        """For the end of the run. Gives each result's status, verdict and text."""
        self.page.wait_for_selector("button[name=stop]:disabled", timeout=_PATIENCE_MS)
        return self.page.eval_on_selector_all(".result", "all => all.map(e => ({...e.dataset, text: e.textContent}))")

    def run(self, source):
        self.source.fill(source)
        self.source.press("Control+Enter")
        return self.wait()

    def verdicts(self, source):
        return [result["verdict"] or result["text"] for result in self.run(source)]

    def try_input(self, source, text=""):
        self.source.fill(source)
        field = self.page.locator(".own-input")
        if not field.is_visible():
            self.page.get_by_text("of your own").click()
        field.fill(text)
        field.press("Control+Enter")
        (result,) = self.wait()
        return result

    @property
    def progress(self):
        return self.page.get_by_role("status").inner_text()
