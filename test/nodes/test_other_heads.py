"""A head that is not NICO's, in the real graph."""

import time

import numpy as np
import pytest
from geometry_msgs.msg import TransformStamped, Vector3
from nico_gaze.srv import LookAt
from ros_graph import header
from support import DEMO, STEADY, TRUTH, looking_at
from visualization_msgs.msg import MarkerArray

from nico_gaze.nodes import messages
from nico_gaze.nodes.client import GazeClient

YELLOW, RED = (np.array(TRUTH[STEADY[name]]["target"]) for name in ("yellow_ball", "red_ball"))


def test_the_face_is_drawn_and_a_client_gets_a_point(graph, tmp_path):
    text = (DEMO / "workspace.yaml").read_text().replace("0.567, 0.216", "0.1, -0.55")
    (tmp_path / "w.yaml").write_text(f"{text}robot: {{position: {YELLOW.tolist()}, size: [0.08, 0.08, 0.08]}}\n")
    graph.start("gaze_pipeline", lab=DEMO, workspace_file="w.yaml")
    graph.listen("gaze/markers", MarkerArray)
    graph.attends("robot", show := graph.show(left=looking_at("yellow_ball")))
    drawn = graph.next("gaze/markers", show, lambda array: array.markers[-1].ns != "labels").markers
    (face,) = [marker for marker in drawn if marker.ns.startswith("robot") and marker.color.g == 1]
    assert messages.from_point(face.pose.position) == pytest.approx(YELLOW)

    with GazeClient(graph.namespace) as gaze:
        aim = gaze.look_at("red_ball", frame_id="table")
    assert (aim.point.header.frame_id, aim.joints.name) == ("table", [])
    assert messages.from_point(aim.point.point) == pytest.approx(RED)


def test_the_first_request_for_a_tf_frame_is_answered(graph):
    tf2_ros = pytest.importorskip("tf2_ros", reason="needs a full ROS install")
    graph.start("gaze_pipeline", lab=DEMO)  # with fixed cameras, it does not listen to TF
    broadcaster, head = tf2_ros.TransformBroadcaster(graph.node), TransformStamped(child_frame_id="head")
    head.transform.translation = Vector3(z=0.5)

    def place():
        head.header = header(time.time(), "table")
        broadcaster.sendTransform(head)

    def ask(frame_id):
        return graph.call("gaze/look_at", LookAt, LookAt.Request(target="red_ball", frame_id=frame_id))

    with graph.repeating(30, place):
        assert messages.from_point(ask("head").point.point) == pytest.approx(RED - [0, 0, 0.5])
        assert "publish TF from table" in ask("haed").message
