"""The parts that need `ros2 launch` and `tf2_ros`, which only a full ROS install has."""

import math
import os
import re
import signal
import time

import cv2
import pytest
from geometry_msgs.msg import TransformStamped, Vector3
from rclpy.time import Time
from ros_graph import DEMO_JOINTS, FILES, ON_A_NECK, STEREO, header, needs_launch
from support import DEMO, STEADY, TRUTH, degrees_between, demo_pipeline, looking_at

from nico_gaze import msg
from nico_gaze.nodes import messages
from nico_gaze.nodes.neck_publisher import NeckPublisher
from nico_gaze.people.profile import Profile
from nico_gaze.perception.gaze.model import GazeModel
from nico_gaze.perception.model_files import fetch_models
from nico_gaze.scene.workspace import read_workspace
from nico_gaze.yaml_files import write_yaml

YELLOW = TRUTH[STEADY["yellow_ball"]]


@pytest.fixture
def tf2_ros():
    return pytest.importorskip("tf2_ros", reason="needs a full ROS install")


def test_a_listener_reads_the_rep_155_frames(graph, tf2_ros):
    buffer = tf2_ros.Buffer()
    tf2_ros.TransformListener(buffer, graph.node)
    graph.start("gaze_pipeline", **STEREO)
    frames = ("face_1", "gaze_1", "focus_1", "left_eye_optical", "right_eye_optical")
    show = graph.show(left=looking_at("yellow_ball"), right=looking_at("yellow_ball", "right"))
    graph.until(lambda: all(buffer.can_transform("table", frame, Time()) for frame in frames), show)
    graph.wait(0.5, show)
    found = (buffer.lookup_transform("table", frame, Time()).transform for frame in frames)
    face, gaze, focus, left, _ = (messages.from_pose(transform.translation, transform.rotation) for transform in found)
    assert face.position == pytest.approx(YELLOW["origin"], abs=0.02)
    assert face.rotation[0, 0] < -0.7 < 0.7 < face.rotation[2, 2]
    assert degrees_between(gaze.rotation[:, 2], YELLOW["direction"]) < 7
    assert focus.position == pytest.approx(YELLOW["target"])
    assert left.rotation == pytest.approx(demo_pipeline().workspace.fixed_poses["left"].rotation)


@pytest.mark.parametrize(("seconds", "frames"), [(0.04, 25), (0.4, 5)])
def test_tf_does_not_wait_behind_slow_frames(graph, tf2_ros, seconds, frames):
    graph.start("gaze_pipeline", slowed=seconds, pose_source="tf", left_frame="eye", **FILES)
    broadcaster, estimates = tf2_ros.TransformBroadcaster(graph.node), graph.heard["gaze/estimates"]

    def place():
        broadcaster.sendTransform(TransformStamped(header=header(time.time(), "table"), child_frame_id="eye"))

    with graph.repeating(50, place), graph.repeating(30, graph.show(left=looking_at("robot"))):
        graph.next("gaze/estimates", None, lambda message: message.located)
        estimates.clear()
        graph.until(lambda: len(estimates) >= frames)
    assert sum(message.located for message in estimates) >= 0.9 * frames


def test_the_camera_and_an_object_are_placed_by_tf(graph, tf2_ros):
    graph.start("gaze_pipeline", pose_source="tf", left_frame="eye", **FILES)
    broadcaster, show = tf2_ros.TransformBroadcaster(graph.node), graph.show(left=looking_at("yellow_ball"))
    camera = demo_pipeline().workspace.fixed_poses["left"]
    transform = TransformStamped(child_frame_id="eye")
    transform.transform.translation = messages.point(camera.position, Vector3)
    transform.transform.rotation = messages.quaternion(camera.rotation)
    cup = msg.TableObject(
        id="cup", position=messages.point(camera.inverse().apply(YELLOW["target"] + 0 * camera.position))
    )

    def send(*objects):
        transform.header = header(graph.node.get_clock().now().nanoseconds / 1e9, "table")
        broadcaster.sendTransform(transform)
        graph.publish("gaze/objects", msg.TableObjectArray(header=header(0, "eye"), objects=objects), 5)
        show()

    graph.attends("yellow_ball", send)
    graph.attends("cup", lambda: send(cup, msg.TableObject(id="yellow_ball", remove=True)))
    graph.diagnoses("publish TF from table to eye", show)
    graph.attends("", show)


@needs_launch
@pytest.mark.parametrize(
    "layout",
    [[{}], [{"separate_processes": "true"}], [{"stages": "face"}, {"stages": "head_pose,estimator,attention"}]],
)
def test_the_launch_files(graph, layout):
    topic = f"{graph.namespace}/eye"
    graph.launch(
        "camera.launch.py",
        source=DEMO / "left.mp4",
        topic=topic,
        camera_file=DEMO / "left.yaml",
        namespace=graph.namespace,
    )
    for arguments in layout:
        graph.launch(
            "gaze.launch.py",
            namespace=graph.namespace,
            left_topic=topic,
            workspace_file=DEMO / "workspace.yaml",
            switch_time=0,
            **arguments,
        )
    graph.attends("yellow_ball", timeout=60)


@needs_launch
@pytest.mark.parametrize("rate", [4, 50])
def test_one_launch_plays_both_eyes_to_a_pipeline_on_a_neck(graph, tmp_path, rate):
    workspace = demo_pipeline().workspace
    neck = read_workspace(ON_A_NECK["workspace_file"]).neck
    write_yaml(tmp_path / "lab.yaml", workspace.model_copy(update={"cameras": {}, "neck": neck}))
    files = ON_A_NECK | {"workspace_file": tmp_path / "lab.yaml"}
    joints = f"{graph.namespace}/joints"
    topics = {"left_topic": "left", "right_topic": "right", "joint_topic": joints, "namespace": graph.namespace}
    videos = {"source": DEMO / "left.mp4", "right_source": DEMO / "right.mp4", "loop": "false"}
    with NeckPublisher(lambda joint: math.degrees(DEMO_JOINTS[joint]), joints, rate=rate):
        process = graph.launch("gaze.launch.py", right_camera_file=DEMO / "right.yaml", **files, **topics, **videos)
        graph.until(lambda: process.poll() is not None, timeout=90)
    assert process.returncode == 0
    assert list(filter(None, graph.targets())) == [target for target in STEADY if target != "away"]
    assert "one eye only" not in graph.log.read_text()


@needs_launch
@pytest.mark.parametrize(("victim", "separate"), [("gaze_pipeline", False), ("gaze_face", True)])
def test_a_killed_stage_clears_the_target_and_fails_the_launch(graph, victim, separate):
    arguments = {"namespace": graph.namespace, "left_topic": "left", "separate_processes": separate}
    process, show = graph.launch("gaze.launch.py", **arguments, **FILES), graph.show(left=looking_at("robot"))
    graph.attends("robot", show, timeout=60)
    os.kill(
        int(re.search(rf"{victim}-\d+\]: process started with pid \[(\d+)", graph.log.read_text())[1]), signal.SIGKILL
    )
    graph.attends("", show)
    assert process.wait(30) == 1


@needs_launch
def test_the_demo_launch_file(graph):
    assert graph.launch("demo.launch.py", rviz="false").wait(120) == 0
    assert "8 of 8 looks" in graph.log.read_text()


@needs_launch
def test_every_launch_argument_reaches_its_node(graph, tmp_path):
    (workspace := tmp_path / "my lab.yaml").write_text(
        (DEMO / "workspace.yaml").read_text() + "tagged_objects: [{id: cup, tag: 0}]\n"
    )
    (params := tmp_path / "p.yaml").write_text("\ufeff/**:\r\n  ros__parameters: {blink_time: 1, timeout: 25e-1}\r\n")
    write_yaml(tmp_path / "me.yaml", Profile(offset=(0, 0), gaze_model=GazeModel("synthetic").fingerprint))
    eyes = {f"{eye}_topic": f"{graph.namespace}/{eye}" for eye in ("left", "right")}
    given = STEREO | eyes | {"workspace_file": workspace, "person_file": tmp_path / "me.yaml", "use_sim_time": True}
    given |= {"gaze_model": "synthetic", "face_model": "mesh", "head_model": "mesh", "preset": "paper"}
    given |= {"models_folder": fetch_models(), "pose_source": "fixed", "left_frame": "l", "right_frame": "r"}
    given |= {"max_pose_age": 0.2, "publish_tf": False, "min_probability": 0.4, "switch_time": 0.2, "timeout": 3.0}
    given |= {"object_lifetime": 9.0, "hands": True}
    graph.launch("gaze.launch.py", namespace=graph.namespace, tags=True, tag_rate=1, params_file=params, **given)
    for eye in ("left", "right"):
        cv2.imwrite(str(still := tmp_path / f"{eye}.jpg"), looking_at("robot", eye))
        camera = {"source": still, "topic": eyes[f"{eye}_topic"], "width": 1920, "height": 1080}
        graph.launch("camera.launch.py", eye=eye, namespace=graph.namespace, zoom=200, rate=5, **camera)
    (estimate,) = graph.next("gaze/estimates", None, lambda m: m.estimates).estimates
    assert estimate.personalised

    def values(node, *names):
        return [str(value) for value in graph.parameters(node, *names)]

    assert values("gaze_pipeline", *given, "blink_time") == [*map(str, given.values()), "1"]
    assert values("gaze_pipeline", "tag_rate") == ["1.0"]
    assert values("gaze_camera_right", "frame_id", "zoom") == ["right_eye_optical", "200"]
