"""The console in a real browser, on real nodes."""

import re
import time

import console_steps as steps
import pytest
from browsing import FakeCamera, chromium, expect, open_part, opened
from ros_graph import header, needs_launch, raw_image
from std_srvs.srv import Trigger
from support import DEMO, looking_at


@pytest.fixture
def camera(graph):
    def publish(image):
        message = raw_image(image)
        message.header = header(time.time())
        graph.publish("left", message)

    with FakeCamera(publish) as camera:
        yield camera


def address_of(graph):
    return graph.until(lambda: re.search(r"http://\S+", graph.log.read_text()))[0]


def test_a_whole_study_is_run_from_the_page(graph, camera, tmp_path):
    graph.start("gaze_pipeline", console=True, console_port=0, recordings=tmp_path / "study", new_lab=tmp_path / "lab")
    with chromium() as browser, opened(browser, address_of(graph)) as page:
        steps.wait_without_a_picture(page)
        expect(page.locator("#next")).to_contain_text(f"nothing publishes {graph.namespace}/left")
        steps.set_up_the_lab(page, camera, tmp_path / "lab")
        assert graph.parameters("gaze_pipeline", "lab") == [str(tmp_path / "lab")]
        steps.edit_the_objects(page, tmp_path / "lab")
        steps.watch(page, camera)
        graph.attends("purple_ball")
        steps.give_the_code(page, camera)
        steps.check_the_accuracy(page, camera, 3)
        steps.record(page, camera, tmp_path / "study")
        assert not graph.call("gaze/get_recording", Trigger, Trigger.Request()).success
        camera.image = None
        steps.open_the_report(page)


def test_with_separate_processes_it_shows_the_picture_and_reaches_the_people(graph, camera):
    for stage in ("face", "head_pose", "estimator", "attention"):
        graph.start(f"gaze_{stage}", lab=DEMO, console=True, console_port=0)
    camera.image = looking_at("robot")
    with chromium() as browser, opened(browser, address_of(graph)) as page:
        steps.give_the_code(page, camera)
        steps.confirm_a_stranger(page, camera)


@needs_launch
def test_the_launch_takes_a_lab_that_is_yet_to_be_made(graph, tmp_path):
    source = DEMO / "sheet_left.jpg"
    arguments = {"console": "true", "console_port": 0, "lab": tmp_path / "new", "separate_processes": "true"}
    graph.launch("gaze.launch.py", namespace=graph.namespace, left_topic="left", source=source, rate=10.0, **arguments)
    with chromium() as browser, opened(browser, address_of(graph)) as page:
        open_part(page, "Set-up")
        page.get_by_role("button", name="Look for the sheet").click()
        page.get_by_role("button", name="Save the lab").click()
        expect(page.locator("#lab-saved")).to_contain_text(str(tmp_path / "new"))
        expect(page.locator("#next")).to_contain_text("Add the objects")
