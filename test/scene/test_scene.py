"""The one scene, fed by invented reports."""

from dataclasses import replace
from types import SimpleNamespace

import numpy as np
import pytest
from support import CONFIG, DEMO, LENS, NECK, degrees_between

from nico_gaze.geometry.camera_file import read_lens
from nico_gaze.geometry.pose import Pose
from nico_gaze.scene.aiming import Aimer
from nico_gaze.scene.lenses import NICO_LENSES
from nico_gaze.scene.reports import Change, Report, report_of
from nico_gaze.scene.rig import Rig
from nico_gaze.scene.scene import Scene
from nico_gaze.scene.targets import Kind, Target
from nico_gaze.scene.workspace import TableObject, read_workspace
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
        targets = rig.targets(scene.objects, rig.neck.neck.camera_poses(np.array([yaw, 0])), {})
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


def test_an_object_moves_with_its_frame_and_goes_while_that_is_unknown():
    hand = TableObject(id="hand", frame="palm", position=(0.1, 0, 0))
    rig = Rig({}, read_workspace(DEMO / "workspace.yaml").model_copy(update={"objects": (hand,)}), Settings())
    palms = {0: Pose(np.eye(3), np.zeros(3)), 1: Pose(np.diag([-1.0, -1, 1]), np.ones(3)), 2: None}
    rig.follow(SimpleNamespace(lookup=lambda parent, child, stamp, age: palms[stamp]))
    scene = Scene(rig, Settings())
    for now, expected in enumerate([pytest.approx([0.1, 0, 0]), pytest.approx([0.9, 1, 1]), None]):
        scene.advance(now)
        assert scene.objects.position_of("hand") == expected


def test_boxes_are_placed_through_the_lens_and_two_of_a_kind_keep_their_ids():
    scene, rig = scene_of(DEMO)
    rig.seen_through["left"], to_camera = LENS, rig.workspace.fixed_poses["left"].inverse()

    def ball(x, y):
        ray = to_camera.apply(np.array([x, y, 0.03]))
        reach = LENS.focal[0] * 0.03 / np.linalg.norm(ray)
        return Change("ball", box=(*LENS.project(ray) - reach, *LENS.project(ray) + reach), is_kind=True)

    for changes in ([ball(0.5, 0.2), ball(0.6, -0.1)], [ball(0.58, -0.1), ball(0.5, 0.15)]):
        scene.report(Report(changes, frame_id="left_eye_optical"), now=1)
    assert scene.objects.positions[-2:] == pytest.approx(np.array([[0.5, 0.15, 0.03], [0.58, -0.1, 0.03]]), abs=0.004)
    assert scene.objects.ids[-2:] == ("ball", "ball_2")


@pytest.mark.parametrize("sign", ["down", "up"])
def test_aiming_keeps_to_the_limits_and_on_request_to_the_face(sign):
    workspace = read_workspace(NECK / "workspace.yaml")
    neck = workspace.neck.model_copy(update={"positive_pitch": sign})
    aimer = Aimer(Rig({"left": LENS}, workspace.model_copy(update={"neck": neck}), Settings()))
    face, far, near = np.array([0.9, 0, 0.4]), np.array([0.7, 0.2, 0]), np.array([0.25, 0, 0])
    aim = aimer.aim(far, face)
    left, right = neck.kinematics.camera_poses(np.array(aim.angles)).values()
    assert degrees_between(left.rotation[:, 2], far - (left.position + right.position) / 2) < 0.01
    assert (aim.reached, aim.target_in_view) == (True, True)
    free, careful = aimer.aim(near, face), aimer.aim(near, face, keep_face=True)
    assert (abs(free.angles[1]), free.reached, free.face_in_view) == pytest.approx((0.7, False, False))
    assert careful.face_in_view
    assert 0.3 < abs(careful.angles[1]) < 0.6


def seen_at(position, size=(0.05, 0.05, 0.05)):
    return Target("", Kind.UNNAMED, Pose(np.eye(3), np.array(position)), size, doubt=0.01, by_sight=True)


def test_unnamed_things_are_kept_apart_and_are_never_a_listed_object():
    scene, _ = scene_of(DEMO)
    ball, listed = scene.objects.position_of("green_ball"), scene.objects.ids
    misplaced, tall = seen_at(ball + [0.05, 0.04, 0]), seen_at(ball + [0, 0, 0.1], (0.07, 0.07, 0.24))
    phone, cup = seen_at([0.45, 0.1, 0.02]), seen_at([0.7, 0.45, 0.04])
    scene.sight([misplaced, tall, phone, cup])
    unnamed = scene.unnamed
    assert (unnamed.each, scene.objects.ids) == ((phone, cup), listed)
    scene.report(Report([Change("pen", (0.1, -0.5, 0))]), now=0)
    assert scene.unnamed is unnamed
    scene.report(Report([Change("cup", (0.72, 0.43, 0.04))]), now=0)
    assert scene.unnamed.each == (phone,)
    scene.advance(5)
    assert scene.unnamed.each == (phone, cup)


def detected(*detections):
    """The report of a message with the fields of `vision_msgs`. Each detection is its box and its (class, score)s."""
    fields = SimpleNamespace
    entries = [
        fields(id="", bbox=box, results=[fields(hypothesis=fields(class_id=id, score=score)) for id, score in guesses])
        for box, *guesses in detections
    ]
    return report_of(fields(header=fields(stamp=fields(sec=0, nanosec=0), frame_id=""), detections=entries))


def flat_box(left, top, right, bottom):
    centre = SimpleNamespace(position=SimpleNamespace(x=(left + right) / 2, y=(top + bottom) / 2))
    return SimpleNamespace(center=centre, size_x=right - left, size_y=bottom - top)


def solid_box(side):
    position, turn = SimpleNamespace(x=0.5, y=0.1, z=0.05), SimpleNamespace(x=0, y=0, z=0, w=1)
    size = SimpleNamespace(x=side, y=side, z=0.1)
    return SimpleNamespace(center=SimpleNamespace(position=position, orientation=turn), size=size)


TABLE, PERSON, CUP = flat_box(150, 650, 1750, 1080), flat_box(500, 60, 1290, 690), flat_box(700, 800, 780, 890)


@pytest.mark.parametrize(
    ("detections", "expected"),
    [
        ([(TABLE, ("dining table", 0.3)), (PERSON, ("person", 0.9)), (CUP, ("cup", 0.7), ("bowl", 0.2))], {"cup": 0.7}),
        ([(TABLE, ("60", 0.3)), (PERSON, ("0", 0.9)), (CUP, ("41", 0.7))], {"41": 0.7}),
        ([(CUP, (name, 0.9)) for name in ("Person", "dining_table", "diningtable", "Human face", "hand")], {}),
        ([(solid_box(0.1), ("mug", 0.6)), (solid_box(0.9), ("counter", 0.9))], {"mug": 0.6}),
        ([(solid_box(0.1), ("mug", 0.0)), (solid_box(0.1),)], {"mug": 1, "object": 1}),
        ([(CUP, ("cup", np.nan)), (CUP, ("bowl", -2.0)), (CUP, ("cell phone", 0.5))], {"cell phone": 0.5}),
    ],
    ids=["names", "numbers", "small boxes", "3d", "no score or class", "odd scores"],
)
def test_a_detectors_score_is_the_confidence_and_people_and_furniture_are_no_objects(detections, expected):
    scene, rig = scene_of(DEMO)
    rig.seen_through["left"] = LENS
    scene.report(detected(*detections), now=1)
    assert {thing.id: thing.confidence for thing in scene.objects.each[6:]} == expected
