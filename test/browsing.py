"""A real browser on the console, and a camera whose picture a test chooses."""

import os
import shutil
import threading
from contextlib import contextmanager

import numpy as np
from playwright.sync_api import expect, sync_playwright

LAPTOP = {"width": 1366, "height": 660}  # what a browser leaves of 1366x768
PATIENCE = 30_000  # milliseconds
expect.set_options(PATIENCE)


@contextmanager
def chromium():
    path = shutil.which("chromium")
    assert path, "the console's tests need a browser: sudo apt install chromium"
    with sync_playwright() as playwright, playwright.chromium.launch(executable_path=path) as browser:
        yield browser


@contextmanager
def opened(browser, address, viewport=LAPTOP):
    """An error in the page's scripts fails the test, and so does a load from elsewhere, which its policy blocks."""
    with browser.new_context(viewport=viewport) as context:
        faults = []
        context.set_default_timeout(PATIENCE)
        context.on("weberror", lambda failure: faults.append(failure.error))
        context.on("console", lambda message: "Content Security Policy" in message.text and faults.append(message.text))
        page = context.new_page()
        page.goto(address)
        yield page
        assert not faults


def screenshot(page, name):
    """Into the folder that NICO_GAZE_SCREENSHOTS names, for somebody to look at."""
    if folder := os.environ.get("NICO_GAZE_SCREENSHOTS"):
        page.wait_for_timeout(400)
        page.screenshot(path=f"{folder}/{name}.png", full_page=True)


def open_part(page, name):
    page.locator("nav").get_by_role("link", name=name).click()


def press(page, name):
    page.get_by_role("button", name=name).first.click()


def click_in(page, drawing, x, y):
    """At a point in the drawing's own units."""
    marks = page.locator(f"#{drawing}-marks")
    expect(marks).to_be_visible()
    on_screen = "(svg, [x, y]) => new DOMPoint(x, y).matrixTransform(svg.getScreenCTM()).toJSON()"
    point = marks.evaluate(on_screen, [float(x), float(y)])
    page.mouse.click(point["x"], point["y"])


class FakeCamera:
    """Gives `deliver` its `image` on a thread, with a flicker that stands for a sensor's noise. None is no picture."""

    RATE = 10

    def __init__(self, deliver):
        self.image, self._deliver, self._stop = None, deliver, threading.Event()
        self._thread = threading.Thread(target=self._run)

    def __enter__(self):
        self._thread.start()
        return self

    def __exit__(self, *_):
        self._stop.set()
        self._thread.join()

    def _run(self):
        while not self._stop.wait(1 / self.RATE):
            if (image := self.image) is not None:
                image[0, 0] += np.uint8(1)
                self._deliver(image)
