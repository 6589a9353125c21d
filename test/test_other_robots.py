"""A robot whose face is not at its camera, and whose head is not NICO's."""

import json

import cv2
import numpy as np
import pytest
from bags import Bag
from scipy.spatial.transform import Rotation
from support import DEMO, LENS, NECK, STEADY, TRUTH, demo_pipeline, looking_at, run, tick

from nico_gaze import GazePipeline
from nico_gaze.attention.stage import AttentionStage
from nico_gaze.errors import GazeError
from nico_gaze.geometry.pose import IDENTITY, Pose
from nico_gaze.media.recorded_transforms import RecordedTransforms
from nico_gaze.people.stage import Gazes
from nico_gaze.scene.rig import Rig
from nico_gaze.scene.scene import Scene
from nico_gaze.scene.workspace import RobotFace, read_workspace
from nico_gaze.settings import Settings
from nico_gaze.yaml_files import write_yaml

WORKSPACE = read_workspace(DEMO / "workspace.yaml")
CAMERA = WORKSPACE.fixed_poses["left"]
PLACES = {thing.id: np.array(thing.position) for thing in WORKSPACE.objects}


def with_face(workspace=WORKSPACE, **face):
    """The robot stands where the yellow ball was."""
    objects = tuple(thing for thing in workspace.objects if thing.id != "yellow_ball")
    return workspace.model_copy(update={"robot": RobotFace(**face), "objects": objects})


def facing(position, target):
    forward = np.subtract(target, position)
    return Pose(Rotation.align_vectors([forward], [[1, 0, 0]])[0].as_matrix(), np.array(position, float))


def transforms(tmp_path, **frames):
    bag, recorded = Bag(tmp_path, 2), RecordedTransforms()
    bag.write = lambda _, __, message: recorded.add(message, static=True)
    for name, pose in frames.items():
        bag.add_transform("/tf_static", 0.0, "table", name, pose)
    bag.close()
    return recorded


def test_eye_contact_is_with_the_face_and_not_with_the_camera(tmp_path, capsys):
    write_yaml(workspace := tmp_path / "w.yaml", with_face(position=tuple(PLACES["yellow_ball"]), size=(0.08,) * 3))
    pipeline = GazePipeline.from_files(lab=DEMO, workspace=workspace)
    result = pipeline.process(looking_at("yellow_ball"), 0.0)
    assert "eye_contact_started" in [event.kind for event in result.events]
    assert result.focus(result.primary) == pytest.approx(PLACES["yellow_ball"])
    pipeline.reset()
    assert pipeline.process(looking_at("robot"), 0.0).attended is None

    cv2.imwrite(str(still := tmp_path / "a.png"), looking_at("yellow_ball"))
    run("validate", still, "--lab", DEMO, "--workspace", workspace, "--targets", "robot")
    right, degrees = capsys.readouterr().out.splitlines()[1].split()[1:3]
    assert right == "100%"
    assert float(degrees.rstrip("°")) < 7


@pytest.mark.parametrize(
    ("face", "expected"),
    [
        (None, "green_ball"),
        ({"frame": "head"}, "red_ball"),
        ({"frame": "lost"}, ""),
        ({"frame": "left_eye_optical", "position": (0, 0, 0.1)}, "green_ball"),
        ({"position": (0, 0.3, 0.4)}, ""),
    ],
)
def test_the_robots_own_target_is_where_its_head_points(tmp_path, face, expected):
    forward = facing(CAMERA.position, PLACES["green_ball"] + [0, 0.01, 0])
    camera = Pose(forward.rotation @ [[0, 0, 1], [-1, 0, 0], [0, -1, 0]], forward.position)
    rig = Rig({"left": LENS}, with_face(**face) if face else WORKSPACE, Settings(pose_source="tf"))
    rig.follow(transforms(tmp_path, head=facing((0, 0.3, 0.4), PLACES["red_ball"]), left_eye_optical=camera))
    stage, objects = AttentionStage(rig, Settings()), Scene(rig, Settings()).objects
    results = [stage.attend(Gazes(tick(n / 10), "table", True, {"left": camera}, [], ()), objects) for n in range(5)]
    assert results[-1].robot_target == expected


def test_the_second_pass_has_the_face_where_it_was_at_the_time(tmp_path):
    write_yaml(workspace := tmp_path / "w.yaml", with_face(frame="head", size=(0.08,) * 3))
    bag = Bag(tmp_path, 2)
    bag.add_transform("/tf_static", 1.0, "table", "left_eye_optical", CAMERA)
    for time, place in ((1.0, PLACES["yellow_ball"]), (1.1, PLACES["yellow_ball"]), (1.2, np.array([0, -1, 0.5]))):
        bag.add_transform("/tf", time, "table", "head", Pose(IDENTITY.rotation, place))
        bag.add_image("/nico/vision/left", time, looking_at("yellow_ball"))
    bag.close()
    options = ["--lab", DEMO, "--workspace", workspace, "--pose-source", "tf", "--second-pass"]
    run("run", bag.path, *options, "--output", output := tmp_path / "out.jsonl")
    first = json.loads(output.read_text().splitlines()[0])
    assert first["people"][0]["attended"] == "robot"


@pytest.mark.parametrize("is_published", [True, False])
def test_a_bag_with_fixed_cameras_places_the_face_by_tf_or_says_that_it_cannot(tmp_path, capsys, is_published):
    write_yaml(workspace := tmp_path / "w.yaml", with_face(frame="head", size=(0.08,) * 3))
    bag = Bag(tmp_path, 2)
    if is_published:
        bag.add_transform("/tf_static", 1.0, "table", "head", Pose(IDENTITY.rotation, PLACES["yellow_ball"]))
    bag.add_image("/nico/vision/left", 1.1, looking_at("yellow_ball"))
    bag.close()
    run("run", bag.path, "--lab", DEMO, "--workspace", workspace)
    results, problems = capsys.readouterr()
    assert (json.loads(results)["people"][0]["attended"] == "robot") == is_published
    assert ("publish TF from table to head" in problems) != is_published


def test_look_at_gives_a_point_in_any_frame_without_a_neck(tmp_path):
    pipeline, head = demo_pipeline(), facing((0, 0.3, 0.4), PLACES["red_ball"])
    pipeline.rig.follow(transforms(tmp_path, head=head))
    assert pipeline.look_at("red_ball", frame_id="table").point == pytest.approx(PLACES["red_ball"])
    aim = pipeline.look_at("red_ball", keep_face=True, frame_id="head")
    assert aim.point == pytest.approx([np.linalg.norm(PLACES["red_ball"] - head.position), 0, 0], abs=1e-6)
    assert (aim.frame_id, aim.joints, aim.degrees) == ("head", (), ())
    with pytest.raises(GazeError, match="publish TF from table"):
        pipeline.look_at("red_ball", frame_id="haed")
    with pytest.raises(GazeError, match="needs a neck"):  # or a caller who wants angles would turn nothing, in silence
        pipeline.look_at("red_ball")

    raised = Pose(CAMERA.rotation, CAMERA.position + [0, 0, 0.1])
    pipeline.process(looking_at("robot"), 5.0, poses={"left": raised})
    aim = pipeline.look_at(frame_id="left_eye_optical")
    assert aim.point == pytest.approx(CAMERA.inverse().apply(np.array(TRUTH[STEADY["robot"]]["origin"])), abs=0.06)
    assert aim.stamp == 5.0


def test_a_neck_gets_its_angles_beside_the_point():
    rig = Rig({"left": LENS}, read_workspace(NECK / "workspace.yaml"), Settings())
    stage, objects = AttentionStage(rig, Settings()), Scene(rig, Settings()).objects
    plain, framed = (stage.look_at("white_ball", False, objects, frame_id) for frame_id in ("", "table"))
    assert plain == framed
    assert len(plain.angles) == 2
    assert plain.point == pytest.approx(objects.position_of("white_ball"))
