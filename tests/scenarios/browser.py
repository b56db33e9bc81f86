"""Opens the pages of `hookline html` in Chromium. The `browser` fixture gives a Browser."""

import contextlib
import json
import pathlib
import shutil
import subprocess

import pytest

import harness


class Browser:
    """Any script error, and any request that a page makes, fails the step that met it."""

    def __init__(self, driver):
        self.driver = driver

    def do(self, method, *values):
        """Calls a method of Playwright's Page, such as "click", "fill" or "mouse.wheel"."""
        print(json.dumps([method, *values]), file=self.driver.stdin, flush=True)
        line = self.driver.stdout.readline()
        assert line, "the browser has ended"
        answer = json.loads(line)
        assert not answer["faults"], answer["faults"]
        return answer["result"]

    def open(self, path, fragment=""):
        self.do("goto", "about:blank")
        self.do("goto", f"{pathlib.Path(path).resolve().as_uri()}#{fragment}")
        self.do("waitForSelector", "#view[data-view]")

    def show(self, view):
        """Clicks on a view's tab."""
        self.do("click", f'#tabs [data-focus="tab {view}"]')
        self.do("waitForSelector", f'#view[data-view="{view}"]')

    def filter(self, **fields):
        for name, value in fields.items():
            self.do("fill", f"#filter [name={name}]", str(value))
            self.do("keyboard.press", "Enter")

    def evaluate(self, expression):
        return self.do("evaluate", expression)

    def text(self, selector="#view"):
        return self.do("innerText", selector)

    def screenshot(self, path):
        self.do("screenshot", {"path": str(path)})


def write_page(run, *words):
    """Gives the path of a run's page, which lies beside the run."""
    page = pathlib.Path(run).resolve().with_suffix(".html")
    result = harness.hookline("html", run, "-o", page, *words)
    assert result.returncode == 0, result.stderr
    return page


@contextlib.contextmanager
def launched():
    harness.require("node")
    harness.require("chromium")
    if not (harness.ROOT / "node_modules" / "playwright-core").exists():
        pytest.skip("playwright-core is not installed; run scripts/setup browser")
    with harness.started("node", pathlib.Path(__file__).with_name("browser_driver.js"),
                         shutil.which("chromium"), stdin=subprocess.PIPE, stderr=None) as driver:
        try:
            yield Browser(driver)
        finally:
            driver.stdin.close()
            driver.wait(30)
