from dataclasses import replace
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest
from scipy.spatial.transform import Rotation
from support import demo_pipeline, looking_at

from nico_gaze.geometry.pose import Pose
from nico_gaze.monitoring.advice import ADVICE, Need, verdict_of
from nico_gaze.monitoring.monitor import Monitor
from nico_gaze.monitoring.next_step import Progress, next_step
from nico_gaze.monitoring.readiness import judge_disk, judge_readiness
from nico_gaze.monitoring.seat_view import looks_away_from_seat
from nico_gaze.problems import Cause, Problem
from nico_gaze.recording.layout import Check
from nico_gaze.scene.targets import NO_TARGETS, Targets


@pytest.fixture(scope="module")
def seen():
    pipeline, moments = demo_pipeline(), []
    pipeline.watchers.append(lambda *moment: moments.append(moment))
    pipeline.process(looking_at("robot"), 0.0)
    return SimpleNamespace(result=moments[0][0], capture=moments[0][1], workspace=pipeline.workspace, rig=pipeline.rig)


@pytest.fixture(autouse=True)
def disk(monkeypatch):
    usage = SimpleNamespace(free=50e9)
    monkeypatch.setattr("shutil.disk_usage", lambda _: usage)
    return usage


class Watched:
    def __init__(self, seen):
        self.seen, self.now = seen, 100.0
        self.monitor = Monitor(lambda: self.now)

    def run(self, seconds=0.1, rate=30, image=None, is_frozen=False, **changes):
        shot = self.seen.capture.shots[0]
        image = (shot.image if image is None else image).copy()
        capture = replace(self.seen.capture, shots=[replace(shot, image=image)])
        for _ in range(round(seconds * rate)):
            self.now += 1 / rate
            image[0, 0] += np.uint8(not is_frozen)
            self.monitor.see(replace(self.seen.result, **changes), capture)
        return self

    def readiness(self, **more):
        return judge_readiness(self.monitor.snapshot(), self.seen.workspace, Path.cwd(), **more)

    def not_green(self, **more):
        faults = {need: verdict for need, verdict in self.readiness(**more).items() if verdict.level != "green"}
        assert all(verdict.advice for verdict in faults.values())
        return {need: verdict.level for need, verdict in faults.items()}


def test_all_is_green_for_the_demo_and_nothing_once_its_frames_stop(seen):
    watched = Watched(seen).run(4)
    assert watched.not_green() == {}
    watched.now += 1.1
    assert watched.not_green().keys() == set(Need) - {Need.DISK}
    assert watched.readiness(silence="plug it in")[Need.CAMERAS].advice == "plug it in"
    assert watched.monitor.snapshot().capture is None


def test_a_slow_or_a_frozen_camera_is_amber(seen):
    assert Watched(seen).run(4, rate=5).not_green() == {Need.CAMERAS: "amber"}
    frozen = Watched(seen).run(2.5, is_frozen=True)
    assert frozen.not_green() == {Need.CAMERAS: "amber"}
    assert frozen.not_green(is_played=True) == {}


@pytest.mark.parametrize(("gain", "level"), [(0.04, "red"), (0.15, "amber"), (0.4, None), (3, "amber")])
def test_the_light_is_judged_at_the_face(seen, gain, level):
    image = looking_at("robot")
    image[:400, 700:1200] = (gain * image[:400, 700:1200].astype(np.float32)).clip(0, 255)
    assert Watched(seen).run(image=image).not_green().get(Need.LIGHT) == level


@pytest.mark.parametrize(("pixels", "level"), [(20, "red"), (30, "amber")])
def test_a_small_face(seen, pixels, level):
    people = [replace(seen.result.primary, eye_pixels=pixels)]
    assert Watched(seen).run(people=people).not_green() == {Need.FACE: level}


def test_objects_that_are_not_found_are_named(seen):
    some = Watched(seen).run(scene=Targets.of(seen.result.objects[1:]))
    assert some.not_green() == {Need.OBJECTS: "amber"}
    assert some.readiness()[Need.OBJECTS].finding == "Not found: red_ball."
    assert Watched(seen).run(scene=NO_TARGETS).not_green() == {Need.OBJECTS: "red"}


def test_two_objects_too_close_together(seen):
    twin = replace(seen.result.objects[0], id="twin")
    assert Watched(seen).run(scene=Targets.of([*seen.result.objects, twin])).not_green() == {Need.OBJECTS: "amber"}


@pytest.mark.parametrize(
    ("right", "degrees", "step"), [(0.9, 5, "record"), (0.4, 5, "participant"), (0.9, 12, "participant")]
)
def test_a_poor_check_is_no_pass(seen, right, degrees, step):
    check = Check.model_construct(right_share=right, accuracy_deg=degrees)
    assert (
        next_step(seen.result, Watched(seen).run().readiness(), Progress(True, "P1", check, None, False)).part == step
    )


def test_no_face_is_asked_for_while_the_robot_looks_down_at_hands(seen):
    empty = replace(seen.result, people=[])
    camera = empty.viewpoint
    down = Pose(Rotation.from_euler("y", 0.6).as_matrix() @ camera.rotation, camera.position)
    assert not looks_away_from_seat(empty, seen.rig)
    assert looks_away_from_seat(replace(empty, cameras={"left": down}), seen.rig)
    assert not looks_away_from_seat(replace(seen.result, cameras={"left": down}), seen.rig)

    twins = Targets.of([*empty.objects, replace(empty.objects[0], id="twin")])
    watched = Watched(seen).run(people=[], scene=twins)
    assert (watched.not_green().keys(), watched.not_green(only_hands=True)) == ({Need.FACE, Need.OBJECTS}, {})
    recording = SimpleNamespace(trial=SimpleNamespace(name="3"))
    for code in ("", "P1"):
        progress = Progress(True, code, None, recording, False)
        assert "sit down" in next_step(empty, watched.readiness(), progress).text
        assert next_step(empty, watched.readiness(), progress, only_hands=True).text.startswith("End trial 3")


def test_a_problem_of_one_frame_stays_long_enough_to_be_read(seen):
    watched = Watched(seen).run(1 / 30, problems=[Problem(Cause.TIME_JUMPED, detail="-5.0")])
    assert watched.run(2).not_green() == {Need.CLOCK: "amber"}
    assert watched.run(2).not_green() == {}


def test_each_problem_has_its_advice_or_shows_beside_the_people():
    about_people = {Cause.SMALL_FACE, Cause.UNCONFIRMED, Cause.PICTURE, Cause.STILL_PARTICIPANT}
    assert set(Cause) - ADVICE.keys() == about_people | {Cause.AS_RECORDED}
    assert all(verdict_of(Problem(cause, "left", "why"))[1].advice for cause in ADVICE)


def test_the_disk(seen, disk, tmp_path):
    (tmp_path / "file").touch()
    assert judge_disk(tmp_path / "file/study").level == "red"
    assert Watched(seen).run().not_green(other_problems=[Problem(Cause.NOT_RECORDED)]) == {Need.DISK: "red"}
    for disk.free, level in ((50e9, "green"), (5e9, "amber"), (1e8, "red")):
        assert judge_disk(tmp_path / "new/study").level == level


def test_looks_are_kept_for_half_a_minute_and_end_at_a_gap(seen):
    watched = Watched(seen).run(5, attended="cup").run(20, attended="mug").run(2, attended=None).run(2, attended="mug")
    watched.now += 4
    looks = watched.run(3, attended="mug").monitor.snapshot().looks
    assert [(look.target, round(look.start), round(look.end)) for look in looks] == [
        ("mug", -30, -11),
        ("mug", -9, -7),
        ("mug", -3, 0),
    ]


def test_what_is_broken_comes_before_the_next_step(seen, disk):
    progress = Progress(
        is_set_up=True, code="P1", check=SimpleNamespace(is_poor=False), recording=None, is_recorded=False
    )
    assert next_step(seen.result, Watched(seen).run().readiness(), progress).text == "Start recording."
    disk.free = 0
    step = next_step(seen.result, Watched(seen).run().readiness(), progress)
    assert (step.is_urgent, step.part, step.text[:16]) == (True, "ready", "0.0 GB are free.")
