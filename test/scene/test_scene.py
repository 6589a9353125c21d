"""The one scene, fed by invented reports."""

from dataclasses import replace

import numpy as np
import pytest
from support import CONFIG, DEMO, NECK

from nico_gaze.geometry.camera_file import read_lens
from nico_gaze.scene.lenses import NICO_LENSES
from nico_gaze.scene.reports import Change, Report
from nico_gaze.scene.rig import Rig
from nico_gaze.scene.scene import Scene
from nico_gaze.scene.workspace import read_workspace
from nico_gaze.settings import Settings


def scene_of(folder):
    rig = Rig({}, read_workspace(folder / "workspace.yaml"), Settings())
    return Scene(rig, Settings()), rig


def test_the_files_entry_outlasts_a_report_but_not_a_removal():
    scene, _ = scene_of(DEMO)
    listed = scene.objects.position_of("red_ball")
    scene.report(Report([Change("red_ball", (0.1, 0.2, 0.3))]), now=10)
    scene.advance(11.9)
    assert scene.objects.position_of("red_ball") == pytest.approx([0.1, 0.2, 0.3])
    scene.advance(12.1)
    assert scene.objects.position_of("red_ball") == pytest.approx(listed)
    scene.report(Report([Change("red_ball", remove=True)]), now=13)
    assert "red_ball" not in scene.objects.ids


def test_the_robot_is_a_target_that_follows_its_cameras():
    scene, rig = scene_of(NECK)
    for yaw in (0.5, -0.5):
        targets = scene.targets(rig.neck.neck.camera_poses(np.array([yaw, 0])))
        assert targets.position_of("robot")[1] == pytest.approx(0.1 * np.sin(yaw))


@pytest.mark.parametrize(("newer", "placed"), [(False, True), (True, False)])
def test_a_report_waits_for_its_pose_but_never_undoes_a_newer_one(newer, placed):
    scene, rig = scene_of(NECK)
    scene.report(Report([Change("cup", (0, 0, 0.5))], stamp=5.0, frame_id="left_eye_optical"), now=5.0)
    assert "cup" not in scene.objects.ids
    if newer:
        scene.report(Report([Change("cup", remove=True)]), now=5.02)
    rig.neck.add(5.01, {"head_z": 0, "head_y": 0})
    scene.advance(5.05)
    assert scene.objects.position_of("cup") == (pytest.approx([0.575, 0.035, 0.385]) if placed else None)


@pytest.mark.parametrize(("change", "words"), [(Change("robot"), "reserved"), (Change("cup", (40, 0, 0)), "in metres")])
def test_a_bad_object_is_named_and_the_others_count(change, words):
    scene, _ = scene_of(DEMO)
    scene.report(Report([change, Change("pen")]), now=0)
    assert (len(scene.objects.ids), words in str(scene.problems[0])) == (7, True)


@pytest.mark.parametrize(("aspect", "name"), [(1.78, "see3cam_zoom200"), (1.33, "logitech")])
def test_the_guessed_lenses_are_the_shipped_ones(aspect, name):
    guess = NICO_LENSES[aspect]
    assert guess == replace(read_lens(CONFIG / f"{name}.yaml"), trust="assumed", source=guess.source)
