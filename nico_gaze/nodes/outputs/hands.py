"""Hands as topics: with what they mean for everyone, and as they are seen for the attention stage."""

from collections.abc import Sequence

from rclpy.duration import Duration

from nico_gaze import msg
from nico_gaze.nodes import hand_messages
from nico_gaze.nodes.base import GazeNode, Part
from nico_gaze.nodes.names import SEEN_HANDS
from nico_gaze.nodes.outputs.records import DEPTH
from nico_gaze.nodes.stamps import header
from nico_gaze.scene.hands import Hand


class HandsOutput(Part):
    """Its last message is empty, so that no subscriber is left with a hand."""

    def __init__(self, node: GazeNode, topic: str) -> None:
        super().__init__(node)
        self._hands = self.publisher(msg.HandArray, topic, DEPTH)
        self._frame_id = ""
        node.on_rest(self.clear)

    def publish(self, hands: Sequence[Hand], stamp: float, frame_id: str) -> None:
        self._frame_id = frame_id
        if self._hands.get_subscription_count():
            self._hands.publish(hand_messages.hands(hands, header(stamp, frame_id)))

    def clear(self) -> None:
        self.publish((), self.node.now(), self._frame_id)

    def close(self) -> None:
        self.clear()
        self._hands.wait_for_all_acked(Duration(seconds=1))
        super().close()


class SeenHandsOutput(HandsOutput):
    """The attention stage takes each message for a new look, so the frames between two looks send none."""

    def __init__(self, node: GazeNode) -> None:
        super().__init__(node, SEEN_HANDS)
        self._sent: Sequence[Hand] | None = None

    def publish(self, hands: Sequence[Hand], stamp: float, frame_id: str) -> None:
        if hands is not self._sent:
            super().publish(hands, stamp, frame_id)
        if hands:  # a clearing must not make the last look new again
            self._sent = hands
