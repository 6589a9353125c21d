"""The images behind a result, for a stage that is sent none."""

from collections import deque
from collections.abc import Callable, Mapping

from nico_gaze.capture import Capture, Frame, Tick
from nico_gaze.defaults import Camera
from nico_gaze.nodes.base import GazeNode
from nico_gaze.nodes.inputs.images import Images
from nico_gaze.nodes.inputs.moments import Moments
from nico_gaze.scene.rig import Rig

SAME_IMAGE = 0.005  # seconds between the stamps, or the arrivals, of one image in two processes
WAITING_IMAGES = 15


class OwnImages:
    def __init__(self, node: GazeNode, images: Images, rig: Rig, wanted: Callable[[], bool]) -> None:
        self._rig, self._is_stereo, self._wanted = rig, len(images.cameras) == 2, wanted
        self._waiting: deque[Mapping[Camera, Frame]] = deque(maxlen=WAITING_IMAGES)
        Moments(node, images, self._waiting.append, wanted)

    def capture(self, tick: Tick) -> Capture | None:
        if not self._wanted():
            self._waiting.clear()
        for frames in self._waiting:
            first = frames[min(frames)]
            if any(abs(time - tick.stamp) < SAME_IMAGE for time in (first.stamp, first.received or first.stamp)):
                return self._rig.capture_at(tick, frames, self._is_stereo)
        return None
