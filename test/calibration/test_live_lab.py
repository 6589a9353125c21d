"""Setting up and editing the lab of a running pipeline."""

import json
import shutil
import threading
import time
from functools import cache

import cv2
import numpy as np
import pytest
from support import CONFIG, DEMO, LENS, NECK, TRUTH, looking_at, tag_picture

from nico_gaze import GazePipeline
from nico_gaze.calibration import lab_editor, live_setup
from nico_gaze.calibration.kept_places import kept_places
from nico_gaze.calibration.lab_editor import LabEditor, ListedObject
from nico_gaze.calibration.live_setup import LiveSetup
from nico_gaze.capture import Correction, Frame
from nico_gaze.defaults import Camera
from nico_gaze.errors import GazeError
from nico_gaze.finding import owl
from nico_gaze.geometry.pose import Pose, apart
from nico_gaze.geometry.uncertainty import UNKNOWN, Uncertainty
from nico_gaze.scene.workspace import read_workspace

WORKSPACE = read_workspace(DEMO / "workspace.yaml")
CAMERA = WORKSPACE.fixed_poses["left"]
PLACES = {thing.id: np.array(thing.position) for thing in WORKSPACE.objects}


@cache
def sheet(eye):
    return cv2.imread(str(DEMO / f"sheet_{eye}.jpg"))


def pixel_of(id):
    return tuple(LENS.project(CAMERA.inverse().apply(PLACES[id])))


def next_stamp(pipeline, pause=1.1):
    return pipeline.rig._stamp + pause


def capture(pipeline, **images):
    return pipeline.rig.capture({Camera(eye): Frame(image, next_stamp(pipeline)) for eye, image in images.items()})


def refuse(*_):
    raise GazeError("refused")


def advice(setup, pipeline, **images):
    setup.see(capture(pipeline, **images))
    setup._busy.result()
    return setup.status.advice


def watch(pipeline, target, frames=10):
    image = looking_at(target)
    return [pipeline.process(image, next_stamp(pipeline, 1 / 30)) for _ in range(frames)]


@pytest.fixture
def lab(tmp_path):
    (folder := tmp_path / "lab").mkdir()
    shutil.copy(DEMO / "left.yaml", folder)
    text = (DEMO / "workspace.yaml").read_text().replace("- id: green_ball", "# In the middle\n- id: green_ball")
    (folder / "workspace.yaml").write_text("# Ours\n" + text.replace("cameras:", "# Measured in May\ncameras:"))
    return folder


@pytest.fixture
def pipeline(lab):
    return GazePipeline.from_files(lab=lab)


@pytest.fixture
def editor(pipeline):
    return LabEditor(pipeline, pipeline)


def test_a_pipeline_without_files_is_set_up_and_then_names_a_look(tmp_path):
    pipeline = GazePipeline.from_files()
    setup, editor = LiveSetup(pipeline, pipeline, tmp_path / "lab"), LabEditor(pipeline, pipeline)
    with pytest.raises(GazeError, match="no lab yet"):
        editor.add_at("cup", (0.3, 0))
    setup.see(None)  # it looks at nothing before the start
    setup.start()
    left, right = sheet("left"), sheet("right")
    assert "not in view" in advice(setup, pipeline, left=left // 255, right=right // 255)
    assert "mirrored" in advice(setup, pipeline, left=left[:, ::-1], right=right)
    assert "right camera does not see" in advice(setup, pipeline, left=left, right=right // 255)
    assert list(setup.status.corners) == ["left"]
    assert "right camera gives no picture" in advice(setup, pipeline, left=left)
    with pytest.raises(GazeError, match="cannot be saved yet"):
        setup.save()
    assert "found" in advice(setup, pipeline, left=left, right=right)
    watch(pipeline, "red_ball", 4)
    participant = pipeline.people.lock("P1")
    sitting = pipeline.start_recording(tmp_path / "study")
    watch(pipeline, "red_ball", 1)

    report = setup.save()
    assert setup.status == live_setup.SetupStatus(advice=live_setup.SAVED, report=report)
    assert pipeline.lab == report.folder == tmp_path / "lab"
    clicked = capture(pipeline, left=left)
    for id in PLACES:
        editor.add_clicked(id, clicked, pixel_of(id), by_sight=False)
    # The new lab's origin is under the cameras.
    assert editor.objects[0].position == pytest.approx(PLACES["red_ball"][:2] - [0.1, -0.01], abs=0.005)
    result = watch(pipeline, "red_ball", 15)[-1]
    assert (result.primary.id, result.primary.participant, result.attended) == (participant, "P1", "red_ball")
    pipeline.close()
    labs = [json.loads(line)["lab"] for line in (sitting / "setups.jsonl").read_text().splitlines()]
    assert [(sitting / name / "left.yaml").exists() for name in labs] == [False, True]


def test_a_single_workspace_is_carried_over_and_a_still_neck_stays_right(tmp_path, monkeypatch):
    degrees, file = np.degrees(TRUTH[0]["joints"]) + np.array([0, 4]), tmp_path / "mine.yaml"
    file.write_text(text := "# Ours\n" + (NECK / "workspace.yaml").read_text())
    pipeline = GazePipeline.from_files(CONFIG / "see3cam_zoom100.yaml", file, neck_degrees=degrees)
    setup, earlier = LiveSetup(pipeline, pipeline, tmp_path / "lab"), pipeline.workspace
    setup.start()
    assert ["still" in advice(setup, pipeline, left=sheet("left")) for _ in range(3)] == [True, True, False]
    monkeypatch.setattr(pipeline, "use", refuse)
    with pytest.raises(GazeError, match="refused"):
        setup.save()
    monkeypatch.undo()
    assert not list((tmp_path / "lab").iterdir())

    setup.save()
    assert file.read_text() == text
    assert pipeline.workspace_file.read_text().startswith("# Ours")
    assert pipeline.workspace.objects == earlier.objects
    assert pipeline.rig.seen_through["left"].focal == pytest.approx(LENS.focal, rel=0.01)
    assert np.degrees(apart(pipeline.workspace.fixed_poses["left"], CAMERA)[1]) < 0.5
    assert GazePipeline.from_files(lab=pipeline.lab, neck_degrees=degrees).workspace == pipeline.workspace


def test_a_set_up_hears_a_neck_that_no_workspace_names_and_stops_when_unattended(tmp_path, monkeypatch):
    pipeline = GazePipeline.from_files()
    setup = LiveSetup(pipeline, pipeline, tmp_path)
    setup.start()
    for _ in range(3):
        pipeline.rig.necks[0].add(next_stamp(pipeline), {"head_z": 0, "head_y": 0.36})
        advice(setup, pipeline, left=sheet("left"))
    setup.save()
    clicked = pipeline.rig.capture({Camera.LEFT: Frame(sheet("left"), next_stamp(pipeline, 0.01))})
    pipeline.rig.neck.add(next_stamp(pipeline, 60), {"head_z": 1, "head_y": 0})  # while they type its name
    LabEditor(pipeline, pipeline).add_clicked("ball", clicked, pixel_of("green_ball"), by_sight=False)
    assert pipeline.workspace.objects[0].position[:2] == pytest.approx((0.245, 0.0), abs=0.04)
    setup.start()
    monkeypatch.setattr(live_setup, "UNATTENDED", 0)
    assert not setup.status.is_searching


def test_a_lens_that_does_not_fit_the_images_is_refused(pipeline, lab):
    watch(pipeline, "robot", 1)
    shutil.copy(CONFIG / "logitech.yaml", lab / "left.yaml")
    with pytest.raises(GazeError):
        pipeline.change_lab(lab)
    assert pipeline.rig.lenses["left"].size == LENS.size


def test_edits_keep_comments_and_hand_made_changes_and_one_backup(pipeline, editor, lab):
    file = lab / "workspace.yaml"
    first = file.read_text()
    editor.remove("red_ball")
    file.write_text(file.read_text().replace("blue_ball", "plum  # by hand"))
    editor.remove("purple_ball")
    editor.rename("green_ball", "007")
    editor.move("007", (0.3, 0.1))
    editor.add_at("no: #ü", (0.2, 0))
    editor.place_seat((0.9, 0.1), 0.3)
    editor.place_seat((1.0, 0.1))
    assert [thing.id for thing in editor.objects] == ["007", "plum", "yellow_ball", "white_ball", "no: #ü"]
    assert editor.objects[0] == ListedObject("007", "fixed", (0.3, 0.1))
    assert (pipeline.workspace.seat.center, pipeline.workspace.seat.radius) == ((1.0, 0.1), 0.3)
    assert read_workspace(file) == pipeline.workspace
    for part in ("# Ours\nversion", "# In the middle\n- id: '007'", "plum  # by hand", "# Measured in May\n"):
        assert part in file.read_text()
    assert [path.read_text() for path in lab.glob("*.old*")] == [first]


def test_a_refused_edit_changes_nothing(pipeline, editor, lab, tmp_path, monkeypatch):
    with (file := lab / "workspace.yaml").open("a") as opened:
        opened.write("tagged_objects: [{id: cup, tag: 0, group: dishes}]\n")
    clicked, before = capture(pipeline, left=sheet("left")), (file.read_text(), pipeline.workspace)
    pipeline.settings.models = tmp_path
    monkeypatch.setattr(owl, "find_spec", lambda name: None)
    for words, edit, *arguments in [
        ("already", editor.add_at, " cup", (0.3, 0)),
        ("already", editor.rename, "red_ball", "dishes"),
        ("a person", editor.add_at, "person_2", (0.3, 0)),
        ("give the object a name", editor.add_named, " "),
        ("off the table", editor.move, "red_ball", (np.nan, 0)),
        ("off the table", editor.move_to_pixel, "red_ball", clicked, (960, 5)),
        ("outside", editor.add_clicked, "mug", clicked, (-1, 900), False),
        ("by its tag", editor.move, "cup", (0.3, 0)),
        ("no object `mug`", editor.remove, "mug"),
        ("radius", editor.place_seat, (1, 0), -1),
        ("fixed place.*pip install", editor.add_named, "mug"),
        ("fixed place.*pip install", editor.add_clicked, "mug", clicked, pixel_of("red_ball"), True),
    ]:
        with pytest.raises(GazeError, match=words):
            edit(*arguments)
    pipeline.settings.pose_source = "neck"  # so that the pipeline refuses what has been written
    with pytest.raises(GazeError, match="neck"):
        editor.remove("cup")
    assert (file.read_text(), pipeline.workspace) == before


def test_a_click_follows_a_knock_and_is_refused_where_the_pose_is_lost(pipeline, editor):
    clicked, moved = (
        capture(pipeline, left=sheet("left")),
        Pose(CAMERA.rotation, CAMERA.position + np.array([0, 0.1, 0])),
    )
    pipeline.rig.adopt({"left": Correction(moved, 1.0, Uncertainty())})
    for id in ("mug", "cup"):  # the knock outlasts an edit
        editor.add_clicked(id, clicked, pixel_of("red_ball"), by_sight=False)
        assert editor.objects[-1].position == pytest.approx(PLACES["red_ball"][:2] + [0, 0.1], abs=0.001)
    pipeline.rig.adopt({"left": Correction(moved, 1.0, UNKNOWN)})
    with pytest.raises(GazeError, match="not known"):
        editor.move_to_pixel("mug", clicked, pixel_of("red_ball"))


def test_a_look_at_a_renamed_object_ends_and_starts_under_the_new_name(pipeline, editor):
    watch(pipeline, "red_ball")
    editor.rename("red_ball", "apple")
    results = watch(pipeline, "red_ball")
    assert {"red_ball", "apple"} == {event.target for result in results for event in result.events} - {"", None}
    assert results[-1].attended == "apple"


def test_a_tagged_object_stays_found_through_other_edits_and_a_new_name(pipeline, editor, lab):
    with (lab / "workspace.yaml").open("a") as file:
        file.write("tagged_objects: [{id: cup, tag: 0}]\n")
    editor.remove("red_ball")
    pose = CAMERA.inverse() @ Pose(np.eye(3), np.array([0.35, 0, 0.05]))
    image = tag_picture(0, 0.04, pose, LENS.resized((960, 540)))
    pipeline.read(capture(pipeline, left=image))
    found = editor.objects[-1].position
    editor.place_seat((1, 0))
    assert found
    assert editor.objects[-1].position == found
    editor.rename("cup", "mug")
    pipeline.read(capture(pipeline, left=np.zeros_like(image)))
    assert editor.objects[-1] == ListedObject("mug", "tagged", found)


def test_other_edits_do_not_wait_for_the_detector(editor, monkeypatch):
    waits, go_on = threading.Event(), threading.Event()
    monkeypatch.setattr(lab_editor, "searcher_for", lambda *_: (waits.set(), go_on.wait(5)))
    monkeypatch.setattr(editor._holder, "use", lambda *_: None)
    (thread := threading.Thread(target=editor.add_named, args=["mug"])).start()
    waits.wait(5)
    editor.remove("red_ball")
    assert thread.is_alive()
    go_on.set()
    thread.join()
    ids = read_workspace(editor._holder.workspace_file).listed_names
    assert "mug" in ids
    assert "red_ball" not in ids


def test_a_live_pipeline_outlasts_a_workspace_whose_detector_is_missing(lab, tmp_path, monkeypatch):
    monkeypatch.setattr(owl, "find_spec", lambda name: None)
    pipeline = GazePipeline.from_files(lab=lab, live=True, models=tmp_path)
    pipeline.change_workspace(DEMO / "named.yaml")
    deadline = time.monotonic() + 10
    while "pip install" not in str(list(map(str, watch(pipeline, "robot", 1)[0].problems))):
        assert time.monotonic() < deadline
    pipeline.close()


def test_what_was_learned_through_another_lens_is_forgotten(pipeline):
    watch(pipeline, "red_ball")
    pipeline.people.prompt("red_ball")
    observer = pipeline.people.person().observer
    pipeline.change_lab(pipeline.lab)
    assert observer.bias.mean.any()
    pipeline.use(pipeline.workspace, {Camera.LEFT: LENS.zoomed(1.01)})
    assert not observer.bias.mean.any()


@pytest.mark.parametrize("is_followed", [True, False])
def test_objects_stay_before_the_camera_when_the_sheet_is_laid_crooked(is_followed):
    crooked = Pose(cv2.Rodrigues(np.radians([0, 0, 12.0]))[0], np.array([0.03, -0.02, 0])) @ CAMERA
    kept = kept_places(WORKSPACE, CAMERA, crooked, is_followed)
    assert kept.unchecked == tuple(PLACES)
    for thing in kept.workspace.objects:
        moved = (crooked @ CAMERA.inverse()).apply(PLACES[thing.id])
        assert thing.position == pytest.approx(moved if is_followed else PLACES[thing.id], abs=1e-3)
    assert kept_places(WORKSPACE, CAMERA, CAMERA, is_followed).unchecked == ()


def test_a_sittings_own_lab_is_not_changed(pipeline, editor, lab, tmp_path):
    (tmp_path / "sitting.json").touch()
    with pytest.raises(GazeError, match="part of a recorded sitting"):
        editor.remove("red_ball")
    assert LiveSetup(pipeline, pipeline, "new").folder.name == "new"
