"""Hands from the stages in other processes. They go to the scene, as they do within one process."""

from nico_gaze import msg
from nico_gaze.nodes.base import GazeNode, Part
from nico_gaze.nodes.hand_messages import from_hands, from_seen_hands
from nico_gaze.nodes.inputs.upstream import Upstream
from nico_gaze.nodes.names import HANDS, SEEN_HANDS
from nico_gaze.scene.scene import Scene


def follow_seen_hands(node: GazeNode, scene: Scene) -> None:
    """For the attention stage."""

    def take(message: msg.HandArray) -> None:
        scene.seen_hands = from_seen_hands(message)

    Upstream(node, msg.HandArray, SEEN_HANDS, take, "start gaze_tags with hands on, as the launch's hands:=true does")
    node.on_rest(lambda: take(msg.HandArray()))


def follow_hands(node: GazeNode, scene: Scene) -> None:
    """For the gaze stage."""

    def take(message: msg.HandArray) -> None:
        scene.hands = from_hands(message)

    Part(node).subscribe(msg.HandArray, HANDS, take, 1, with_frames=True)
