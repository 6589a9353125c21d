"""Frames from a V4L2 camera."""

import fcntl
import struct
import time
from collections.abc import Generator
from dataclasses import asdict, dataclass
from pathlib import Path

import cv2

from nico_gaze.capture import Frame
from nico_gaze.errors import GazeError

# From linux/videodev2.h and linux/v4l2-controls.h
GET_CONTROL, SET_CONTROL = 0xC008561B, 0xC008561C
CONTROLS = {"zoom": 0x9A090D, "pan": 0x9A0908, "tilt": 0x9A0909}
CONTROL = struct.Struct("Ii")

MAX_BAD_BUFFERS = 30  # in a row


@dataclass(frozen=True)
class Framing:
    """The part of the sensor that a See3CAM shows. It changes the lens, and outlasts the program that set it."""

    zoom: int = 0  # 0 leaves it as it is
    pan: int = 0
    tilt: int = 0


def is_device(source: str) -> bool:
    if source.isdigit():
        return not Path(source).exists()
    return source.startswith("/dev/") and not source.startswith("/dev/shm/")


def _set_framing(device: str, framing: Framing) -> None:
    with open(device, "rb", buffering=0) as camera:
        for name, value in asdict(framing).items():
            if name == "zoom" and not value:
                continue
            try:
                fcntl.ioctl(camera, SET_CONTROL, CONTROL.pack(CONTROLS[name], value))
                _, taken = CONTROL.unpack(fcntl.ioctl(camera, GET_CONTROL, CONTROL.pack(CONTROLS[name], 0)))
            except OSError as error:
                if value == 0:  # a camera that cannot pan or tilt looks straight ahead
                    continue
                raise GazeError(f"{device}: cannot set {name} to {value}: {error.strerror}") from error
            if taken != value:
                raise GazeError(f"{device}: {name} was set to {value}, but reads back as {taken}")


def _frames(capture: cv2.VideoCapture, device: str) -> Generator[Frame, None, None]:
    bad_buffers = 0
    while bad_buffers < MAX_BAD_BUFFERS:
        try:
            if not capture.grab():
                raise GazeError(f"{device}: the camera stopped sending")
            stamp = time.time()
            decoded, image = capture.retrieve()
        except cv2.error:  # USB cameras send an empty buffer now and then
            decoded = False
        bad_buffers = 0 if decoded else bad_buffers + 1
        if decoded:
            yield Frame(image, stamp, device)
    raise GazeError(f"{device}: the camera sends only empty or damaged images")


def device_frames(
    device: str, size: tuple[int, int] | None, rate: float, framing: Framing | None = None
) -> Generator[Frame, None, None]:
    """Stamped with the wall clock. Raises when the camera is lost."""
    device = f"/dev/video{device}" if device.isdigit() else device
    capture = cv2.VideoCapture(device, cv2.CAP_V4L2)
    try:
        if not capture.isOpened():
            raise GazeError(
                f"{device}: cannot open this camera; is it plugged in, free, and are you in the group `video`?"
            )
        capture.set(cv2.CAP_PROP_FOURCC, cv2.VideoWriter.fourcc(*"MJPG"))  # USB cannot carry raw 1080p at 30 Hz
        if size:
            capture.set(cv2.CAP_PROP_FRAME_WIDTH, size[0])
            capture.set(cv2.CAP_PROP_FRAME_HEIGHT, size[1])
        capture.set(cv2.CAP_PROP_FPS, rate)
        capture.set(cv2.CAP_PROP_BUFFERSIZE, 2)
        if framing:
            _set_framing(device, framing)
        yield from _frames(capture, device)
    finally:
        capture.release()
