"""The accuracy that the docs claim, on data that cannot be shipped."""

from itertools import islice

import pytest
from support import shared

from nico_gaze import GazePipeline
from nico_gaze.datasets.pointing import LENS, find_stares
from nico_gaze.evaluation.eyes import evaluate_eyes
from nico_gaze.evaluation.head_poses import evaluate_photos
from nico_gaze.evaluation.scenes import evaluate_scenes, scene_folders
from nico_gaze.geometry.camera_file import read_lenses
from nico_gaze.media.csv_files import read_csv, write_csv
from nico_gaze.media.sources import file_frames, read_image
from nico_gaze.scene.workspace import NamedObject, read_workspace
from nico_gaze.settings import Models


@pytest.mark.accuracy
@pytest.mark.parametrize(("only_listed", "right"), [(False, 0.66), (True, 0.75)])
def test_table_scenes(only_listed, right):
    figures = evaluate_scenes(scene_folders(shared("data/scenes")), Models(), only_listed)[0]
    assert figures["left_camera"]["right_target"] >= right
    assert figures["left_camera"]["table_mean_deg"] <= 8.4
    assert figures["stereo"]["found"] == figures["stereo"]["frames"]
    assert figures["stereo"]["origin_median_cm"] <= 1.5


@pytest.mark.accuracy
def test_head_pose_on_real_photos(tmp_path):
    """Every third one, for time. `nico-gaze evaluate` gives the figure for all."""
    folder = shared("data/aflw2000")
    rows = [row | {"image": str(folder / row["image"])} for row in read_csv(folder / "poses.csv", "image")[::3]]
    write_csv(tmp_path / "poses.csv", list(rows[0]), (list(row.values()) for row in rows))
    figures = evaluate_photos(tmp_path, Models())[0]
    assert figures["found"] >= 0.97 * figures["photos"]
    assert max(figures[f"{axis}_error_deg"] for axis in ("pitch", "yaw", "roll")) <= 5


@pytest.mark.accuracy
def test_real_eyes_of_people_who_were_not_trained_on():
    figures = evaluate_eyes(shared("data/columbia"), "default")[0]
    assert (figures["people"], figures["mean_deg"] < 5.1) == (36, True)
    assert 0.78 <= figures["within_two_sigma"] <= 0.94


@pytest.mark.parametrize(
    ("photo", "least", "most"),
    [
        ("data/real-footage/group.jpg", 3, 4),
        ("data/nico-frames/imageL.jpg", 2, 3),
        ("cases/close-up-lost/face.png", 1, 1),
    ],
)
def test_faces_in_real_photos(photo, least, most):
    assert least <= len(GazePipeline().process(read_image(shared(photo)), 0.0).people) <= most


def test_a_covered_face_makes_no_eye_contact():
    case = shared("cases/covered-face-robot")
    pipeline = GazePipeline.from_files(case / "left.yaml", case / "workspace.yaml")
    said = [pipeline.process(frame.image, frame.stamp).attended for frame in file_frames(case / "clip.mp4")]
    assert set(said[32:]) == {None}


def test_the_primary_person_stays_the_same_beside_a_child():
    pipeline, frames = GazePipeline(), file_frames(shared("data/real-footage/video04.mp4"))
    assert len({pipeline.process(frame.image, frame.stamp).people[0].id for frame in frames}) == 1


def test_a_childs_narrow_lowered_eyes_are_not_hidden():
    pipeline, frames = GazePipeline(), file_frames(shared("data/real-footage/video04.mp4"))
    assert all(pipeline.process(frame.image, frame.stamp).people[0].state != "eyes_hidden" for frame in frames)


def test_real_people_keep_their_id_and_nobody_inherits_it():
    stares = find_stares(shared("data/pointing04"))
    pipeline, stamp, ids = GazePipeline({"left": LENS}), 0.0, []
    for pose in ((0, 0), (-15, 15)):
        for stare in islice((one for one in stares if (one.tilt, one.pan, one.sitting) == (*pose, 1)), 5):
            for _ in range(4):
                person = pipeline.process(read_image(stare.path), stamp := stamp + 0.1).primary
            ids.append(person.id)
    assert ids == [1, 2, 3, 4, 5] * 2


@pytest.mark.accuracy
def test_real_objects_are_found_by_name_and_absent_ones_are_not():
    folder = shared("data/real-table")
    workspace = read_workspace(folder / "four-objects.yaml")
    absent = tuple(NamedObject(id=name, looks_like=name) for name in ("banana", "red ball", "scissors"))
    workspace = workspace.model_copy(update={"named_objects": workspace.named_objects + absent})
    pipeline = GazePipeline(read_lenses(folder / "camera.yaml", None), workspace)
    objects = pipeline.process(next(file_frames(folder / "four-objects")).image, 0.0).objects
    left_to_right = sorted(objects, key=lambda thing: -thing.position[1] / thing.position[0])
    assert [thing.id for thing in left_to_right] == ["pear", "mug", "flower", "crisps"]
