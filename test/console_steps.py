"""An experimenter's steps through the console. The tests take them with ROS and without."""

import csv
import io
import re

import cv2
import numpy as np
import pytest
from browsing import click_in, expect, open_part, press, screenshot
from support import DEMO, LENS, STEADY, TRUTH, looking_at, stranger

from nico_gaze.recording.sitting import find_sittings, read_sitting
from nico_gaze.scene.workspace import read_workspace

WORKSPACE = read_workspace(DEMO / "workspace.yaml")
PLACES = {thing.id: np.array(thing.position) for thing in WORKSPACE.objects}
CODE = "../<b>Zoë"
NOTE = '=1+1 <img src=x onerror="throw 1"> sneezed'
PROMPT_IS = "(text) => document.getElementById('prompt-count').textContent === text"
NOBODY = np.full((1080, 1920, 3), 120, np.uint8)


def click_in_picture(page, point):
    pixel = LENS.project(WORKSPACE.fixed_poses["left"].inverse().apply(np.array(point)))
    expect(page.locator("#picture-image")).to_be_visible()
    click_in(page, "picture", *pixel / 2)


def need(page, name):
    return page.locator("#needs li", has=page.get_by_text(name, exact=True))


def wait_without_a_picture(page):
    expect(page.locator("#next")).to_contain_text("No pictures are coming")
    expect(page.locator("#picture-image")).to_be_hidden()
    screenshot(page, "empty-live")
    page.locator("#next").click()
    expect(need(page, "Cameras")).to_have_attribute("data-level", "red")
    screenshot(page, "empty-ready")
    open_part(page, "Results")
    expect(page.get_by_text("Nothing is recorded yet")).to_be_visible()
    screenshot(page, "empty-results")


def set_up_the_lab(page, camera, lab):
    camera.image = looking_at("robot")
    expect(page.locator("#next")).to_contain_text("Set up the lab")
    page.locator("#next").click()
    screenshot(page, "setup-first")
    with page.expect_download() as download:
        page.get_by_role("link", name="Download the sheet").click()
    assert download.value.path().read_bytes().startswith(b"%PDF")

    press(page, "Look for the sheet")
    expect(page.get_by_role("button", name="Save the lab")).to_be_disabled()
    screenshot(page, "setup-no-sheet")
    camera.image = cv2.imread(str(DEMO / "sheet_left.jpg"))
    expect(page.get_by_role("button", name="Save the lab")).to_be_enabled()
    assert page.locator("#picture .corner").count() > 20
    screenshot(page, "setup-sheet-found")
    press(page, "Save the lab")
    expect(page.locator("#lab-saved")).to_contain_text(str(lab))
    screenshot(page, "setup-saved")
    height = read_workspace(lab / "workspace.yaml").fixed_poses["left"].position[2]
    assert height == pytest.approx(WORKSPACE.fixed_poses["left"].position[2], abs=0.02)
    camera.image = looking_at("robot")
    expect(page.locator("#next")).to_contain_text("Add the objects")


def add_by_click(page, name, point):
    page.get_by_label("Name", exact=True).fill(name)
    press(page, "Click it")
    screenshot(page, "setup-placing")
    click_in_picture(page, point)
    expect(page.locator("#objects")).to_contain_text(name)


def edit_the_objects(page, lab):
    """It leaves the red and the purple ball, each where it is."""

    def saved():
        return {thing.id: np.array(thing.position) for thing in read_workspace(lab / "workspace.yaml").objects}

    open_part(page, "Set-up")
    add_by_click(page, "red_ball", PLACES["red_ball"])
    add_by_click(page, "<i>cup", PLACES["white_ball"])
    add_by_click(page, "spare", PLACES["blue_ball"])
    press(page, "Rename <i>cup")
    page.keyboard.type("red_ball\n")
    expect(page.locator("#message")).to_contain_text("red_ball")
    screenshot(page, "setup-refused")
    press(page, "Rename <i>cup")
    page.keyboard.type("purple_ball\n")
    press(page, "Move purple_ball")
    click_in_picture(page, PLACES["purple_ball"])

    press(page, "Move spare")
    page.keyboard.type("40")
    page.keyboard.press("Tab")
    page.keyboard.type("-10\n")
    expect(page.locator("#placing")).to_be_hidden()
    assert saved()["spare"][:2] == pytest.approx([0.4, -0.1])
    press(page, "Remove spare")
    screenshot(page, "setup-question")
    page.keyboard.press("Enter")
    expect(page.locator("#objects li")).to_have_count(2)
    apart = saved()["purple_ball"] - saved()["red_ball"]
    assert apart == pytest.approx(PLACES["purple_ball"] - PLACES["red_ball"], abs=0.03)

    press(page, "Choose its place")
    click_in(page, "table", -5, -85)
    expect(page.locator("#placing")).to_be_hidden()
    assert read_workspace(lab / "workspace.yaml").seat.center == pytest.approx((0.85, 0.05), abs=0.01)
    screenshot(page, "setup-done")


def watch(page, camera):
    open_part(page, "Live")
    for target in ("red_ball", "purple_ball"):
        camera.image = looking_at(target)
        expect(page.locator("#people")).to_contain_text(f"looks at {target}")
        for drawing in ("picture", "table"):
            expect(page.locator(f"#{drawing} text.attended")).to_have_text(target)
    expect(page.locator("#looks")).to_contain_text(re.compile("purple_ball.*red_ball"))
    expect(page.locator("#picture-image")).to_have_js_property("naturalWidth", 960)
    screenshot(page, "live")
    open_part(page, "Ready?")
    for name in ("Face size", "Light", "Geometry", "Objects", "Clock"):
        expect(need(page, name)).to_have_attribute("data-level", "green")
    screenshot(page, "ready")


def give_the_code(page, camera):
    camera.image = looking_at("robot")
    open_part(page, "Live")
    expect(page.locator("#people")).to_contain_text("looks at the robot")
    click_in_picture(page, TRUTH[STEADY["robot"]]["origin"])
    expect(page.get_by_label("Code", exact=True)).to_be_focused()
    page.keyboard.type(f"{CODE}\n")
    expect(page.locator("#people strong")).to_have_text(CODE)
    expect(page.locator("#next")).to_contain_text("Check the accuracy")


def check_the_accuracy(page, camera, count):
    open_part(page, "Participant")
    page.get_by_label("seconds a look").fill("1")
    press(page, "Start the check")
    for number in range(1, count + 1):
        page.wait_for_function(PROMPT_IS, arg=f"Look {number} of {count}")  # `expect` looks too rarely
        target = page.locator("#prompt-target").inner_text()
        camera.image = looking_at(target.removeprefix("the ").replace(" ", "_"))
        assert page.locator("#prompt-target").bounding_box()["height"] > 100
    screenshot(page, "check-prompt")
    expect(page.locator("#check-result")).to_be_visible()
    assert 0 < float(page.locator("#check-degrees").inner_text().removesuffix("°")) < 12
    assert 0 < float(page.locator("#check-centimetres").inner_text().removesuffix(" cm")) < 25
    screenshot(page, "check-result")


def confirm_a_stranger(page, camera):
    open_part(page, "Participant")
    camera.image = NOBODY
    expect(page.locator("#people")).to_contain_text(f"{CODE} is not in view")
    screenshot(page, "participant-away")
    page.wait_for_timeout(2000)
    camera.image = stranger()
    expect(page.locator("#people")).to_contain_text("unconfirmed")
    screenshot(page, "participant-unconfirmed")
    press(page, re.compile("Yes, confirm|it is .* again"))
    expect(page.locator("#people strong")).to_have_text(CODE)


def record(page, camera, recordings):
    badge, trial = page.locator("#recording-badge"), page.locator("#trial")
    open_part(page, "Record")
    expect(badge).to_contain_text("Not recording")
    page.get_by_label("with video").check()
    page.get_by_role("button", name="Start recording").dblclick(delay=100)
    expect(badge).to_contain_text("Recording with video")
    page.get_by_label("Conditions", exact=True).fill("voice, head")
    page.keyboard.press("Enter")
    expect(page.locator("#conditions button")).to_have_count(2)
    page.get_by_label("Next target").select_option("red_ball")
    trial.click()
    camera.image = looking_at("red_ball")
    expect(page.locator("#people")).to_contain_text("looks at red_ball")

    page.reload()
    expect(badge).to_contain_text("trial 1")
    page.keyboard.press("n")
    expect(page.locator("#add-note input")).to_be_focused()
    page.keyboard.type(f"{NOTE}\n")
    expect(page.locator("#notes")).to_contain_text(NOTE)
    screenshot(page, "record")
    page.keyboard.type("t2tx")
    expect(trial).to_contain_text("Start trial 3")
    press(page, "Stop recording")
    expect(page.locator("#next")).to_contain_text("is recorded")
    expect(page.get_by_role("button", name="Start recording")).to_be_enabled()
    expect(page.locator("#stop-recording")).not_to_have_attribute("aria-busy", "true")

    (sitting,) = map(read_sitting, find_sittings(recordings))
    marked = [(one.name, one.participant, one.target, one.labels, one.is_finished) for one in sitting.trials]
    assert marked == [
        ("1", CODE, "red_ball", {"condition": "voice"}, True),
        ("2", CODE, "red_ball", {"condition": "head"}, False),
    ]
    assert [note.text for note in sitting.notes] == [NOTE]
    assert (sitting.folder.parent, sitting.has_ended, list(sitting.videos)) == (recordings, True, ["left"])
    return sitting


def open_the_report(page):
    open_part(page, "Results")
    expect(page.locator("#sittings tbody td").nth(1)).to_have_text(CODE)
    press(page, "Make the report")
    expect(page.locator("#report-state")).to_contain_text("up to date", timeout=120_000)
    screenshot(page, "results")
    with page.expect_popup() as popup:
        page.get_by_role("link", name="Open the report").click()
    report = popup.value
    expect(report.locator("body")).to_contain_text("sneezed")
    screenshot(report, "report")
    with page.expect_download() as download:
        page.get_by_role("link", name="measures.csv").click()
    rows = csv.DictReader(io.StringIO(download.value.path().read_text("utf-8-sig")))
    assert [(row["trial"], row["condition"]) for row in rows] == [("1", "voice"), ("2", "head")]
