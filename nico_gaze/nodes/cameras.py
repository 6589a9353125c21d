"""NICO's images as they come, turned into shots with a lens, a stamp and a frame."""

import time
from collections import deque
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cache, cached_property
from statistics import median

from ament_index_python import get_package_share_path
from sensor_msgs.msg import CameraInfo, CompressedImage, Image
from std_msgs.msg import Header

from nico_gaze.advice import NOMINAL_LENS
from nico_gaze.defaults import camera_frame
from nico_gaze.errors import GazeError
from nico_gaze.geometry.camera_file import read_lens
from nico_gaze.geometry.directions import Array
from nico_gaze.geometry.lens import Lens, lens_for
from nico_gaze.media.camera_info import info_topic, lens_from_info
from nico_gaze.nodes.base import GazeNode
from nico_gaze.nodes.health import ERROR
from nico_gaze.nodes.images import to_bgr
from nico_gaze.nodes.matching import MatchingSubscription
from nico_gaze.nodes.messages import seconds

IMAGE_TYPES = {"sensor_msgs/msg/Image": Image, "sensor_msgs/msg/CompressedImage": CompressedImage}
SILENCE = 2.0  # seconds without an image before it is a problem


@dataclass(frozen=True)
class Shot:
    camera: str
    header: Header
    image: Array
    lens: Lens

    @cached_property
    def stamp(self) -> float:
        return seconds(self.header.stamp)


@cache
def _guess_lens(size: tuple[int, int]) -> Lens:
    """NICO's lens of this aspect. Its zoom cannot be known, so it is good for angles only."""
    name = {round(16 / 9, 2): "see3cam_zoom200", round(4 / 3, 2): "logitech"}.get(round(size[0] / size[1], 2))
    if name is None:
        return lens_for(None, size)
    return replace(read_lens(get_package_share_path("nico_gaze") / f"config/{name}.yaml"), trust="assumed", source=name)


class _Eye:
    def __init__(self, node: GazeNode, camera: str, lens_file: str, deliver: Callable[[Shot], None]) -> None:
        self._node, self._camera, self._deliver = node, camera, deliver
        self._lens = read_lens(lens_file) if lens_file else None
        self._frame = node.setting(f"{camera}_frame")
        self._images = MatchingSubscription(
            node, node.setting(f"{camera}_topic"), IMAGE_TYPES, self._on_image, group=node.frame_group
        )
        self._subscriptions = [self._images]
        if self._lens is None:
            types = {"sensor_msgs/msg/CameraInfo": CameraInfo}
            self._subscriptions.append(
                MatchingSubscription(node, info_topic(self._images.topic), types, self._on_info, True, node.frame_group)
            )
        self._info: tuple[object, ...] = ()
        self._heard, self._stamp = time.monotonic(), 0.0
        self._gaps: deque[float] = deque(maxlen=15)

    def listen(self, wanted: bool) -> None:
        for subscription in self._subscriptions:
            subscription.refresh() if wanted else subscription.close()
        if not wanted:
            self._heard, self._stamp = time.monotonic(), 0.0
        topic, problem = self._images.topic, None
        if time.monotonic() - self._heard > SILENCE:
            problem = f"no images: nothing publishes {topic}; start the camera, or set {self._camera}_topic"
            if self._images.publishers:
                problem = f"no images: {topic} has a publisher but is silent; check the camera and its cable"
            if self._images.publishers and not self._images.reliable:
                problem += (
                    ". Its QoS is best effort, which loses large images: make it reliable, or start it with "
                    "FASTRTPS_DEFAULT_PROFILES_FILE set to config/fastdds.xml"
                )
        self._node.health.report(f"{self._camera} silent", problem, ERROR)

    def _on_info(self, message: CameraInfo) -> None:
        content = (message.width, message.height, message.distortion_model, *message.k, *message.d, message.roi)
        if content != self._info:
            self._info, problem = content, None
            try:
                self._lens = lens_from_info(message, info_topic(self._images.topic))
            except GazeError as error:
                self._lens, problem = None, str(error)
            self._node.health.report(f"{self._camera} info", problem, ERROR)

    def _on_image(self, message: Image | CompressedImage) -> None:
        health, self._heard = self._node.health, time.monotonic()
        health.count(f"{self._camera} images")
        stamp = message.header.stamp if seconds(message.header.stamp) else self._node.get_clock().now().to_msg()
        header = Header(stamp=stamp, frame_id=self._frame or message.header.frame_id or camera_frame(self._camera))
        try:
            image = to_bgr(message)
            size = image.shape[1], image.shape[0]
            shot = Shot(self._camera, header, image, lens_for(self._lens or _guess_lens(size), size))
        except GazeError as error:
            health.report(f"{self._camera} image", f"{self._images.topic}: {error}", ERROR)
            return
        health.report(f"{self._camera} image", None)
        assumed = (
            f"no calibration for {self._images.topic}: assuming {shot.lens.source}, and giving no table result; "
            f"set {'right_' * (self._camera == 'right')}camera_file, or publish CameraInfo"
        )
        health.report(f"{self._camera} lens", {"assumed": assumed, "nominal": NOMINAL_LENS}.get(shot.lens.trust))
        self._count_drops(shot.stamp)
        self._deliver(shot)
        self._heard = time.monotonic()  # a slow frame is no silence

    def _count_drops(self, stamp: float) -> None:
        """Frames that never reached us show as gaps between the stamps."""
        gap, self._stamp = stamp - self._stamp, stamp
        if 0 < gap < 1:
            self._gaps.append(gap)
            self._node.health.totals["dropped frames"] += max(int(gap / median(self._gaps) - 0.8), 0)


class Cameras:
    """The chosen eyes. They are subscribed to only while some stage wants their images."""

    def __init__(self, node: GazeNode) -> None:
        choice = node.setting("camera")
        files = {"left": node.setting("camera_file"), "right": node.setting("right_camera_file")}
        if choice == "right":
            files["right"] = files["right"] or files["left"]
        self.names = ("left", "right") if choice == "stereo" else (choice,)
        self.paused = False
        self._eyes = [_Eye(node, name, files[name], self._deliver) for name in self.names]
        self._listeners: list[tuple[Callable[[Shot], None], Callable[[], bool]]] = []
        node.every(0.25, self.refresh, with_frames=True)

    def add_listener(self, callback: Callable[[Shot], None], wanted: Callable[[], bool] = lambda: True) -> None:
        self._listeners.append((callback, wanted))

    def refresh(self) -> None:
        wanted = not self.paused and any(wants() for _, wants in self._listeners)
        for eye in self._eyes:
            eye.listen(wanted)

    def _deliver(self, shot: Shot) -> None:
        for callback, wanted in self._listeners:
            if not self.paused and wanted():
                callback(shot)
