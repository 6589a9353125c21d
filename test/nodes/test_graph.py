"""What comes out of the built nodes, and how a lab steers them."""

import signal
import subprocess
import time

import numpy as np
import pytest
from geometry_msgs.msg import PointStamped
from paper_weights import flagged, retinaface_weights, sixdrepnet_weights
from rcl_interfaces.srv import SetParameters
from rclpy.parameter import Parameter
from rclpy.serialization import serialize_message
from ros_graph import FILES, STEREO, header, raw_image
from scipy.spatial.transform import Rotation
from sensor_msgs.msg import Image, JointState
from std_srvs.srv import SetBool
from support import (
    CONFIG,
    DEMO,
    LENS,
    NECK,
    ROOT,
    STEADY,
    TRUTH,
    degrees_between,
    demo_pipeline,
    looking_at,
    tag_picture,
)
from visualization_msgs.msg import MarkerArray

from nico_gaze import msg
from nico_gaze.evaluation.scenes import read_truth
from nico_gaze.geometry.pose import Pose
from nico_gaze.media.sources import file_frames
from nico_gaze.nodes import messages
from nico_gaze.nodes.messages import from_point, point
from nico_gaze.nodes.outputs.markers import ATTENDED
from nico_gaze.nodes.parameters import CAMERA, EXAMPLE, PIPELINE

YELLOW = TRUTH[STEADY["yellow_ball"]]
SEPARATE = ["gaze_undistort", "gaze_face", "gaze_head_pose", "gaze_estimator", "gaze_attention"]


@pytest.fixture
def bare_table(tmp_path):
    workspace = demo_pipeline().workspace.model_copy(update={"objects": ()})
    (tmp_path / "bare.yaml").write_text(workspace.model_dump_json(exclude_defaults=True))
    return tmp_path / "bare.yaml"


@pytest.mark.parametrize("executables", [["gaze_pipeline"], SEPARATE], ids=["one process", "separate processes"])
def test_every_topic_agrees_with_the_python_api(graph, executables):
    for executable in executables:
        graph.start(executable, **STEREO, self_calibration="false")
    kinds = {
        "faces": msg.FaceArray,
        "head_poses": msg.HeadPoseArray,
        "estimate": msg.GazeEstimate,
        "table_point": PointStamped,
        "markers": MarkerArray,
    }
    heard = {
        name: graph.listen(f"gaze/{name}", kind)
        for name, kind in (kinds | {"overlay": Image, "left/image_rect": Image}).items()
    }
    left, right = looking_at("yellow_ball"), looking_at("yellow_ball", "right")
    graph.until(lambda: all(heard.values()), graph.show(left=left, right=right), timeout=60)

    pair = {"left": raw_image(left), "right": raw_image(right)}
    stamps = iter(range(100, 10000, 10))  # so far apart that nothing is smoothed or carried over

    def send():
        stamp = next(stamps)
        for topic, image in pair.items():
            image.header = header(stamp)
            graph.publish(topic, image)
        graph.wait(0.1)

    found = graph.next("gaze/estimate", send, lambda m: 150 < m.header.stamp.sec < 10000 and m.eye_distance)
    attention = graph.next("gaze/attention", send, lambda m: m.people).people[0]
    expected = demo_pipeline().process(left, 0.0, right).people[0]
    assert found.header.frame_id == "table"
    assert [*from_point(found.origin), *from_point(found.direction)] == pytest.approx(
        [*expected.origin, *expected.direction], abs=1e-4
    )
    assert (found.yaw, found.pitch, found.sigma, found.sigma_yaw, found.sigma_pitch) == pytest.approx(
        (expected.yaw, expected.pitch, expected.sigma, expected.sigma_yaw, expected.sigma_pitch), abs=1e-4
    )
    assert dict(zip(attention.targets, attention.probabilities, strict=True))["yellow_ball"] == pytest.approx(
        expected.probability, abs=1e-3
    )
    assert attention.table_covariance == pytest.approx(expected.table_covariance.ravel(), rel=1e-2)
    assert from_point(graph.next("gaze/table_point", send).point) == pytest.approx(expected.table_point, abs=1e-3)
    assert max(len(serialize_message(m)) for m in heard["faces"] + heard["head_poses"]) < 70_000

    # The workspace's markers reach a new subscriber only with their next repeat.
    markers = graph.next("gaze/markers", send, lambda m: m.markers[0].ns == "table").markers
    assert "yellow_ball" in {marker.text for marker in markers if marker.color.r == pytest.approx(ATTENDED[0])}
    markers += graph.next("gaze/markers", send, lambda m: m.markers[0].ns != "table").markers
    drawn = {"table", "objects", "labels", "robot", "heads", "rays", "table_points", "ellipses"}
    assert {marker.ns for marker in markers} == drawn
    assert (heard["left/image_rect"][0].width, heard["overlay"][0].height) == (1920, 540)


def test_the_neck_turns_and_then_its_joints_stop(graph):
    graph.start("gaze_pipeline", camera_file=DEMO / "left.yaml", workspace_file=NECK / "workspace.yaml", timeout=10)
    for number, (truth, frame) in enumerate(zip(read_truth(NECK), file_frames(NECK / "left.mp4"), strict=True)):
        image, stamp = raw_image(frame.image), header(50 + number / 4)
        image.header = stamp
        joints = JointState(header=stamp, name=["head_z", "head_y"], position=truth["joints"])
        # NICO's joints come at 50 Hz, so a reading is there before its image.
        graph.wait(0.3, lambda: graph.publish("joints", joints))

        def send():
            graph.publish("joints", joints)
            graph.publish("left", image)

        result = graph.next(
            "gaze/estimates", send, lambda m: m.located and m.estimates and m.header.stamp == stamp.stamp
        )
        assert degrees_between(from_point(result.estimates[0].direction), truth["direction"]) < 7
        graph.attends("yellow_ball", send)
    stale = graph.show(left=frame.image)
    graph.diagnoses("publish head_z and head_y", stale)
    result = graph.next("gaze/attention", stale)
    assert (result.header.frame_id, result.people[0].on_table, result.people[0].target) == (
        "left_eye_optical",
        False,
        "",
    )


def test_objects_are_added_moved_removed_and_expire(graph, bare_table):
    graph.start("gaze_pipeline", camera_file=DEMO / "left.yaml", workspace_file=bare_table, object_lifetime=0.5)
    show = graph.show(left=looking_at("yellow_ball"))
    in_camera = demo_pipeline().workspace.fixed_poses["left"].inverse().apply(np.array(YELLOW["target"]))

    def report(id, position, frame="", lifetime=-1.0, remove=False):
        objects = [msg.TableObject(id=id, position=point(position), remove=remove)]
        return lambda: (
            graph.publish(
                "gaze/objects", msg.TableObjectArray(header=header(0, frame), lifetime=lifetime, objects=objects), 5
            ),
            show(),
        )

    graph.attends("cup", report("cup", YELLOW["target"]))
    graph.attends("", report("cup", (0.3, -0.4, 0)))
    graph.attends("cup", report("cup", in_camera, "left_eye_optical"))
    graph.wait(1, show)
    graph.attends("cup", timeout=0)
    graph.attends("", report("cup", (0, 0, 0), remove=True))
    graph.attends("pen", report("pen", YELLOW["target"], "table", lifetime=0.0))
    graph.attends("", show, timeout=2)
    graph.diagnoses("object `pen` ignored", report("pen", (float("nan"), 0, 0)))
    graph.diagnoses("no transform from `moon`", report("pen", YELLOW["target"], "moon"))


def test_a_tagged_object_is_found_and_attended(graph, bare_table):
    bare_table.write_text(
        bare_table.read_text()[:-1] + ', "tagged_objects": [{"id": "box", "tag": 3, "tag_size": 0.05}]}'
    )
    graph.start("gaze_pipeline", camera_file=DEMO / "left.yaml", workspace_file=bare_table)
    reports = graph.listen("gaze/targets", msg.TargetArray)
    on_top = Pose(Rotation.from_euler("z", 0.3).as_matrix(), YELLOW["target"] + np.array([0, 0, 0.025]))
    seen = demo_pipeline().workspace.fixed_poses["left"].inverse() @ on_top
    image, (x, y) = looking_at("yellow_ball"), LENS.project(seen.position).astype(int)
    image[y - 70 : y + 70, x - 90 : x + 90] = tag_picture(3, 0.05, seen, LENS)[y - 70 : y + 70, x - 90 : x + 90]
    graph.attends("box", graph.show(left=image))
    graph.until(lambda: reports and reports[-1].targets)
    assert from_point(reports[-1].targets[0].pose.position) == pytest.approx(YELLOW["target"], abs=0.015)


def test_pause_parameters_remapping_diagnostics_and_ctrl_c(graph):
    process = graph.start(
        "gaze_pipeline",
        "left:=eye",
        camera_file=CONFIG / "see3cam_zoom200.yaml",
        workspace_file=FILES["workspace_file"],
    )
    show = graph.show(eye=looking_at("yellow_ball"))
    graph.attends("yellow_ball", show)
    figures = {"left images (Hz)", "results (Hz)", "latency (ms)", "face (ms)", "gaze (ms)"}
    # An entry that goes out during the very first frame holds only a part of that frame's figures.
    graph.until(lambda: figures <= {entry.key for entry in graph.diagnoses("nominal calibration", show).values})

    for paused, target in ((True, ""), (False, "yellow_ball")):
        assert graph.call("gaze/pause", SetBool, SetBool.Request(data=paused)).success
        graph.attends(target, show)

    def accepts(name, value):
        request = SetParameters.Request(parameters=[Parameter(name, value=value).to_parameter_msg()])
        return graph.call("gaze_pipeline/set_parameters", SetParameters, request).results[0].successful

    assert [accepts("min_probability", 2.0), accepts("camera", "right"), accepts("switch_time", 2)] == [
        False,
        False,
        True,
    ]
    graph.attends("yellow_ball", show)
    start = time.monotonic()
    graph.attends("robot", graph.show(eye=looking_at("robot")))
    assert time.monotonic() - start > 1.9

    process.send_signal(signal.SIGINT)
    graph.attends("", timeout=2)
    assert process.wait(10) == 0


@pytest.mark.parametrize(
    ("parameters", "words"),
    [
        ({"camera_file": "gone.yaml"}, "gone.yaml: No such file"),
        ({"camera": "middle"}, "left, right, stereo"),
        ({"neck_degrees": "level"}, "YAW,PITCH"),
        ({"timeout": -1}, "timeout"),
        ({"camera_fle": "left.yaml"}, "did you mean camera_file"),
    ],
)
def test_a_wrong_parameter_is_one_line(graph, parameters, words):
    assert graph.start("gaze_pipeline", **parameters).wait(30) == 1
    (line,) = graph.log.read_text().splitlines()
    assert words in line


def test_the_demo_plays_to_its_end(tmp_path):
    done = subprocess.run(
        [ROOT / "scripts/demo.sh", tmp_path / "demo.mp4"], capture_output=True, text=True, timeout=120
    )
    assert "8 of 8 looks" in done.stdout, done.stdout + done.stderr
    assert (tmp_path / "demo.mp4").stat().st_size > 100_000


def test_every_parameter_is_documented():
    page = (ROOT / "docs/ros.md").read_text()
    assert [name for name in PIPELINE | CAMERA | EXAMPLE if f"`{name}`" not in page] == []


def test_the_papers_preset_crosses_between_processes(graph, tmp_path):
    weights = {
        "face_weights": retinaface_weights(tmp_path / "face.onnx"),
        "head_weights": sixdrepnet_weights(tmp_path / "head.pth", 0, 30, 0),
    }
    for stage in ("face", "head_pose", "estimator"):
        graph.start(f"gaze_{stage}", preset="paper", **weights, **FILES)
    (estimate,) = graph.next("gaze/estimates", graph.show(left=flagged()), lambda m: m.estimates).estimates
    head = messages.from_pose(estimate.head_pose.position, estimate.head_pose.orientation)
    assert head.rotation[1, 0] == pytest.approx(0.5, abs=0.15)  # image left is the table's +y
