"""The image with the gaze drawn on it, made only while somebody subscribes."""

from collections import deque

from sensor_msgs.msg import Image

from nico_gaze.attention.result import Result
from nico_gaze.capture import Frame, Shot
from nico_gaze.defaults import Camera
from nico_gaze.drawing.overlay import draw_overlay
from nico_gaze.nodes.base import GazeNode, Part
from nico_gaze.nodes.image_messages import image_message
from nico_gaze.nodes.inputs.images import Images
from nico_gaze.nodes.stamps import header
from nico_gaze.scene.rig import Rig

OVERLAY = "gaze/overlay"


class OverlayOutput(Part):
    def __init__(self, node: GazeNode, images: Images, rig: Rig) -> None:
        super().__init__(node)
        self._rig = rig
        self._overlay = self.publisher(Image, OVERLAY, 1)
        self._shots: deque[Shot] = deque(maxlen=6)
        images.add_listener(self._on_frame, wanted=self._overlay.get_subscription_count)

    def publish(self, result: Result) -> None:
        if not self._overlay.get_subscription_count():
            self._shots.clear()
        if not self._shots:
            return
        # A stage in another process stamps an unstamped image itself, so take the nearest.
        shot = min(self._shots, key=lambda shot: (abs(shot.stamp - result.stamp), shot.camera))
        table = self._rig.workspace.table if self._rig.workspace else None
        with self.node.health.timing("overlay"):
            self._overlay.publish(image_message(draw_overlay(shot, result, table), header(shot.stamp, shot.frame_id)))

    def _on_frame(self, camera: Camera, frame: Frame) -> None:
        self._shots.append(self._rig.shot(camera, frame))
