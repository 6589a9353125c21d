"""Files and images as other tools and people really make them."""

import json
from dataclasses import replace
from types import SimpleNamespace

import cv2
import numpy as np
import pytest
from support import DEMO, looking_at, run, shared

from nico_gaze.calibration.person import KnownLook, does_harm
from nico_gaze.calibration.trials import Cue, read_cues
from nico_gaze.capture import Frame
from nico_gaze.drawing.fonts import lettering
from nico_gaze.errors import GazeError
from nico_gaze.finding.board import Board
from nico_gaze.geometry.camera_file import read_lens
from nico_gaze.geometry.lens import Lens
from nico_gaze.media.pixels import raw_to_bgr
from nico_gaze.scene.lenses import lens_of
from nico_gaze.scene.workspace import read_workspace

LENS = Lens((640, 480), (500, 510), (321, 239), "plumb_bob", (-0.2, 0.05, 0, 0, 0), source="")
ROS = "image_width: 640\nimage_height: 480\ncamera_matrix: {data: [500, 0, 321, 0, 510, 239, 0, 0, 1]}\n"
INI = """# oST
[image]
width
640
height
480

[eye]
camera matrix
500 0 321
0 510 239
0 0 1

distortion
-0.2 0.05 0 0 0
"""
KALIBR = """cam0:
  camera_model: pinhole
  intrinsics: [500, 510, 321, 239]
  distortion_model: radtan
  distortion_coeffs: [-0.2, 0.05, 0, 0]
  resolution: [640, 480]
"""


def with_coefficients(*values):
    return f"{ROS}distortion_coefficients: {{data: {list(values)}}}\n"


def by_opencv():
    storage = cv2.FileStorage(".yml", cv2.FILE_STORAGE_WRITE | cv2.FILE_STORAGE_MEMORY)
    content = {"image_width": 640, "image_height": 480, "nr_of_frames": 20, "camera_matrix": LENS.matrix}
    for name, value in (content | {"distortion_coefficients": np.array(LENS.coefficients)}).items():
        storage.write(name, value)
    return storage.releaseAndGetString()


def lens_from(folder, text):
    (folder / "camera").write_text(text)
    return read_lens(folder / "camera")


@pytest.mark.parametrize(
    "text",
    [
        with_coefficients(-0.2, 0.05, 0, 0, 0),
        with_coefficients(-0.2, 0.05, 0, 0, 0, 0, 0, 0) + "camera_model: plumb_bob",
        with_coefficients(-0.2, 0.05, 0, 0, 0).replace("500, 0,", "500, 1.5,"),
        INI,
        KALIBR,
        by_opencv(),
    ],
    ids=["no model", "older key and padded", "skew", "INI", "Kalibr", "OpenCV"],
)
def test_a_camera_file_reads_the_same_from_any_tool(tmp_path, text):
    lens = lens_from(tmp_path, text)
    assert replace(lens, source="", coefficients=(*lens.coefficients, 0)[:5]) == LENS


@pytest.mark.parametrize(
    ("text", "words"),
    [
        (with_coefficients(-0.2, 0.05, 0, 0), "fit two models"),
        (KALIBR + KALIBR.replace("cam0", "cam1"), "several cameras"),
        (KALIBR.replace("pinhole", "omni"), "pinhole-equi"),
        ("[" * 600, "limit of 20 levels"),
    ],
)
def test_a_camera_file_that_is_ambiguous_names_the_way_out(tmp_path, text, words):
    with pytest.raises(GazeError, match=words):
        lens_from(tmp_path, text)


def test_a_rectified_topic_is_not_undistorted_again(tmp_path):
    raw, frame = (
        with_coefficients(-0.2, 0.05, 0, 0, 0),
        Frame(np.zeros((480, 640, 3)), 0, topic="/eye/image_rect_color"),
    )
    lens = lens_of(
        frame, lens_from(tmp_path, raw + "projection_matrix: {data: [440, 0, 330, 0, 0, 450, 235, 0, 0, 0, 1, 0]}")
    )
    assert (lens.focal, lens.centre, any(lens.coefficients)) == ((440, 450), (330, 235), False)
    with pytest.raises(GazeError, match="use the raw topic"):
        lens_of(frame, lens_from(tmp_path, raw))


ORANGE = np.full((16, 16, 3), (20, 120, 240), np.uint8)
MOSAIC = np.tile(np.array([[240, 120], [120, 20]], np.uint8), (8, 8))


@pytest.mark.parametrize(
    ("encoding", "pixels"),
    [
        ("8UC3", ORANGE),
        ("bayer_rggb8", MOSAIC),
        ("bayer_bggr8", MOSAIC[::-1, ::-1]),
        ("bayer_grbg16", MOSAIC[:, ::-1].astype("<u2") * 16),
        ("rgb16", (ORANGE[..., ::-1].astype(int) * 256).astype(">u2")),
    ],
)
def test_an_image_has_the_same_colours_in_any_encoding(encoding, pixels):
    data, big = pixels.tobytes(), pixels.dtype.byteorder == ">"
    message = SimpleNamespace(encoding=encoding, width=16, height=16, step=len(data) // 16, data=data, is_bigendian=big)
    assert (raw_to_bgr(message) == ORANGE).all()


@pytest.mark.parametrize(("older", "inverted"), [(True, False), (False, True), (True, True)])
def test_a_charuco_board_is_found_however_it_was_printed(older, inverted):
    board = Board(7, 5, 0.03, "4X4_50")
    picture = np.pad(board._markers(older).generateImage((640, 480)), 40, constant_values=255)
    corners = board.find(cv2.cvtColor(255 - picture if inverted else picture, cv2.COLOR_GRAY2BGR))
    assert corners.pixels == pytest.approx(corners.points[:, :2] * [1, -1] * 80 / 0.03 + [359.5, 279.5], abs=0.6)


@pytest.mark.parametrize(
    "text",
    [
        "Looks of p01, Monday\n\ntarget,start_s,length_s\ncup,1,2",
        "sep=;\ntarget;start_s;length_s\ncup;1;2",
        "\ttarget\t\tstart_s\tlength_s\n\tcup\t\t1\t2",
        "target,start_s,length_s\ncup,1,2\nTotal,1,2",
    ],
)
def test_a_table_reads_the_same_with_a_title_an_empty_column_or_a_total(tmp_path, text):
    (tmp_path / "looks.csv").write_text(text)
    assert read_cues(tmp_path / "looks.csv") == [Cue(target="cup", start_s=1, length_s=2)]


def test_a_size_in_centimetres_is_refused(tmp_path):
    (tmp_path / "lab.yaml").write_text(
        (DEMO / "workspace.yaml").read_text().replace("red_ball", "red_ball\n  size: [5, 5, 5]")
    )
    with pytest.raises(GazeError, match="sizes are in metres"):
        read_workspace(tmp_path / "lab.yaml")


@pytest.mark.parametrize(("errors", "harmful"), [((4, 5, 4, 5), False), ((4, -4, 4, -4), True)])
def test_a_profile_that_makes_other_looks_worse_is_known_for_it(errors, harmful):
    assert does_harm([KnownLook(np.radians([0, error]), np.zeros(2), 0.06) for error in errors]) == harmful


@pytest.mark.parametrize("name", ["seen.mp4", "seen.png"])
def test_a_failed_run_keeps_the_earlier_overlay(tmp_path, name):
    (tmp_path / "in").mkdir()
    cv2.imwrite(str(tmp_path / "in/0.jpg"), looking_at("robot"))
    for path in (tmp_path / "in/1.jpg", tmp_path / name):
        path.write_text("earlier")
    with pytest.raises(SystemExit, match="not a readable image"):
        run("run", tmp_path / "in", "--overlay", tmp_path / name)
    assert [path.read_text() for path in tmp_path.glob("*seen*")] == ["earlier"]


def test_a_summary_does_not_replace_a_table_that_somebody_wrote(tmp_path):
    (tmp_path / "looks.csv").write_text("target,start_s,length_s\n")
    with pytest.raises(SystemExit, match="not from an earlier summary"):
        run("run", DEMO / "left.mp4", "--workspace", DEMO / "workspace.yaml", "--summary", tmp_path)


def test_a_phones_video_is_read_upright(capsys):
    def last_angles(name):
        run("run", shared("cases/phone-rotated-video") / name)
        (person,) = json.loads(capsys.readouterr().out.splitlines()[-1])["people"]
        return person["yaw"], person["pitch"]

    assert last_angles("portrait.mp4") == pytest.approx(last_angles("upright.mp4"), abs=0.06)


def test_a_picture_of_another_size_is_left_out_of_a_lens(tmp_path, capsys):
    views = shared("cases/lens-one-odd-size/views")
    run("calibrate", "lens", views, "--model", "plumb_bob", "--output", tmp_path / "lens.yaml")
    assert "Skipped 05.jpg" in capsys.readouterr().out
    assert read_lens(tmp_path / "lens.yaml").focal == pytest.approx((700, 700), abs=3)


def test_calibration_keeps_the_comments_and_spellings_of_a_workspace(tmp_path):
    text = "# Lab 2\n" + (DEMO / "workspace.yaml").read_text().replace("id: red_ball", "id: 007  # Bond's")
    (lab := tmp_path / "lab.yaml").write_text(text)
    cv2.imwrite(str(tmp_path / "0.png"), looking_at("robot"))
    files = "--camera", DEMO / "left.yaml", "--workspace", lab
    run("calibrate", "objects", tmp_path / "0.png", *files, "--ids", "007=700,700", "no=900,700")
    lines = lab.read_text().splitlines()
    assert len(set(text.splitlines()) - set(lines)) == 1
    assert [thing.id for thing in read_workspace(lab).objects][::6] == ["007", "no"]


def test_an_id_in_any_script_is_printed_or_spelt_out():
    assert lettering("чашка")[0] == "чашка"
    assert lettering("a\U0010fffc")[0] == "a[U+10FFFC]"
    assert lettering("杯")[0] == "[U+676F]" or len(lettering("杯")[1]) == 2
