"""Publishes an undistorted picture of each eye, for people to look at. No other stage needs it."""

from functools import lru_cache

import numpy as np
from sensor_msgs.msg import CameraInfo, Image

from nico_gaze.capture import Frame
from nico_gaze.defaults import Camera
from nico_gaze.geometry.arrays import Pixels
from nico_gaze.geometry.lens import Lens
from nico_gaze.geometry.view import View, sample_at
from nico_gaze.nodes.base import GazeNode, Part
from nico_gaze.nodes.image_messages import image_message, info_message
from nico_gaze.nodes.inputs.images import Images
from nico_gaze.nodes.stamps import header
from nico_gaze.scene.rig import Rig


@lru_cache(2)
def _rectification(lens: Lens) -> tuple[Lens, Pixels]:
    view = View(np.eye(3), lens.focal[0], lens.size)
    x, y = view.centre.tolist()
    return Lens(lens.size, (view.focal, view.focal), (x, y)), view.source_pixels(lens).copy()


class RectifiedOutput(Part):
    def __init__(self, node: GazeNode, images: Images, rig: Rig) -> None:
        super().__init__(node)
        self._rig = rig
        self._images = {camera: self.publisher(Image, f"gaze/{camera}/image_rect", 1) for camera in images.cameras}
        self._infos = {camera: self.publisher(CameraInfo, f"gaze/{camera}/camera_info", 1) for camera in images.cameras}
        images.add_listener(self._on_frame, lambda: any(out.get_subscription_count() for out in self._images.values()))

    def _on_frame(self, camera: Camera, frame: Frame) -> None:
        if self._images[camera].get_subscription_count():
            shot = self._rig.shot(camera, frame)
            pinhole, source_pixels = _rectification(shot.lens)
            stamped = header(shot.stamp, shot.frame_id)
            self._images[camera].publish(image_message(sample_at(shot.image, source_pixels), stamped))
            self._infos[camera].publish(info_message(pinhole, stamped))
