"""The accuracy that the docs claim, on data that cannot be shipped."""

import pytest
from support import shared

from nico_gaze import GazePipeline
from nico_gaze.evaluation.eyes import evaluate_eyes
from nico_gaze.evaluation.head_poses import evaluate_photos
from nico_gaze.evaluation.scenes import evaluate_scenes, scene_folders
from nico_gaze.media.sources import read_image
from nico_gaze.settings import Models


def test_table_scenes():
    figures = evaluate_scenes(scene_folders(shared("data/scenes")), Models())[0]
    assert figures["left_camera"]["right_target"] >= 0.85
    assert figures["left_camera"]["table_mean_deg"] <= 6
    assert figures["stereo"]["origin_median_cm"] <= 1.5


def test_head_pose_on_real_photos():
    figures = evaluate_photos(shared("data/aflw2000"), Models())[0]
    assert figures["found"] >= 0.97 * figures["photos"]
    assert max(figures[f"{axis}_error_deg"] for axis in ("pitch", "yaw", "roll")) <= 5


@pytest.mark.parametrize(("weights", "people", "most"), [("default", 6, 3.7), ("synthetic", 36, 5)])
def test_real_eyes_of_people_who_were_not_trained_on(weights, people, most):
    figures = evaluate_eyes(shared("data/columbia"), weights)[0]
    assert figures["people"] == people
    assert figures["mean_deg"] < most
    assert 0.78 <= figures["within_two_sigma"] <= 0.94


@pytest.mark.parametrize(
    ("photo", "least", "most"), [("real-footage/group.jpg", 3, 4), ("nico-frames/imageL.jpg", 2, 3)]
)
def test_faces_in_real_photos(photo, least, most):
    assert least <= len(GazePipeline().process(read_image(shared(f"data/{photo}")), 0.0).people) <= most
