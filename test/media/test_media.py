from pathlib import Path

import cv2
import numpy as np
import pytest

from nico_gaze.capture import Frame
from nico_gaze.errors import GazeError
from nico_gaze.media import sources
from nico_gaze.media.camera_info import info_topic
from nico_gaze.media.devices import device_frames
from nico_gaze.media.pairing import Pairer, align_by_name, pair_by_time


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


def film(path, codec, count=90):
    video = cv2.VideoWriter(str(path), cv2.VideoWriter.fourcc(*codec), 30, (160, 120))
    for image in np.random.default_rng(0).integers(0, 255, (count, 120, 160, 3), np.uint8):
        video.write(image)
    video.release()
    return path.read_bytes()


@pytest.mark.parametrize(
    ("name", "codec"), [("a.mp4", "mp4v"), ("a.avi", "MJPG"), ("a.mkv", "MJPG"), ("a.mkv", "mp4v")]
)
@pytest.mark.parametrize("damage", ["hole", "piece missing", "end missing"])
def test_damage_ends_a_video_with_an_error_and_shifts_no_stamp(tmp_path, name, codec, damage):
    whole = film(path := tmp_path / name, codec)
    truth = {round(frame.stamp * 30): frame.image for frame in sources.file_frames(path)}
    assert list(truth) == list(range(90))
    head, tail = whole[: len(whole) // 2], whole[len(whole) * 2 // 3 :]
    gap = bytes(len(whole) - len(head) - len(tail))
    path.write_bytes({"hole": head + gap + tail, "piece missing": head + tail, "end missing": head}[damage])
    read = []
    with pytest.raises(GazeError, match=rf"{name}: (damaged after 1\.\d s|not a readable)"):
        read.extend(sources.file_frames(path))
    assert all(np.array_equal(frame.image, truth[round(frame.stamp * 30)]) for frame in read[:-1])


def stamped(rate, count):
    return [Frame(None, number / rate) for number in range(count)]


@pytest.mark.parametrize(("right_rate", "pairs"), [(30, 30), (15, 15), (60, 30)])
def test_videos_are_paired_by_time(right_rate, pairs):
    moments = [m for m in pair_by_time(stamped(30, 30), stamped(right_rate, right_rate)) if "left" in m]
    assert [moment["left"].stamp for moment in moments] == pytest.approx(np.arange(30) / 30)
    skews = [abs(moment["left"].stamp - moment["right"].stamp) for moment in moments if "right" in moment]
    assert (len(skews), max(skews) < 0.02) == (pairs, True)


@pytest.mark.parametrize(
    ("left", "right", "expected"),
    [
        ("0 1 2", "1 2 3", ["0 1 2 -", "- 1 2 3"]),
        ("cam0_1 cam0_2 cam0_10", "cam1_1 cam1_10", ["cam0_1 cam0_2 cam0_10", "cam1_1 - cam1_10"]),
        ("a b", "c d", ["a b", "c d"]),
    ],
)
def test_folders_are_paired_by_name(left, right, expected):
    aligned = align_by_name(*([Path(f"{name}.jpg") for name in names.split()] for names in (left, right)))
    assert [" ".join(file.stem if file else "-" for file in files) for files in aligned] == expected
