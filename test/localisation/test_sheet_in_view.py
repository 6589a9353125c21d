"""What the running pipeline makes of the sheet."""

import numpy as np
import pytest
from knocks import (
    HALF,
    LEFT,
    WITH_SHEET,
    WORKSPACE,
    bare_room,
    causes,
    error,
    knocked,
    play,
    room,
    turn,
    turned_left,
    with_sheet,
)
from support import NECK

from nico_gaze import GazePipeline
from nico_gaze.finding.sheet import lying_at
from nico_gaze.geometry.pose import Pose
from nico_gaze.localisation import look
from nico_gaze.problems import Cause
from nico_gaze.scene.workspace import read_workspace

ON_A_NECK = WITH_SHEET.model_copy(update={"cameras": {}, "neck": read_workspace(NECK / "workspace.yaml").neck})
SCENES = pytest.mark.parametrize("scene", [room, bare_room])


def new_pipeline(workspace=WITH_SHEET):
    return GazePipeline({"left": HALF}, workspace)


@SCENES
@pytest.mark.parametrize("workspace", [WITH_SHEET, ON_A_NECK], ids=["fixed", "no joints"])
def test_a_moving_head_needs_only_the_sheet(scene, workspace):
    image, yaws = with_sheet(scene()), [0, 2, 4, 6, 8, 20, 8, -10]
    results = play(new_pipeline(workspace), [knocked(image, yaw) for yaw in yaws])
    assert all((error(result, turned_left(yaw)) < (2, 1.5)).all() for result, yaw in zip(results, yaws, strict=True))
    assert {result.attended for result in results} == {"blue_ball"}
    assert {problem.cause for result in results for problem in result.problems} <= {Cause.MOVED}


def test_joints_that_come_late_take_over_from_the_sheet():
    pipeline, image = new_pipeline(ON_A_NECK), with_sheet(room())
    play(pipeline, [image] * 3)
    results = play(pipeline, [room()] * 6, start=1, rate=1, poses={"left": LEFT})
    assert all(error(result, LEFT).max() < 0.1 for result in results)


def test_without_joints_and_without_a_background_the_pose_goes_with_the_sheet():
    results = play(new_pipeline(ON_A_NECK), [with_sheet(bare_room())] * 2 + [bare_room()] * 2)
    assert [result.located for result in results] == [True, True, False, False]


@SCENES
def test_a_sheet_that_is_pushed_lifted_and_taken_away_moves_no_camera(scene):
    lifted = lying_at(0.44, 0, 0.1) @ Pose(turn(0, -25), np.zeros(3))
    pushed = [with_sheet(scene(), y=y) for y in np.arange(0, 0.13, 0.015)]
    results = play(new_pipeline(), [*pushed, with_sheet(scene(), place=lifted), scene(), scene()], rate=3)
    assert all(result.cameras["left"] is LEFT or error(result, LEFT).max() < 1e-6 for result in results)
    assert causes(*results) == {Cause.SHEET_DRIFT}
    assert causes(results[0], results[-1]) == set()
    assert "12 cm" in str(results[len(pushed) - 1].problems[0])


def test_the_sheet_finds_a_camera_that_was_lost():
    elsewhere = np.ascontiguousarray(np.where(bare_room() == 120, room()[:, ::-1], bare_room()))
    pipeline = new_pipeline()
    lost = play(pipeline, [room()] * 2 + [knocked(elsewhere, 12)] * 5)[-1]
    shown = play(pipeline, [knocked(with_sheet(elsewhere), 12)] * 10 + [knocked(elsewhere, 12)] * 10, start=0.7)
    assert (lost.attended, causes(lost)) == (None, {Cause.POSE_LOST})
    assert {result.attended for result in shown[8:]} == {"blue_ball"}
    assert (error(shown[-1], turned_left(12)) < (1.5, 1)).all()


@pytest.mark.parametrize("place", [lying_at(0.44, 0.08), lying_at(0.44, 0) @ Pose(np.diag([-1, -1, 1]), np.zeros(3))])
def test_a_sheet_in_the_wrong_place_finds_no_camera(place):
    lost = play(new_pipeline(), [room()] * 2 + [with_sheet(bare_room(), place=place)] * 3)[-1]
    assert (lost.attended, causes(lost)) == (None, {Cause.POSE_LOST, Cause.SHEET_DRIFT})
    assert not new_pipeline(ON_A_NECK).process(with_sheet(room(), place=place), 0.0).corrections


def test_a_sheet_that_slides_during_a_knock_widens_the_pose_and_does_not_move_it():
    result = play(new_pipeline(), [with_sheet(room())] * 3 + [knocked(with_sheet(room(), y=0.15), 2)] * 5)[-1]
    assert (error(result, turned_left(2)) < 0.5).all()
    assert result.corrections["left"].uncertainty.position == pytest.approx(0.15, abs=0.02)


def test_an_eye_that_the_lab_does_not_place_gets_no_pose_from_the_sheet():
    left_only = WITH_SHEET.model_copy(update={"cameras": {"left": WITH_SHEET.cameras["left"]}})
    assert not GazePipeline({"right": HALF}, left_only).process(None, 0.0, with_sheet(room())).located


def test_the_sheet_shows_a_knock_from_before_the_start():
    pipeline = new_pipeline()
    result = play(pipeline, [knocked(room(), 15)] * 3 + [knocked(with_sheet(room()), 15)] * 25)[-1]
    assert (result.attended, causes(result)) == ("blue_ball", {Cause.MOVED})
    assert (error(result, turned_left(15)) < (1.5, 1)).all()


@pytest.mark.parametrize("workspace", [WITH_SHEET, WORKSPACE], ids=["in its place", "anywhere"])
def test_the_sheet_shows_a_zoom_from_before_the_start(workspace):
    result = play(new_pipeline(workspace), [knocked(with_sheet(room()), zoom=1.25)] * 20)[-1]
    assert (result.attended, causes(result)) == ("blue_ball", {Cause.ZOOMED})
    assert result.corrections["left"].zoom == pytest.approx(1.25, rel=0.02)


@pytest.mark.parametrize("image", [room, lambda: with_sheet(room())], ids=["no sheet", "sheet"])
def test_a_still_room_is_not_searched_again(image, monkeypatch):
    pipeline, looks = new_pipeline(), []
    play(pipeline, [image()] * 4, rate=2)
    monkeypatch.setattr(look.Look, "make", lambda self: looks.append(self))
    play(pipeline, [image()] * 10, start=2, rate=2)
    assert looks == []
