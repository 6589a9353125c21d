"""The page in a real browser, without ROS."""

import re
import shutil
import signal
import subprocess
import sys
import time
from contextlib import closing, contextmanager
from dataclasses import replace
from types import SimpleNamespace

import console_steps as steps
import numpy as np
import pytest
from browsing import FakeCamera, chromium, expect, open_part, opened, press, screenshot
from drawn_hands import hand_toward
from support import DEMO, crowd, looking_at, stranger

from nico_gaze import GazePipeline
from nico_gaze.console.console import Console
from nico_gaze.recording.sitting import find_sittings, read_sitting
from nico_gaze.scene.hands import Gesture
from nico_gaze.scene.workspace import read_workspace
from nico_gaze.yaml_files import write_yaml

pytestmark = pytest.mark.xdist_group("console")
PARTS = ("Live", "Ready?", "Set-up", "Participant", "Record", "Results")


@pytest.fixture(scope="module")
def browser():
    with chromium() as browser:
        yield browser


@contextmanager
def serving(browser, folder, **files):
    with (
        closing(GazePipeline.from_files(live=True, **files)) as pipeline,
        Console.of(pipeline, 0, folder / "study", folder / "lab") as console,
        FakeCamera(lambda image: pipeline.process(image, time.time())) as camera,
        opened(browser, console.address) as page,
    ):
        yield SimpleNamespace(pipeline=pipeline, console=console, camera=camera, page=page)


@pytest.fixture
def desk(browser, tmp_path):
    """With the demo's lab, and two of its balls."""
    two = [thing for thing in steps.WORKSPACE.objects if thing.id in ("red_ball", "purple_ball")]
    write_yaml(tmp_path / "lab/workspace.yaml", steps.WORKSPACE.model_copy(update={"objects": tuple(two)}))
    shutil.copy(DEMO / "left.yaml", tmp_path / "lab")
    with serving(browser, tmp_path, lab=tmp_path / "lab") as desk:
        desk.camera.image = looking_at("robot")
        expect(desk.page.locator("#people")).to_contain_text("looks at the robot")
        yield desk


def test_a_lab_is_set_up_from_nothing_and_then_names_looks(browser, tmp_path):
    with serving(browser, tmp_path) as desk:
        steps.wait_without_a_picture(desk.page)
        steps.set_up_the_lab(desk.page, desk.camera, tmp_path / "lab")
        steps.edit_the_objects(desk.page, tmp_path / "lab")
        steps.watch(desk.page, desk.camera)


def test_a_participant_is_checked_recorded_and_reported(desk, tmp_path):
    steps.give_the_code(desk.page, desk.camera)
    steps.check_the_accuracy(desk.page, desk.camera, 3)
    sitting = steps.record(desk.page, desk.camera, tmp_path / "study")
    assert [(check.name, check.participant) for check in sitting.checks] == [("before", steps.CODE)]
    steps.confirm_a_stranger(desk.page, desk.camera)
    desk.camera.image = None
    steps.open_the_report(desk.page)


def test_slips_that_would_mix_up_people_or_targets_are_caught(desk, tmp_path):
    page, pipeline = desk.page, desk.pipeline
    pipeline.people.lock("P1")
    open_part(page, "Set-up")
    with pipeline.recording(tmp_path / "study"), pipeline.trial(1):
        press(page, "Rename red_ball")
        page.keyboard.type("apple\n")
        expect(page.locator("#message")).to_contain_text("Trial 1 is going on")
    pipeline.people.lock("")

    open_part(page, "Participant")
    page.get_by_label("Code", exact=True).fill("P1")
    page.keyboard.press("Enter")
    expect(page.locator("#question")).to_contain_text("P1 has been recorded before")
    screenshot(page, "participant-code-again")
    assert pipeline.recorder.participant == ""
    press(page, "Yes")
    expect(page.locator("#participant-title")).to_have_text("Participant: P1")

    page.get_by_label("Code", exact=True).fill("P2")
    desk.camera.image = np.roll(stranger(), (400, -600), (0, 1))
    expect(page.locator("#faces")).to_have_text("Person 2")
    expect(page.get_by_role("button", name="Give the code")).to_be_disabled()


def test_a_typed_name_is_looked_for_by_sight(desk, tmp_path):
    open_part(desk.page, "Set-up")
    desk.page.get_by_label("Name", exact=True).fill("green ball")
    desk.page.keyboard.press("Enter")
    expect(desk.page.locator("#objects")).to_contain_text("green ball by name", timeout=120_000)
    (thing,) = read_workspace(tmp_path / "lab/workspace.yaml").named_objects
    assert desk.pipeline.workspace.named_objects == (thing,)
    assert thing.looks_like == "green ball"


def test_among_two_faces_the_code_goes_to_the_one_that_is_clicked(desk):
    page = desk.page
    desk.camera.image = crowd((500, 100, 1.0), (1200, 100, 0.8))
    open_part(page, "Participant")
    expect(page.locator("#faces button")).to_have_count(2)
    expect(page.get_by_role("button", name="Give the code")).to_be_disabled()
    page.mouse.click(*_centre_of_rightmost_face(page))
    expect(page.get_by_label("Code", exact=True)).to_be_focused()
    page.keyboard.type("P2\n")
    expect(page.locator("#participant-title")).to_have_text("Participant: P2")
    screenshot(page, "participant-two")
    assert desk.pipeline.people.person().last.origin[1] < -0.1


def test_hands_show_in_both_drawings_and_in_words(desk):
    page, (red, purple) = desk.page, desk.pipeline.scene.objects.each
    hands = [hand_toward(purple, person=1), hand_toward(red, Gesture.RESTING, target=None)]
    hands[1] = replace(hands[1], id=4)
    desk.pipeline.watchers[-1] = lambda result, capture: desk.console.see(replace(result, hands=hands), capture)
    expect(page.locator("#gestures-list li")).to_have_text("Person 1points at purple_ball90% sure")
    for drawing in ("#picture", "#table"):
        expect(page.locator(f"{drawing} circle.hand")).to_have_count(1)
        expect(page.locator(f"{drawing} polyline.pointing[points*=' ']")).to_have_count(1)
    expect(page.locator("#picture text.hand")).to_have_text("points at purple_ball")
    screenshot(page, "live-hands")
    desk.camera.image = steps.NOBODY
    expect(page.locator("#people")).to_contain_text(re.compile(r"A handpoints at purple_ball.*No face is", re.DOTALL))


def _centre_of_rightmost_face(page):
    boxes = page.evaluate("[...document.querySelectorAll('#picture .face')].map((c) => c.getBoundingClientRect())")
    box = max(boxes, key=lambda box: box["x"])
    return box["x"] + box["width"] / 2, box["y"] + box["height"] / 2


def test_no_old_picture_passes_for_live_and_the_page_recovers(desk):
    page, picture = desk.page, desk.page.locator("#picture-image")
    desk.pipeline.start_recording(desk.pipeline.lab.parent / "study")
    page.context.set_offline(True)
    expect(page.get_by_text("No connection to the pipeline")).to_be_visible()
    expect(page.locator("#recording-badge")).to_have_text("Recording state unknown")
    expect(picture).to_be_hidden()
    screenshot(page, "disconnected")
    page.context.set_offline(False)
    expect(picture).to_be_visible()
    expect(page.locator("#recording-state")).to_have_text("Recording")

    desk.camera.image = looking_at("robot") // 12
    open_part(page, "Ready?")
    expect(steps.need(page, "Light")).to_contain_text(re.compile("Add light|Switch on the light"))
    screenshot(page, "ready-dark")
    desk.camera.image = None
    expect(picture).to_be_hidden()
    expect(page.locator("#people li")).to_have_count(0)
    page.goto(desk.console.address.partition("?")[0])
    expect(page.get_by_text("no valid token")).to_be_visible()
    screenshot(page, "no-token")
    assert desk.pipeline.recorder.folder


def test_every_part_fits_a_laptop_and_a_tablet_and_opens_by_keyboard(desk):
    page = desk.page
    for name in PARTS:
        page.keyboard.press("Tab")
        page.keyboard.press("Enter")
        expect(page.locator("nav [aria-current=page]")).to_contain_text(name)
        assert page.evaluate("document.documentElement.scrollHeight <= innerHeight"), name
    page.set_viewport_size({"width": 768, "height": 1024})
    for name in PARTS:
        open_part(page, name)
        expect(page.locator("nav [aria-current=page]")).to_contain_text(name)
        assert page.evaluate("document.documentElement.scrollWidth <= innerWidth"), name
        screenshot(page, f"tablet-{name.strip('?').replace('-', '').lower()}")


def test_the_command_plays_a_recording_and_a_closed_browser_stops_nothing(browser, tmp_path):
    command = [sys.executable, "-c", "from nico_gaze.cli.main import main; main()", "console", DEMO / "sheet_left.jpg"]
    command += ["--lab", tmp_path / "new", "--recordings", tmp_path / "study", "--port", "0"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        try:
            address = process.stdout.readline().split()[-1]
            with opened(browser, address) as page:
                expect(page.locator("#picture")).to_contain_text("Playing sheet_left.jpg")
                open_part(page, "Record")
                press(page, "Start recording")
                expect(page.locator("#recording-state")).to_have_text("Recording")
            with opened(browser, address) as page:
                expect(page.locator("#recording-state")).to_have_text("Recording")
                process.send_signal(signal.SIGSTOP)  # it hangs, and closes no connection
                expect(page.get_by_text("No connection to the pipeline")).to_be_visible()
                process.send_signal(signal.SIGCONT)
                expect(page.locator("#picture-image")).to_be_visible()
            process.terminate()
            assert process.wait(30) == 0
        finally:
            process.kill()
    (sitting,) = map(read_sitting, find_sittings(tmp_path / "study"))
    assert sitting.has_ended
