import json
import re
import shutil
from dataclasses import replace

import cv2
import numpy as np
import pytest
from boards import BOARD, CAMERAS, HALF, ON_TABLE, RIGHT_IN_LEFT, apart, waved, write_views
from support import CONFIG, DEMO, LENS, NECK, degrees_between, run, shared

from nico_gaze.finding.board import Board
from nico_gaze.finding.sheet import lying_at
from nico_gaze.geometry.camera_file import read_lens
from nico_gaze.geometry.lens import Lens
from nico_gaze.scene.workspace import read_workspace

CIRCULAR = Lens((800, 600), (230.0, 231.0), (410.0, 290.0), "equidistant", (-0.03, 0.01, 0, 0), valid_radius=330)
WEBCAM = Lens((800, 600), (560.0, 560.0), (395.0, 305.0), "plumb_bob", (-0.2, 0.05, 0.001, 0, 0))
FILES = ["--camera", DEMO / "left.yaml", "--right-camera", DEMO / "right.yaml"]


@pytest.fixture
def lab(tmp_path):
    return shutil.copy(DEMO / "workspace.yaml", tmp_path / "lab.yaml")


@pytest.mark.parametrize(
    ("lens", "poses", "options"),
    [
        (CIRCULAR, {"reach": (0.9, 0.7), "distances": (0.16, 0.24)}, []),
        (HALF, {"distances": (0.22, 0.3)}, ["--charuco"]),
        (WEBCAM, {"reach": (0.28, 0.18), "distances": (0.4, 0.5)}, ["--model", "plumb_bob"]),
    ],
    ids=["circular", "charuco", "webcam"],
)
def test_a_lens_is_recovered_and_a_warped_view_dropped(tmp_path, capsys, lens, poses, options):
    board = Board(9, 6, 0.024, "5X5_100") if "--charuco" in options else BOARD
    folder = write_views(tmp_path / "views", waved(12, **poses), lens, board)
    image = cv2.imread(str(folder / "0.jpg"))
    rows, columns = np.indices(image.shape[:2], np.float32)
    cv2.imwrite(str(folder / "bent.jpg"), cv2.remap(image, columns + 2 * np.sin(rows / 15), rows, cv2.INTER_LINEAR))
    run("calibrate", "lens", folder, "--output", tmp_path / "lens.yaml", *options)
    used, seen = map(int, re.search(r"Used (\d+) of (\d+)", capsys.readouterr().out).groups())
    assert used == seen - 1
    found, pixels = read_lens(tmp_path / "lens.yaml"), lens.size * np.array([[0.5, 0.5], [0.25, 0.3], [0.75, 0.7]])
    assert degrees_between(found.unproject(pixels), lens.unproject(pixels)).max() < 0.25
    assert found.valid_radius == pytest.approx(lens.valid_radius, rel=0.02)


@pytest.mark.parametrize(
    ("poses", "options", "complaint"),
    [
        (list(waved(3)), [], "6 are the least"),
        (list(waved(1)) * 8, [], "found in 1 different views"),
        (list(waved(2)), ["--board", "10x7"], "no view of a checkerboard of 10x7 inner corners"),
        ([], ["--square", "24"], "--square is in metres"),
        (
            [replace(ON_TABLE, rotation=np.diag([1, -1, -1]), position=np.array([n / 300, 0, 0.6])) for n in range(8)],
            [],
            "too alike",
        ),
    ],
)
def test_too_little_for_a_lens_is_refused_and_the_old_file_stays(tmp_path, poses, options, complaint):
    (tmp_path / "lens.yaml").write_text("earlier")
    with pytest.raises(SystemExit, match=complaint):
        run("calibrate", "lens", write_views(tmp_path / "views", poses), "--output", tmp_path / "lens.yaml", *options)
    assert [path.read_text() for path in tmp_path.glob("*.yaml")] == ["earlier"]


def test_real_fisheyes_and_their_stereo_pose(tmp_path, lab, capsys):
    folder, board = shared("data/fisheye-stereo"), ["--board", "9x6", "--square", 0.02423]
    for eye in ("left", "right"):
        run("calibrate", "lens", folder / f"{eye}*.jpg", *board, "--output", tmp_path / f"{eye}.yaml")
        assert float(re.search(r"are ([\d.]+) px off", capsys.readouterr().out)[1]) < 0.5
    files = ["--camera", tmp_path / "left.yaml", "--right-camera", tmp_path / "right.yaml", "--workspace", lab]
    run("calibrate", "stereo", folder / "left*.jpg", "--right", folder / "right*.jpg", *board, *files)
    assert float(re.search(r"measure ([\d.]+) mm", capsys.readouterr().out)[1]) == pytest.approx(24.23, rel=0.02)


def test_swapped_eyes_are_refused(tmp_path, lab):
    poses = list(waved(5, reach=(0.3, 0.2)))
    left, right = (
        write_views(tmp_path / "a", poses),
        write_views(tmp_path / "b", map(RIGHT_IN_LEFT.inverse().__matmul__, poses)),
    )
    with pytest.raises(SystemExit, match="swap the two"):
        run("calibrate", "stereo", right, "--right", left, *FILES, "--workspace", lab)


@pytest.mark.parametrize("signs", [(1, 1), (-1, -1)])
def test_the_neck_and_its_signs_are_found_from_the_wrong_convention(tmp_path, signs):
    true = replace(read_workspace(NECK / "workspace.yaml").neck.kinematics, signs=signs)
    joints = [np.multiply([yaw, pitch], signs) for yaw in (-0.45, 0, 0.45) for pitch in (0.55, 0.75, 0.95)]
    lying = lying_at(0.42, 0.02, 0.004)
    folder = write_views(tmp_path / "views", [true.camera_poses(at)["left"].inverse() @ lying for at in joints])
    rows = "".join(f"{number}.jpg, {yaw}, {pitch}\r\n" for number, (yaw, pitch) in enumerate(joints))
    (folder / "joints.csv").write_text("image, head_z, head_y\r\n" + rows, "utf-8-sig")
    files = ["--workspace", CONFIG / "workspace_bratislava.yaml", "--output", tmp_path / "lab.yaml"]
    run("calibrate", "table", folder, *FILES, *files, "--at", 0.42, 0.02, "--thickness", 0.004)
    found = read_workspace(tmp_path / "lab.yaml").neck.kinematics
    assert found.signs == signs
    for at in np.multiply([[0.3, 0.35], [-0.6, 0.5]], signs):
        assert (apart(found.camera_poses(at)["left"], true.camera_poses(at)["left"]) < [5, 0.5]).all()

    (folder / "joints.csv").write_text("image,head_z,head_y\n0.jpg,-25.8,25.8\n")
    with pytest.raises(SystemExit, match=r"no angles in radians for 0.jpg"):
        run("calibrate", "table", folder, *FILES, *files)


def test_a_head_that_moved_is_no_fixed_pose(tmp_path, lab):
    poses = [CAMERAS["left"].inverse() @ lying_at(0.48, y, 0) for y in (0, 0.05)]
    with pytest.raises(SystemExit, match="keep the head and the board still"):
        run("calibrate", "table", write_views(tmp_path / "views", poses), *FILES, "--workspace", lab)


def test_an_object_off_the_table_changes_nothing(tmp_path, lab):
    with pytest.raises(SystemExit, match="`cup` would be off the table"):
        run("calibrate", "objects", DEMO / "left.mp4", *FILES, "--workspace", lab, "--ids", "pen=900,700", "cup=900,9")
    assert lab.read_text() == (DEMO / "workspace.yaml").read_text()


def test_nico_softwares_file_is_imported(tmp_path):
    entry = {"K": LENS.matrix.tolist(), "D": [[k] for k in LENS.coefficients]}
    mono = {
        "usb-eye_A": {"(1920, 1080)": {"100": entry | {"D": [[0]] * 4}, "200": entry}},
        "usb-B": {"(1920, 1080)": entry},
    }
    (path := tmp_path / "params.json").write_text(json.dumps({"mono": mono, "stereo": {}}))
    with pytest.raises(SystemExit, match=r"--entry .*usb-eye_A 1920x1080 zoom100; "):
        run("calibrate", "lens", path, "--output", tmp_path / "lens.yaml")
    for words in (["eye_a", "zoom200"], ["usb-B"]):
        run("calibrate", "lens", path, "--output", tmp_path / "lens.yaml", "--entry", *words)
        assert replace(read_lens(tmp_path / "lens.yaml"), source=LENS.source) == LENS


def test_the_board_is_drawn_at_true_scale(tmp_path, monkeypatch):
    from nico_gaze.drawing import calibration

    monkeypatch.setattr(calibration, "_save", lambda figure, _: figure.savefig(tmp_path / "page.png", dpi=127))
    run("calibrate", "board", "--square", 0.022)
    pixels = BOARD.find(cv2.imread(str(tmp_path / "page.png"))).pixels
    assert np.ptp(pixels, axis=0) / 5 == pytest.approx([8 * 22, 5 * 22], abs=0.3)  # 5 pixels a millimetre


def test_a_board_that_lies_sideways_is_refused(tmp_path, lab):
    sideways = CAMERAS["left"].inverse() @ replace(lying_at(0.55, 0, 0), rotation=np.eye(3))
    with pytest.raises(SystemExit, match="caption toward the robot"):
        run("calibrate", "table", write_views(tmp_path / "views", [sideways]), *FILES, "--workspace", lab)
