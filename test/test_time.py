"""Bad stamps, through the whole pipeline and into its saved results."""

import json

import cv2
import numpy as np
import pytest
from bags import Bag
from support import DEMO, LENS, NECK, looking_at

from nico_gaze import GazePipeline, read_results
from nico_gaze.capture import Frame
from nico_gaze.media.markers import read_markers
from nico_gaze.problems import Cause
from nico_gaze.scene.rig import Rig
from nico_gaze.scene.workspace import read_workspace
from nico_gaze.settings import Settings

FILES = DEMO / "left.yaml", DEMO / "workspace.yaml"
SETUP = "--camera", FILES[0], "--workspace", FILES[1]
LOOKS = ["robot"] * 5 + ["yellow_ball"] * 5 + ["blue_ball"] * 5 + ["red_ball"] * 5


def play(stamps):
    pipeline = GazePipeline.from_files(*FILES, participant="P1")
    return [pipeline.process(looking_at(look), stamp) for look, stamp in zip(LOOKS, stamps, strict=True)]


def events(results):
    return [(event.kind, event.target, round(event.time, 3)) for result in results for event in result.events]


@pytest.mark.parametrize("odd", [101.099, 3.0, 1e9])
def test_one_odd_stamp_costs_its_frame_and_nothing_else(odd):
    stamps = [100 + number / 10 for number in range(20)]
    clean, faulty = play(stamps), play([*stamps[:12], odd, *stamps[13:]])
    assert events(faulty) == events(clean)
    last = faulty[-1].primary
    assert (last.id, last.participant) == (1, "P1")
    assert last.calibration == pytest.approx(clean[-1].primary.calibration, abs=0.02)
    assert [problem.cause for result in faulty for problem in result.problems] == [Cause.LATE_FRAME] * 2


def test_a_jump_ends_the_looks_and_keeps_the_participant():
    results = play([(100 if number < 12 else 0) + number / 10 for number in range(20)])
    (jump,) = [result for result in results if result.has_jumped]
    assert [(event.kind, event.stamp > 100) for event in jump.events] == [
        ("look_ended", True),
        ("person_left", True),
        ("person_arrived", False),
        ("look_started", False),
    ]
    assert (jump.primary.id, jump.primary.participant) == (1, "P1")
    assert jump.primary.calibration == results[11].primary.calibration > 0


def record(folder, error):
    """`error` gives each stamp's from the time at which it was recorded. A marker comes at 0.3 s."""
    bag, small = Bag(folder, 2), {look: cv2.resize(looking_at(look), (960, 540)) for look in set(LOOKS)}
    for number, look in enumerate(LOOKS):
        now, image = 50 + number / 10, small[look]
        fields = {"height": 540, "width": 960, "encoding": "bgr8", "is_bigendian": 0, "step": 3 * 960}
        header = bag.header(now + error(number / 10))
        bag.write("/eye", now, bag.make("sensor_msgs/Image", header=header, data=image.ravel(), **fields))
        if number == 3:
            bag.write("/trial", now, bag.make("std_msgs/String", "go"))
    return bag


@pytest.mark.parametrize(
    ("error", "words"),
    [(lambda time: time % 1 >= 0.5, "to and fro"), (lambda _: -0.8, "lag their arrival by 0.8 s")],
    ids=["stamps step back", "another clock"],
)
def test_a_bag_with_bad_stamps_has_the_recorders_times_and_says_so(tmp_path, capsys, error, words):
    bag = record(tmp_path, error)
    bag.run(*SETUP)
    frames = list(read_results(tmp_path / "out.jsonl"))
    assert [frame.time for frame in frames] == pytest.approx([number / 10 for number in range(20)], abs=1e-5)
    onsets = [event.time for frame in frames for event in frame.events if event.kind == "look_started"]
    assert onsets == pytest.approx([0, 0.5, 1, 1.5], abs=1e-5)
    assert read_markers(bag.path, "/trial", None) == [(pytest.approx(0.3), "go")]
    assert words in capsys.readouterr().err
    assert words in frames[-1].problems[0]


def test_a_marker_is_placed_by_the_frames_around_it_while_the_clocks_drift_apart(tmp_path):
    bag = Bag(tmp_path, 2)
    fields = {
        "height": 16,
        "width": 16,
        "encoding": "mono8",
        "is_bigendian": 0,
        "step": 16,
        "data": np.zeros(256, "u1"),
    }
    for number in range(200):
        bag.write("/eye", 50 + 1.05 * number, bag.make("sensor_msgs/Image", header=bag.header(50 + number), **fields))
    bag.write("/trial", 50 + 1.05 * 180, bag.make("std_msgs/String", "go"))
    bag.writer.close()
    assert read_markers(bag.path, "/trial", None) == [(pytest.approx(180), "go")]


@pytest.mark.parametrize(
    ("stamp", "necks_stamp"),
    [
        (lambda time: time - 0.8, lambda time: time),
        (lambda time: time - 0.8, lambda time: time - 0.8),
        (lambda time: min(time, 1), lambda time: time),
        (lambda time: time + (time > 1), lambda time: time + (time > 1)),
    ],
    ids=["the camera is late", "both are late", "the camera's stamps stand", "both are set"],
)
def test_the_neck_is_read_by_its_own_clock(stamp, necks_stamp):
    rig, image = Rig({"left": LENS}, read_workspace(NECK / "workspace.yaml"), Settings()), looking_at("robot")
    for time in np.arange(90) / 30:
        angles = np.array([np.interp(time, [1.2, 1.8], [0, 0.5]), 0])
        rig.neck.add(100 + necks_stamp(time), dict(zip(rig.neck.neck.joints, angles, strict=True)))
        pose = rig.capture({"left": Frame(image, 100 + stamp(time), received=100 + time)}).poses.known["left"]
        assert pose.rotation == pytest.approx(rig.neck.neck.camera_poses(angles)["left"].rotation, abs=0.01)


def test_the_cameras_clock_can_be_insisted_on(tmp_path):
    bag = record(tmp_path, lambda _: -0.8)
    bag.writer.close()
    assert read_markers(bag.path, "/trial", None, "camera") == [(pytest.approx(1.1), "go")]


def test_results_from_before_there_was_a_time_get_one_that_runs_on_over_a_jump(tmp_path):
    def line(stamp, *events):
        happened = [{"kind": kind, "person": 1, "target": "cup", "stamp": at} for kind, at in events]
        return json.dumps({"frame": 0, "stamp": stamp, "source": "", "frame_id": "", "people": [], "events": happened})

    lines = [line(100, ("look_started", 100)), line(100.5), line(3, ("look_ended", 101), ("look_started", 3)), line(4)]
    (tmp_path / "old.jsonl").write_text("\n".join(lines))
    frames = list(read_results(tmp_path / "old.jsonl"))
    assert [frame.time for frame in frames] == [0, 0.5, 1, 2]
    assert [event.time for frame in frames for event in frame.events] == [0, 1, 1]
