"""A pointing hand, from the image through every process to the guide's behaviour."""

import re
import time
from concurrent.futures import ThreadPoolExecutor

import pytest
from pointing_film import POINTING, pictures
from rcl_interfaces.srv import SetParameters
from rclpy.parameter import Parameter
from rclpy.time import Time
from std_srvs.srv import SetBool
from support import ROOT
from visualization_msgs.msg import MarkerArray

from nico_gaze import msg
from nico_gaze.errors import GazeError
from nico_gaze.nodes.client import GazeClient
from nico_gaze.nodes.hand_messages import from_hands, hands
from nico_gaze.nodes.stamps import seconds

POINTS_AND_LOOKS_AT_THE_ROBOT = "5"


def hand_me_that_one(namespace):
    """Runs the guide's program, and gives what it says last."""
    guide = (ROOT / "docs/behaviours.md").read_text().partition("## Hand me that one")[2]
    code, said = re.search(r"```python\n(.*?)```", guide, re.DOTALL)[1], []
    exec(code.replace("GazeClient()", f"GazeClient({namespace!r})"), {"input": str, "print": lambda *w: said.append(w)})
    return " ".join(said[-1])


def test_a_hand_crosses_every_process_and_ends_with_a_pause(graph):
    for stage in ("face", "head_pose", "estimator", "attention", "tags"):
        graph.start(f"gaze_{stage}", hands=True, timeout=2, lab=POINTING)
    published, seen = (graph.listen(topic, msg.HandArray) for topic in ("gaze/hands", "gaze/seen_hands"))
    events, show = (
        graph.listen("gaze/events", msg.GazeEvent),
        graph.show(left=pictures(POINTS_AND_LOOKS_AT_THE_ROBOT)[0]),
    )
    graph.listen("gaze/markers", MarkerArray)
    graph.until(lambda: any(event.hand for event in events), show, timeout=60)
    graph.next("gaze/markers", show, lambda m: {"hands", "pointing", "gestures"} <= {one.ns for one in m.markers})

    def while_shown(call, *arguments):
        graph.until((job := thread.submit(call, *arguments)).done, show)
        return job.result()

    with GazeClient(graph.namespace) as gaze, ThreadPoolExecutor(1) as thread:
        (hand,) = (hand for hand in while_shown(gaze.hands) if hand.target)
        target = next(iter(hand.probabilities))  # whether it is the right one is for the tests of the stage
        assert (hand.gesture, hand.target, hand.person) == ("pointing", target, 1)
        assert while_shown(hand_me_that_one, graph.namespace) == f"Here is the {target}, going by your pointing."
        assert while_shown(gaze.referent, Time(seconds=time.time() - 1), time.time(), [target], None).target == target
        for wrong in ({"candidates": ["pear"]}, {"start": 0}, {"end": "now"}, {"person": -1}):
            with pytest.raises(GazeError):
                while_shown(lambda: gaze.referent(**wrong))

    assert hands(from_hands(published[-1]), published[-1].header) == published[-1]
    looks = [seconds(message.hands[0].stamp) for message in seen if message.hands]
    assert len(set(looks)) == len(looks) > 1
    listeners = graph.node.get_subscriptions_info_by_topic(f"{graph.namespace}/gaze/hands")
    assert "gaze_estimator" in {listener.node_name for listener in listeners}

    graph.call(
        "gaze_attention/set_parameters",
        SetParameters,
        SetParameters.Request(parameters=[Parameter("timeout", value=0.1).to_parameter_msg()]),
    )
    graph.call("gaze/pause", SetBool, SetBool.Request(data=True))
    graph.until(lambda: not published[-1].hands and events[-1].kind.endswith(("ended", "left")), show)
    gestures = [(event.kind, event.target) for event in events if event.hand == hand.id]
    assert gestures[-2:] == [("pointing_started", target), ("pointing_ended", target)]
