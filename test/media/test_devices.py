"""A V4L2 camera's faults, which no test computer has a camera to show."""

import errno
import fcntl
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
    capture = SimpleNamespace(
        isOpened=lambda: True,
        set=lambda *_: True,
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
