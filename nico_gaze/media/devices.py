"""Frames from a V4L2 camera."""

import fcntl
import math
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
USUAL_SIZE = (1920, 1080)  # OpenCV's own choice, 640x480, leaves too few pixels for the eyes
RATE_TOLERANCE = 0.05  # as a share; 29.97 stands for 30
CLOCK_TOLERANCE = 0.1  # seconds by which a driver's time may lie outside the time for which its camera has been open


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


class _CaptureClock:
    """Turns the time that the driver gave a buffer into the wall clock's.

    V4L2 stamps by the monotonic clock. Some drivers use the wall clock, and some give no time.
    """

    def __init__(self) -> None:
        self._opened = {clock: clock() for clock in (time.monotonic, time.time)}

    def stamp(self, driver_time: float) -> float | None:
        for clock, opened in self._opened.items():
            now = clock()
            if opened - CLOCK_TOLERANCE <= driver_time <= now + CLOCK_TOLERANCE:
                return time.time() - (now - driver_time)
        return None


def _frames(capture: cv2.VideoCapture, device: str, shortfalls: list[str]) -> Generator[Frame, None, None]:
    clock, bad_buffers = _CaptureClock(), 0
    while bad_buffers < MAX_BAD_BUFFERS:
        try:
            if not capture.grab():
                raise GazeError(f"{device}: the camera stopped sending")
            grabbed, captured = time.time(), clock.stamp(capture.get(cv2.CAP_PROP_POS_MSEC) / 1000)
            decoded, image = capture.retrieve()
        except cv2.error:  # USB cameras send an empty buffer now and then
            decoded = False
        bad_buffers = 0 if decoded else bad_buffers + 1
        if decoded:
            untimed = [] if captured else ["its driver gives no time of capture, so the stamps are a little late"]
            loss = "; ".join(shortfalls + untimed)
            yield Frame(image, captured or grabbed, device, loss=loss and f"{device}: {loss}")
    raise GazeError(f"{device}: the camera sends only empty or damaged images")


def _set_mode(capture: cv2.VideoCapture, device: str, size: tuple[int, int] | None, rate: float) -> list[str]:
    """A driver takes the nearest mode that it has, without a word. This gives what falls short, or refuses it."""
    capture.set(cv2.CAP_PROP_FOURCC, cv2.VideoWriter.fourcc(*"MJPG"))  # USB cannot carry raw 1080p at 30 Hz
    capture.set(cv2.CAP_PROP_FRAME_WIDTH, (size or USUAL_SIZE)[0])
    capture.set(cv2.CAP_PROP_FRAME_HEIGHT, (size or USUAL_SIZE)[1])
    capture.set(cv2.CAP_PROP_FPS, rate)
    capture.set(cv2.CAP_PROP_BUFFERSIZE, 2)
    width, height = round(capture.get(cv2.CAP_PROP_FRAME_WIDTH)), round(capture.get(cv2.CAP_PROP_FRAME_HEIGHT))
    if size and (width, height) != size:  # another mode may show another part of the sensor
        raise GazeError(
            f"{device}: gives {width}x{height}, not the {size[0]}x{size[1]} that was asked for or calibrated; "
            "choose a size that it has, and calibrate this camera at it"
        )
    taken = capture.get(cv2.CAP_PROP_FPS)  # -1 if the driver does not say
    if taken > 0 and not math.isclose(taken, rate, rel_tol=RATE_TOLERANCE):
        return [f"it gives {taken:.3g} images a second at {width}x{height}, not {rate:g}; set rate (--rate) to that"]
    return []


def device_frames(
    device: str, size: tuple[int, int] | None, rate: float, framing: Framing | None = None
) -> Generator[Frame, None, None]:
    """Stamped at their capture, by the wall clock. Without a `size`, the nearest to 1080p. Raises when it is lost."""
    device = f"/dev/video{device}" if device.isdigit() else device
    capture = cv2.VideoCapture(device, cv2.CAP_V4L2)
    try:
        if not capture.isOpened():
            raise GazeError(
                f"{device}: cannot open this camera; is it plugged in, free, and are you in the group `video`?"
            )
        shortfalls = _set_mode(capture, device, size, rate)
        if framing:
            _set_framing(device, framing)
        yield from _frames(capture, device, shortfalls)
    finally:
        capture.release()
