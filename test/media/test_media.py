import cv2
import numpy as np
import pytest

from nico_gaze.errors import GazeError
from nico_gaze.media import sources
from nico_gaze.media.camera_info import info_topic
from nico_gaze.media.devices import device_frames
from nico_gaze.media.pairing import Pairer


def run_pairer(left, right, right_clock=0.0):
    pairer = Pairer()
    arrivals = sorted([(time, "left") for time in left] + [(time, "right") for time in right])
    outputs = (pairer.add(eye, time, time + right_clock * (eye == "right"), time) for time, eye in arrivals)
    return [output for output in outputs if output]


@pytest.mark.parametrize("offset", [0, 0.004, 0.016, 0.029])
def test_free_running_cameras_pair_with_their_nearest_frames(offset):
    times = np.arange(60) / 30
    outputs = run_pairer(times, times + offset)
    assert len(outputs) >= 58
    assert all(abs(pair["left"] - pair["right"]) <= 0.02 for pair in outputs[2:])


def test_slow_cameras_pair_too():
    assert [len(output) for output in run_pairer(np.arange(5), np.arange(5) + 0.01)] == [2] * 5


@pytest.mark.parametrize("survivor", ["left", "right"])
def test_one_eye_carries_on_at_full_rate_and_pairs_return(survivor):
    times = np.arange(90) / 30
    broken = np.r_[times[:30], times[60:]]
    outputs = run_pairer(*((times, broken) if survivor == "left" else (broken, times)))
    assert sum(list(output) == [survivor] for output in outputs) >= 25
    assert all(len(output) == 2 for output in outputs[-28:])
    assert len({output[survivor] for output in outputs}) == len(outputs)


@pytest.mark.parametrize("clock", [-5, 5])
def test_cameras_on_different_clocks_fall_back_to_the_left(clock):
    times = np.arange(60) / 30
    outputs = run_pairer(times, times + 0.01, clock)
    assert len(outputs) >= 54
    assert {tuple(output) for output in outputs} == {("left",)}


def test_a_folder_is_read_in_natural_order_without_strays(tmp_path):
    cv2.imwrite(str(tmp_path / "10.png"), np.full((20, 30), 200 * 257, np.uint16))
    cv2.imwrite(str(tmp_path / "2.PNG"), np.full((20, 30, 4), 200, np.uint8))
    for stray in ("notes.txt", "._2.png"):
        (tmp_path / stray).write_text("x")
    frames = list(sources.file_frames(tmp_path))
    assert [frame.source for frame in frames] == ["2.PNG", "10.png"]
    assert all(np.array_equal(frame.image, np.full((20, 30, 3), 200)) for frame in frames)


def test_a_missing_device_says_what_to_check():
    with pytest.raises(GazeError, match="/dev/video63: cannot open"):
        next(device_frames("/dev/video63", None, 30))


@pytest.mark.parametrize(
    ("image", "info"),
    [("/nico/vision/left", "/nico/vision/left/camera_info"), ("/cam/image_raw/compressed", "/cam/camera_info")],
)
def test_where_camera_info_is(image, info):
    assert info_topic(image) == info


def test_damage_inside_a_video_is_not_taken_for_its_end(tmp_path):
    video = cv2.VideoWriter(str(tmp_path / "hole.mp4"), cv2.VideoWriter.fourcc(*"mp4v"), 30, (160, 120))
    for image in np.random.default_rng(0).integers(0, 255, (60, 120, 160, 3), np.uint8):
        video.write(image)
    video.release()
    assert len(list(sources.file_frames(tmp_path / "hole.mp4"))) == 60
    content = np.memmap(tmp_path / "hole.mp4")
    content[len(content) // 2 : len(content) * 2 // 3] = 0
    with pytest.raises(GazeError, match=r"hole.mp4: damaged after [01]\.\d s"):
        list(sources.file_frames(tmp_path / "hole.mp4"))
