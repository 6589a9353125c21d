"""What the console costs the frames, and how far its picture is behind, with Chromium on the same computer."""

import os
import secrets
import shutil
import subprocess
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from tempfile import TemporaryDirectory

import numpy as np
import rclpy
from playwright.sync_api import Error, Page, sync_playwright
from ros_speed import DEMO, STAGES, cpu_seconds, measure

PORT, TOKEN = 18470, secrets.token_hex(24)
ADDRESS = f"http://127.0.0.1:{PORT}/?token={TOKEN}"
WATCHED = 5  # seconds
# Every 20 ms, the age of the picture that is on the screen: so it includes the wait for the next one.
AGES = f"""async () => {{
  const [image, ages] = [document.getElementById("picture-image"), []];
  const timer = setInterval(() => ages.push(Date.now() - 1000 * image.dataset.stamp), 20);
  await new Promise((resolve) => setTimeout(resolve, {1000 * WATCHED}));
  clearInterval(timer);
  return ages;
}}"""


@contextmanager
def new_page() -> Iterator[Page]:
    with (
        sync_playwright() as playwright,
        playwright.chromium.launch(executable_path=shutil.which("chromium")) as browser,
    ):
        yield browser.new_page(viewport={"width": 1366, "height": 768})


def open_console(page: Page) -> None:
    while not page.url.startswith("http"):
        with suppress(Error):  # it is not serving yet
            page.goto(ADDRESS)
        time.sleep(0.3)
    page.wait_for_selector("#picture-image[data-stamp]")


def with_a_page(name: str, executables: list[str], camera: str, delay: int = 0, **more: object) -> None:
    """`delay` is in milliseconds, on a link of 2 Mbit/s."""
    slow = {"offline": False, "latency": delay, "downloadThroughput": 250_000, "uploadThroughput": 250_000}

    def watch() -> None:
        with new_page() as page:
            if delay:
                page.context.new_cdp_session(page).send("Network.emulateNetworkConditions", slow)
            is_ready.set()
            open_console(page)
            page.wait_for_timeout(4000)
            ages.extend(page.evaluate(AGES))
            is_over.wait()

    ages: list[float] = []
    is_ready, is_over = threading.Event(), threading.Event()
    (watcher := threading.Thread(target=watch)).start()
    is_ready.wait()
    measure(name, executables, camera, console=True, console_port=PORT, **more)
    is_over.set()
    watcher.join()
    median, high = np.percentile(ages, [50, 99])
    print(f"{'':28} the picture is {median:.0f} ms behind; 99th percentile {high:.0f} ms")


def command(name: str, *options: object) -> None:
    arguments = [sys.executable, "-c", "from nico_gaze.cli.main import main; main()", "console", DEMO / "left.mp4"]
    arguments += ["--lab", DEMO, "--port", PORT, *options]
    with new_page() as page, subprocess.Popen(list(map(str, arguments)), stdout=subprocess.DEVNULL) as process:
        started = time.monotonic()
        open_console(page)
        opened = time.monotonic() - started
        page.wait_for_timeout(2000)
        used = cpu_seconds([process])
        page.wait_for_timeout(1000 * WATCHED)
        used = cpu_seconds([process]) - used
        cameras = page.locator("#needs li").first.text_content()
        process.terminate()
    print(f"{name:28} first picture after {opened:.1f} s, {used / WATCHED:.0%} of a core; {cameras}")


if __name__ == "__main__":
    os.environ["NICO_GAZE_TOKEN"] = TOKEN
    rclpy.init()
    measure("no console", ["gaze_pipeline"], "left")
    measure("no page", ["gaze_pipeline"], "left", console=True, console_port=PORT)
    with_a_page("a page", ["gaze_pipeline"], "left")
    with_a_page("a page, stereo", ["gaze_pipeline"], "stereo")
    with_a_page("a page, separate processes", STAGES, "left")
    with_a_page("a page on a slow link", ["gaze_pipeline"], "left", delay=300)
    with TemporaryDirectory() as folder:
        with_a_page("a page, recording video", ["gaze_pipeline"], "left", record=folder, record_video=True)
    rclpy.shutdown()
    command("nico-gaze console")
    command("nico-gaze console, stereo", "--right", DEMO / "right.mp4")
