"""A V4L2 camera's faults, which no test computer has a camera to show."""

import errno
import fcntl
import time
from types import SimpleNamespace

import cv2
import numpy as np
import pytest

from nico_gaze.errors import GazeError
from nico_gaze.media import devices
from nico_gaze.media.devices import CONTROL, CONTROLS, Framing, device_frames

PICTURE = np.zeros((48, 64, 3), np.uint8)


@pytest.fixture
def camera(monkeypatch):
    """Sends the encoded `buffers`, and takes pan and tilt in steps of 3600 as the See3CAM does."""
    camera = SimpleNamespace(buffers=[], controls=dict.fromkeys(CONTROLS.values(), 7200))
    camera.sizes, camera.rate, camera.clock = [(640, 480), (1280, 720), (3840, 2160)], 30, time.monotonic
    asked = {cv2.CAP_PROP_FRAME_WIDTH: 640}

    def get(name):
        size = min(camera.sizes, key=lambda size: abs(size[0] - asked[cv2.CAP_PROP_FRAME_WIDTH]))
        camera.size = size
        values = {cv2.CAP_PROP_FRAME_WIDTH: size[0], cv2.CAP_PROP_FRAME_HEIGHT: size[1], cv2.CAP_PROP_FPS: camera.rate}
        return 1000 * camera.clock() if name == cv2.CAP_PROP_POS_MSEC else values[name]

    capture = SimpleNamespace(
        isOpened=lambda: True,
        set=asked.__setitem__,
        get=get,
        release=lambda: None,
        grab=lambda: bool(camera.buffers),
        retrieve=lambda: (True, cv2.imdecode(np.frombuffer(camera.buffers.pop(0), np.uint8), cv2.IMREAD_COLOR)),
    )

    def ioctl(_, request, data):
        id, value = CONTROL.unpack(data)
        if id not in camera.controls:
            raise OSError(errno.EINVAL, "Invalid argument")
        if request == devices.SET_CONTROL:
            camera.controls[id] = value if id == CONTROLS["zoom"] else value // 3600 * 3600
        return CONTROL.pack(id, camera.controls[id])

    monkeypatch.setattr(cv2, "VideoCapture", lambda *_: capture)
    monkeypatch.setattr(fcntl, "ioctl", ioctl)
    camera.buffers.append(cv2.imencode(".jpg", PICTURE)[1].tobytes())
    return camera


def test_an_empty_buffer_is_skipped_but_a_run_of_them_is_named(camera):
    camera.buffers[:] = [b"", *camera.buffers, *[b""] * 100]
    frames = device_frames("/dev/null", None, 30)
    assert next(frames).image.shape == PICTURE.shape
    with pytest.raises(GazeError, match="only empty or damaged"):
        next(frames)


def test_setting_the_zoom_also_centres_a_pan_and_tilt_left_by_another_program(camera):
    next(device_frames("/dev/null", None, 30, Framing(zoom=200)))
    assert [camera.controls[CONTROLS[name]] for name in ("zoom", "pan", "tilt")] == [200, 0, 0]


def test_a_setting_that_does_not_read_back_is_refused(camera):
    with pytest.raises(GazeError, match="tilt was set to 5000, but reads back as 3600"):
        next(device_frames("/dev/null", None, 30, Framing(200, tilt=5000)))


def test_a_camera_without_pan_can_zoom_but_not_pan(camera):
    del camera.controls[CONTROLS["pan"]]
    next(device_frames("/dev/null", None, 30, Framing(200)))
    with pytest.raises(GazeError, match="cannot set pan"):
        next(device_frames("/dev/null", None, 30, Framing(200, pan=3600)))


@pytest.mark.parametrize("clock", [time.monotonic, time.time])
def test_a_frame_that_waited_in_the_driver_has_the_time_of_its_capture(camera, clock):
    camera.buffers *= 2
    camera.clock = clock
    frames = device_frames("/dev/null", None, 30)
    next(frames)
    captured, by_the_wall = clock(), time.time()
    camera.clock = lambda: captured
    time.sleep(0.2)
    frame = next(frames)
    assert (frame.stamp, frame.loss) == (pytest.approx(by_the_wall, abs=0.05, rel=0), "")


def test_a_driver_without_times_is_named(camera):
    camera.clock = lambda: 0
    frame = next(device_frames("/dev/null", None, 30))
    assert frame.stamp == pytest.approx(time.time(), abs=1, rel=0)
    assert "no time of capture" in frame.loss


def test_the_size_is_the_nearest_to_1080p_or_else_exactly_as_asked(camera):
    next(device_frames("/dev/null", None, 30))
    assert camera.size == (1280, 720)
    with pytest.raises(GazeError, match="gives 1280x720, not the 1920x1080"):
        next(device_frames("/dev/null", (1920, 1080), 30))


@pytest.mark.parametrize(("rate", "is_said"), [(29.97, False), (-1, False), (7.5, True), (60, True)])
def test_another_rate_is_said(camera, rate, is_said):
    camera.rate = rate
    assert (f"gives {rate} images a second" in next(device_frames("/dev/null", None, 30)).loss) == is_said
