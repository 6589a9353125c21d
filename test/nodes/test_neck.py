"""A neck without ROS 1, and a computer that is slower than its camera."""

import math
import time

import pytest
from ros_graph import DEMO_JOINTS, ON_A_NECK, header
from sensor_msgs.msg import JointState
from std_srvs.srv import SetBool
from support import looking_at

from nico_gaze.errors import GazeError
from nico_gaze.nodes.neck_publisher import NeckPublisher


def neck(graph, rate, read=DEMO_JOINTS.get):
    return NeckPublisher(lambda joint: math.degrees(read(joint)), f"{graph.namespace}/joints", rate=rate)


def located(graph, show, count):
    estimates = graph.heard["gaze/estimates"]
    estimates.clear()
    graph.until(lambda: len(estimates) >= count, show)
    return [message.located for message in estimates]


def test_a_still_neck_is_two_angles(graph):
    degrees = ",".join(str(math.degrees(angle)) for angle in DEMO_JOINTS.values())
    graph.start("gaze_pipeline", neck_degrees=degrees, **ON_A_NECK)
    graph.attends("purple_ball", graph.show(left=looking_at("purple_ball")))


def test_joints_at_4_hz_place_every_frame_until_the_neck_turns(graph):
    graph.start("gaze_pipeline", **ON_A_NECK)
    show = graph.show(left=looking_at("yellow_ball"))
    with neck(graph, 4):
        graph.attends("yellow_ball", show)
        graph.wait(0.6, show)
        assert all(located(graph, show, 20))
    with neck(graph, 4, lambda joint: math.sin(2 * time.time())):
        graph.wait(1, show)
        assert sum(located(graph, show, 20)) < 8


@pytest.mark.parametrize(("seconds", "frames"), [(0.04, 25), (0.4, 5)])
def test_a_turning_necks_joints_do_not_wait_behind_slow_frames(graph, seconds, frames):
    graph.start("gaze_pipeline", slowed=seconds, **ON_A_NECK)
    show = graph.show(left=looking_at("yellow_ball"))
    nodding = neck(graph, 50, lambda joint: DEMO_JOINTS[joint] + 0.03 * math.sin(9 * time.time()))
    with nodding, graph.repeating(30, show):
        graph.next("gaze/estimates", None, lambda message: message.located)
        assert sum(located(graph, None, frames)) >= 0.9 * frames


def test_a_service_answers_in_the_middle_of_a_frame(graph):
    graph.start("gaze_pipeline", slowed=3, **ON_A_NECK)
    show = graph.show(left=looking_at("robot"))
    graph.next("gaze/estimates", show)
    graph.heard["gaze/estimates"].clear()
    assert graph.call("gaze/pause", SetBool, SetBool.Request(data=True)).success
    assert graph.heard["gaze/estimates"] == []


def test_the_neck_publisher_sends_radians_and_outlives_a_bad_reading(graph):
    readings = iter([90, -45, None])  # the first two are its trial
    heard = graph.listen("joints", JointState)
    with NeckPublisher(lambda joint: next(readings, {"head_z": 90, "head_y": -45}[joint]), f"{graph.namespace}/joints"):
        graph.until(lambda: heard)
    assert dict(zip(heard[0].name, heard[0].position, strict=True)) == {"head_z": math.pi / 2, "head_y": -math.pi / 4}
    assert heard[0].header.stamp.sec == pytest.approx(header(time.time()).stamp.sec, abs=30)
    with pytest.raises(KeyError):
        NeckPublisher({}.__getitem__)


class Motion:
    """As nicomotion's, which gives 0.0 for a joint that it does not have."""

    def __init__(self, **angles):
        self.angles = angles

    def getAngle(self, joint):
        return self.angles.get(joint, 0.0)

    def getJointNames(self):
        return list(self.angles)


def test_a_missing_joint_is_never_published_as_straight_ahead(graph):
    for robot, words in ((Motion(head_z=5.0), "no joint `head_y`"), (Motion(head_z=math.nan), "no angle")):
        with pytest.raises(GazeError, match=words):
            NeckPublisher(robot.getAngle)
    heard, robot = graph.listen("joints", JointState), Motion(head_z=0.0, head_y=90.0)
    with NeckPublisher(robot.getAngle, f"{graph.namespace}/joints"):
        graph.until(lambda: heard)
        del robot.angles["head_y"]
        graph.wait(0.2)
    assert {tuple(message.position) for message in heard} == {(0.0, math.pi / 2)}
