"""Each layout, written small, with a person who looks toward image right and down."""

import zipfile

import cv2
import numpy as np
import pytest
from scipy.io import savemat
from support import LENS, looking_at

from nico_gaze import GazePipeline
from nico_gaze.cli.main import main
from nico_gaze.datasets import read_eye_set
from nico_gaze.errors import GazeError
from nico_gaze.perception.gaze.eye_patches import Crop

YAW, PITCH = np.radians([15, -10])
GAZE = np.array([np.sin(YAW) * np.cos(PITCH), -np.sin(PITCH), -np.cos(YAW) * np.cos(PITCH)])  # x right, y down
TURN = np.array([0, 0.2, 0])  # about y, which is down: the nose goes toward image left
SHADES = {"right": 50, "left": 200}  # of the person's eyes


def check(sample):
    assert sample.gaze == pytest.approx([YAW, PITCH], abs=0.005)
    assert sample.head == pytest.approx([-0.2, 0, 0], abs=0.005)
    eyes = Crop(48, 32, False).cut(sample.strip, sample.centres, sample.pixels_a_metre)
    assert eyes[0, 16, [24, 72]].tolist() == [SHADES["right"], SHADES["left"]]


def calibrate(person):
    (person / "Calibration").mkdir(parents=True)
    matrix = [[1000, 0, 640], [0, 1000, 360], [0, 0, 1.0]]
    savemat(person / "Calibration/Camera.mat", {"cameraMatrix": matrix, "distCoeffs": np.zeros((1, 5))})
    screen = {"width_pixel": 1280, "height_pixel": 800, "width_mm": 286, "height_mm": 179}
    savemat(person / "Calibration/screenSize.mat", screen)


def mpiigaze(folder, images, texture=0):
    rng = np.random.default_rng(0)
    for person in ("p00", "p01"):
        (folder / "Data/Normalized" / person).mkdir(parents=True)
        data = {
            side: {
                "image": shade + rng.integers(0, texture + 1, (images, 36, 60), np.uint8),
                "gaze": [GAZE] * images,
                "pose": [TURN] * images,
            }
            for side, shade in SHADES.items()
        }
        names = np.array([[f"{number + 1:04}.jpg"] for number in range(images)], object)
        savemat(folder / "Data/Normalized" / person / "day01.mat", {"data": data, "filenames": names})
        calibrate(original := folder / "Data/Original" / person)
        (original / "day01").mkdir()
        row = [*[0] * 24, 960, 200, *[0] * 9, -32, 0, 500, 32, 0, 500]
        np.savetxt(original / "day01/annotation.txt", [row] * images)


@pytest.mark.parametrize("images", [1, 3])
def test_mpiigaze(tmp_path, images):
    mpiigaze(tmp_path, images)
    samples = read_eye_set(tmp_path)
    assert [sample.person for sample in samples] == ["mpii/p00"] * images + ["mpii/p01"] * images
    check(samples[-1])
    assert samples[-1].screen.point.tolist() == [0.5, -0.5]
    assert samples[-1].places.ravel() == pytest.approx([0.45, 0.5, 0.55, 0.5])


def test_a_screen_model_is_scored_in_millimetres_and_refused_by_the_pipeline(tmp_path, capsys):
    pytest.importorskip("torch")
    mpiigaze(tmp_path, 2, texture=30)  # on flat pictures, batch normalisation only magnifies rounding
    model, network = str(tmp_path / "screen.onnx"), "--model deesco --branches Ba --width 0.1 --size 32 --on-screen"
    recipe = "--steps 200 --batch 8 --learning-rate 0.02 --hold-out 2"
    main(["train", str(tmp_path), "--output", model, *network.split(), *recipe.split()])
    main(["evaluate", str(tmp_path), "--gaze-model", model])
    assert float(capsys.readouterr().out.split('"mean_mm":')[1].strip(" \n}")) < 20  # the centre is 84 mm off
    with pytest.raises(GazeError, match="points on a screen"):
        GazePipeline.from_files(gaze_model=model)


def test_mpiifacegaze(tmp_path):
    calibrate(person := tmp_path / "p03")
    image = np.full((720, 1280, 3), SHADES["right"], np.uint8)
    image[:, 640:] = SHADES["left"]
    (person / "day01").mkdir()
    cv2.imwrite(str(person / "day01/0005.png"), image)
    landmarks, centre = [550, 360, 605, 360, 675, 360, 730, 360, 590, 500, 690, 500], np.array([0, 30, 500])
    cells = ["day01/0005.png", 320, 600, *landmarks, *TURN, 0, 0, 500, *centre, *(centre + 400 * GAZE), "left"]
    (person / "p03.txt").write_text(" ".join(map(str, cells)) + "\r\n\r\n", "utf-8-sig")
    (sample,) = read_eye_set(tmp_path)
    check(sample)
    assert sample.screen.point.tolist() == [-0.5, 0.5]
    assert np.ptp(sample.centres[:, 0]) == pytest.approx(0.0625 * 1300, rel=0.01)


@pytest.mark.parametrize("zipped", [True, False])
def test_ut_multiview(tmp_path, zipped):
    (folder := tmp_path / "s07/test").mkdir(parents=True)
    for side, shade in SHADES.items():
        np.savetxt(folder / f"012_{side}.csv", [[*GAZE, *TURN, 0, 0, 600]] * 8, delimiter=",")
        with zipfile.ZipFile(path := folder / f"012_{side}.zip", "w") as archive:
            for camera in range(8):
                archive.writestr(f"{camera:08}.bmp", cv2.imencode(".bmp", np.full((36, 60), shade, np.uint8))[1])
            if not zipped:
                archive.extractall(path.with_suffix(""))
                path.unlink()
    samples = read_eye_set(tmp_path)
    assert [sample.person for sample in samples] == ["multiview/s07"] * 8
    check(samples[5])
    (folder / "012_left.csv").write_text("1;2;3")
    with pytest.raises(GazeError, match="UT Multiview"):
        read_eye_set(tmp_path)


@pytest.mark.parametrize(
    ("name", "person"),
    [
        ("0001_2m_0P_-10V_15H.JPG", "columbia/0001"),
        ("Ada_17_OP_10_-15.png", "metahuman/Ada"),
        ("Ada_17_0P_10.0V_-15H.png", "metahuman/Ada"),
    ],
)
@pytest.mark.parametrize("roll", [0, 20])
def test_whole_faces_are_cropped_and_their_labels_levelled(tmp_path, name, person, roll):
    image = looking_at("robot")
    (seen,) = GazePipeline({"left": LENS}).process(image, 0.0).people
    (left_x, left_y, _), centre = seen.head_rotation[:, 1], LENS.project(seen.origin)
    turn = cv2.getRotationMatrix2D(centre, np.degrees(np.arctan2(left_y, left_x)) - roll, 2)
    turn[:, 2] += 400 - centre
    cv2.imwrite(str(tmp_path / name), cv2.warpAffine(image, turn, (800, 800)))
    (sample,) = read_eye_set(tmp_path)
    assert sample.person == person
    # Levelling a face that leans clockwise turns the gaze anticlockwise.
    levelled = (YAW + 1j * PITCH) * np.exp(1j * np.radians(roll))
    assert sample.gaze == pytest.approx([levelled.real, levelled.imag], abs=0.025)
    assert sample.places.mean(0) == pytest.approx([0.5, 0.5], abs=0.03)
