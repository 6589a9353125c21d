"""All that is published about attention, and its clearing when the frames stop."""

import time
from collections.abc import Callable, Sequence

from nico_gaze.attention.events import Event
from nico_gaze.attention.result import Result
from nico_gaze.nodes.base import GazeNode, Part
from nico_gaze.nodes.inputs.images import Images
from nico_gaze.nodes.names import HANDS
from nico_gaze.nodes.outputs.announcer import Announcer
from nico_gaze.nodes.outputs.events import EventsOutput
from nico_gaze.nodes.outputs.hands import HandsOutput
from nico_gaze.nodes.outputs.humans import GazingForHumans
from nico_gaze.nodes.outputs.markers import MarkersOutput
from nico_gaze.nodes.outputs.overlay import OverlayOutput
from nico_gaze.nodes.outputs.records import AttentionOutput
from nico_gaze.nodes.outputs.targets import TargetsOutput
from nico_gaze.nodes.services.wait_for_look import WaitForLookServer
from nico_gaze.scene.rig import Rig
from nico_gaze.scene.scene import Scene


class ResultOutputs(Part):
    def __init__(
        self, node: GazeNode, images: Images, rig: Rig, scene: Scene, finish: Callable[[], Sequence[Event]]
    ) -> None:
        """`finish` ends all that is going on."""
        self._finish, self._frame_id = finish, ""
        self._events = EventsOutput(node)
        self._attention = AttentionOutput(node)
        self._hands = HandsOutput(node, HANDS) if node.settings.hands else None
        self._markers = MarkersOutput(node, rig, scene)
        self._overlay = OverlayOutput(node, images, rig)
        self._gazing = GazingForHumans(node)
        self._waits = WaitForLookServer(node, rig)
        TargetsOutput(node, scene, rig)
        self._announcer = Announcer(node)
        self._announcer.announce("")
        super().__init__(node)  # after its outputs, so that the last events go out before they close
        self._newest: float | None = None  # when the last result came
        self.every(0.1, self._watch, with_frames=True)
        self.opened.callback(self._end_events)
        node.on_rest(self._clear)

    def publish(self, result: Result) -> None:
        self._newest, self._frame_id = time.monotonic(), result.frame_id
        self._announcer.announce(result.attended or "")
        self._attention.publish(result)
        if self._hands:
            self._hands.publish(result.hands, result.stamp, result.frame_id)
        self._events.publish(result.events, result.frame_id)
        self._waits.notice(result)
        self.node.health.count("results")
        self.node.health.record("latency", self.node.now() - result.stamp)
        self._gazing.publish(result)
        self._markers.publish(result)
        self._overlay.publish(result)

    def _watch(self) -> None:
        if self._newest is not None and time.monotonic() - self._newest > self.node.values["timeout"]:
            self._clear()

    def _end_events(self) -> None:
        self._events.publish(self._finish(), self._frame_id)

    def _clear(self) -> None:
        self._newest = None
        self._end_events()
        self._announcer.announce("")
        self._attention.clear()
        if self._hands:
            self._hands.clear()
        self._markers.clear()
