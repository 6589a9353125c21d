"""`gaze/events`. It is reliable and deep, so that a slow subscriber loses none."""

from collections.abc import Sequence

from rclpy.duration import Duration

from nico_gaze import msg
from nico_gaze.attention.events import Event
from nico_gaze.nodes import messages
from nico_gaze.nodes.base import GazeNode, Part

EVENTS, DEPTH = "gaze/events", 1000


class EventsOutput(Part):
    def __init__(self, node: GazeNode) -> None:
        super().__init__(node)
        self._events = self.publisher(msg.GazeEvent, EVENTS, DEPTH)
        self.opened.callback(self._events.wait_for_all_acked, Duration(seconds=1))

    def publish(self, events: Sequence[Event], frame_id: str) -> None:
        for event in events:
            self._events.publish(messages.event(event, frame_id))
