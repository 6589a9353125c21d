import re
import shutil
from dataclasses import replace

import cv2
import numpy as np
import pytest
from bags import Bag
from boards import CAMERAS, HALF, apart, waved
from sheets import BALLS, LYING, VGA_200, eyes, sheet_picture, turned
from support import CONFIG, DEMO, LENS, NECK, STEADY, degrees_between, looking_at, run

from nico_gaze import GazePipeline
from nico_gaze.calibration import lab as lab_module
from nico_gaze.calibration.drift import drift_of
from nico_gaze.calibration.sheet_views import SheetView
from nico_gaze.calibration.survey import survey
from nico_gaze.errors import GazeError
from nico_gaze.finding.board import Corners
from nico_gaze.finding.sheet import SHEET, lying_at
from nico_gaze.geometry.camera_file import CameraFile, read_lens
from nico_gaze.geometry.lens import Lens
from nico_gaze.geometry.pose import IDENTITY, Pose
from nico_gaze.scene.workspace import SheetPlace, read_workspace
from nico_gaze.yaml_files import as_yaml

PAIR = [DEMO / "sheet_left.jpg", "--right", DEMO / "sheet_right.jpg"]
EYES, AT, WEBCAM = eyes(), ["--at", 0.44, 0], Lens.webcam((640, 480))
TRUE_NECK = read_workspace(NECK / "workspace.yaml").neck.kinematics


@pytest.fixture
def lab(tmp_path):
    return tmp_path / "lab"


@pytest.fixture
def saved(tmp_path):
    """Writes one camera's images, and gives the folder."""

    def save(*images):
        (folder := tmp_path / f"images{len(list(tmp_path.iterdir()))}").mkdir()
        for number, image in enumerate(images):
            cv2.imwrite(str(folder / f"{number}.bmp"), image)
        return folder

    return save


def pictures(cameras=EYES, lens=VGA_200, **options):
    return [sheet_picture(lens, camera, **options) for camera in cameras]


def stereo(saved, images):
    return saved(images[0]), "--right", saved(images[1])


def left_of(lab):
    return read_workspace(lab / "workspace.yaml").fixed_poses["left"]


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


def test_the_demos_pair_gives_its_cameras_within_the_stated_errors(lab, capsys):
    run("setup", *PAIR, "--output", lab)
    assert "(zoom 200)" in capsys.readouterr().out
    workspace = read_workspace(lab / "workspace.yaml")
    found, sigma = workspace.fixed_poses, workspace.pose_sigma
    assert (found["left"].position + found["right"].position)[:2] == pytest.approx([0, 0], abs=1e-3)
    to_demo = Pose(np.eye(3), np.array([*np.subtract([0.44, 0], workspace.sheet.center), 0]))
    for camera, true in CAMERAS.items():
        assert (apart(to_demo @ found[camera], true) < [1000 * sigma.position, np.degrees(sigma.orientation)]).all()
        lens = read_lens(lab / f"{camera}.yaml")
        assert abs(lens.focal[0] / LENS.focal[0] - 1) < lens.focal_sigma == 0.005
    assert (sigma.position < 0.007, sigma.orientation < 0.01) == (True, True)
    assert np.linalg.norm(found["left"].position - found["right"].position) == pytest.approx(0.07, abs=5e-4)

    # With no edit but the objects' names, the lab reads the demo's clip.
    balls = [name for name in STEADY if name.endswith("_ball")]
    names = "".join(f"- {{id: {name}, looks_like: {name.replace('_', ' ')}}}\n" for name in balls)
    text = (lab / "workspace.yaml").read_text()
    (lab / "workspace.yaml").write_text(text.replace("# named_objects:\n", f"named_objects:\n{names}"))
    pipeline = GazePipeline.from_files(lab=lab)
    for number, target in enumerate(["blue_ball", "white_ball", "robot"]):
        left, right = looking_at(target), looking_at(target, "right")
        results = [pipeline.process(left, 0.6 * number + 0.2 * step, right=right) for step in range(3)]
        assert results[-1].attended == target


def test_each_eye_has_its_own_zoom_and_a_snapshot_with_its_pose():
    lenses = {"left": HALF.zoomed(1.2), "right": HALF.zoomed(0.55)}
    images = {name: sheet_picture(lenses[name], eye, balls=BALLS) for name, eye in zip(lenses, EYES, strict=True)}
    found = survey([SheetView.of(images)], dict.fromkeys(lenses, HALF.size)).with_centre(0.44, 0)
    for (name, lens), eye in zip(lenses.items(), EYES, strict=True):
        assert found.lenses[name].focal[0] == pytest.approx(lens.focal[0], rel=0.015)
        (snapshot,) = found.snapshots[name]
        assert (apart(snapshot.pose, eye) < [10, 1]).all()
        assert cv2.absdiff(snapshot.image, images[name]).mean() < 2


def test_a_webcam_is_told_from_a_fisheye(lab, saved):
    lens, eye = replace(WEBCAM.zoomed(0.9), coefficients=(0.05, -0.05, 0, 0, 0)), eyes(0.3, 28)[0]
    run("setup", saved(sheet_picture(lens, eye)), "--output", lab, *AT)
    found = read_lens(lab / "left.yaml")
    assert (found.model, found.focal[0]) == ("plumb_bob", pytest.approx(lens.focal[0], rel=0.015))
    assert (apart(left_of(lab), eye) < [10, 1]).all()


@pytest.mark.parametrize(
    ("scale", "baseline", "options", "words"),
    [
        (0.94, 0.07, [], "printed at a scale of 9"),
        (1, 0.12, [], "not seem to be NICO's"),
        (0.94, 0.062, ["--ruler", 188], ""),
    ],
)
def test_the_prints_scale_comes_from_nicos_baseline_or_the_ruler(lab, saved, capsys, scale, baseline, options, words):
    cameras = eyes(baseline=baseline)
    run("setup", *stereo(saved, pictures(cameras, scale=scale)), "--output", lab, *AT, *options)
    assert words in capsys.readouterr().out
    assert read_workspace(lab / "workspace.yaml").sheet.scale == pytest.approx(scale, abs=0.008)
    assert apart(left_of(lab), cameras[0])[0] < 5
    if options:  # the same page, in a later set-up
        run("setup", saved(*pictures(cameras[:1], scale=scale)), "--output", lab, *AT)
        assert apart(left_of(lab), cameras[0])[0] < 5


def test_curl_is_fitted_and_widens_the_stated_errors(lab, saved, capsys):
    sigmas = []
    for curl in (0, 0.006):
        run("setup", saved(*pictures(EYES[:1], curl=curl)), "--output", lab, *AT)
        assert ("curls by 6 mm" in capsys.readouterr().out) == bool(curl)
        assert (apart(left_of(lab), EYES[0]) < [10, 1]).all()
        sigmas.append(read_workspace(lab / "workspace.yaml").pose_sigma.orientation)
    assert sigmas[1] > 1.5 * sigmas[0]


HELD = EYES[0] @ next(waved(1, reach=(0.1, 0.1)))


@pytest.mark.parametrize(
    ("images", "complaint"),
    [
        (lambda: pictures(EYES[:1], sheet=lying_at(0.1, 3)), "no sheet was found"),
        (lambda: pictures(EYES[:1], sheet=turned(LYING, z=180)), "upside down"),
        (lambda: pictures(EYES[:1], sheet=turned(LYING, z=-90)), "lies sideways"),
        (lambda: pictures(EYES[:1], sheet=HELD), "in a hand"),
        (lambda: pictures(EYES[:1], sheet=turned(LYING, y=25)), "tilted by 25°"),
        (lambda: pictures(EYES[::-1]), "swap the two"),
        (lambda: pictures(EYES[:1]) * 2, "0 mm apart"),
        (lambda: [pictures(EYES[:1])[0][:, ::-1]], "mirrored"),
        (lambda: pictures(eyes(0.5, 90)[:1], WEBCAM, sheet=lying_at(0.1, 0)), "square-on"),
    ],
)
def test_what_cannot_be_fitted_is_refused_and_writes_nothing(lab, saved, images, complaint):
    images = images()
    with pytest.raises(SystemExit, match=complaint):
        run("setup", *(stereo(saved, images) if len(images) == 2 else [saved(*images)]), "--output", lab)
    assert not lab.exists()


def test_a_waved_sheet_gives_the_whole_lens_and_is_not_taken_for_the_table(lab, saved, tmp_path):
    lens = replace(VGA_200, centre=(331.0, 230.0), coefficients=(-0.05, 0.01, 0, 0))
    held = [sheet_picture(lens, IDENTITY, pose) for pose in waved(7, (0.75, 0.45), (0.35, 0.45))]
    level_in_a_hand = sheet_picture(lens, EYES[0], turned(lying_at(0.5, 0, 0.12), x=15))
    lying = sheet_picture(lens, EYES[0])
    video = cv2.VideoWriter(str(tmp_path / "film.avi"), cv2.VideoWriter_fourcc(*"MJPG"), 10, lens.size)
    for image in (*held[:4], lying, lying, lying, *held[4:], level_in_a_hand):
        video.write(image)
    video.release()
    for source in (saved(*held[:3], lying, *held[3:], level_in_a_hand), tmp_path / "film.avi"):
        shutil.rmtree(lab, ignore_errors=True)
        run("setup", source, "--output", lab, *AT)
        found, pixels = read_lens(lab / "left.yaml"), np.array([[320.0, 60], [70, 240], [560, 400]])
        assert degrees_between(found.unproject(pixels), lens.unproject(pixels)).max() < 0.2
        assert (apart(left_of(lab), EYES[0]) < [3, 0.3]).all()

    # One image later does not throw that lens away.
    run("setup", saved(sheet_picture(lens, eyes(pitch=30)[0])), "--output", lab)
    assert degrees_between(read_lens(lab / "left.yaml").unproject(pixels), lens.unproject(pixels)).max() < 0.2
    with pytest.raises(SystemExit, match="lay it flat"):
        run("setup", saved(*held[:3]), "--output", lab)


def projected(lens, eye, sheet=LYING, points=SHEET.points, noise=0.0):
    """A view without a picture, which is far quicker. `points` are where the paper's corners really are."""
    pixels = np.random.default_rng(0).normal(lens.project((eye.inverse() @ sheet).apply(points)), noise)
    return SheetView({"left": Corners(np.arange(len(pixels)), SHEET.points, pixels)})


def test_a_sheet_that_is_only_nudged_gives_no_full_lens():
    views = [projected(HALF, EYES[0], lying_at(0.44, 0.002 * step)) for step in range(8)]
    assert survey(views, {"left": HALF.size}).lenses["left"].focal_sigma == 0.005


def test_the_stated_error_allows_for_another_nicos_lens_centre():
    lens = replace(LENS, centre=(LENS.centre[0], LENS.centre[1] - 23))
    found = survey([projected(lens, EYES[0], lying_at(0.55, 0))], {"left": lens.size})
    assert apart(found.cameras["left"], EYES[0])[1] < min(1, 1.5 * np.degrees(found.pose_sigma.orientation))


ROLLED_UP = SHEET.points + 2 * SHEET.points[:, :1] ** 2 * [0, 0, 1]


@pytest.mark.parametrize(
    ("options", "complaint"),
    [
        ({"noise": 0.7}, "px off"),
        ({"points": ROLLED_UP}, "is bent by"),
        ({"sheet": lying_at(2, 0), "noise": 0.2}, "known only to"),
    ],
)
def test_a_fit_that_cannot_be_believed_is_refused(options, complaint):
    with pytest.raises(GazeError, match=complaint):
        survey([projected(HALF, EYES[0], **options)], {"left": HALF.size})


def test_a_check_allows_for_the_prints_scale():
    corners = projected(HALF, EYES[0], points=0.94 * SHEET.points).corners["left"]
    drift = drift_of(corners, HALF, EYES[0], SheetPlace(center=(0.44, 0), scale=0.94))
    assert (drift.height, drift.shift) == pytest.approx((0, 0), abs=1e-3)


def with_joints(saved, neck, joints):
    folder = saved(*pictures([neck.camera_poses(np.array(at))["left"] for at in joints]))
    rows = "".join(f"{number}.bmp,{yaw},{pitch}\n" for number, (yaw, pitch) in enumerate(joints))
    (folder / "joints.csv").write_text("image,head_z,head_y\n" + rows)
    return folder


def test_a_turning_neck_gives_its_geometry_and_signs(lab, saved):
    camera = turned(TRUE_NECK.cameras["left"] @ Pose(np.eye(3), np.array([0.01, 0.02, -0.015])), x=4)
    true = replace(TRUE_NECK, signs=(-1, -1), cameras={"left": camera})
    joints = [(yaw, pitch) for yaw in (-0.4, 0, 0.4) for pitch in (-0.35, -0.7)]
    run("setup", folder := with_joints(saved, true, joints), "--output", lab, *AT)
    found = read_workspace(lab / "workspace.yaml").neck.kinematics
    assert found.signs == true.signs
    at = np.array([0.6, -0.1])
    assert (apart(found.camera_poses(at)["left"], true.camera_poses(at)["left"]) < [5, 0.5]).all()
    run("check", folder, "--lab", lab)

    (folder / "joints.csv").write_text((folder / "joints.csv").read_text().replace("head_z,head_y", "head_y,head_z"))
    with pytest.raises(SystemExit, match="not swapped"):
        run("setup", folder, "--output", lab)


def test_a_bag_gives_its_own_lens_and_a_neck_that_never_pauses(lab, tmp_path, capsys):
    bag = Bag(tmp_path, 2)
    for time, joints in enumerate([(-0.3, 0.4), (0, 0.7), (0.3, 0.45)], 1):
        bag.add_info("/eye/camera_info", time)
        bag.add_joints("/joints", time, joints)
        bag.add_image("/eye/image", time, sheet_picture(HALF, TRUE_NECK.camera_poses(np.array(joints))["left"]))
    run("setup", bag.close(), "--output", lab, *AT)
    assert re.search(r"a calibrated lens(.|\n)*fitted to 3 (.|\n)*3 more neck positions", capsys.readouterr().out)
    found, at = read_workspace(lab / "workspace.yaml").neck.kinematics, np.array([0.2, 0.3])
    assert (apart(found.camera_poses(at)["left"], TRUE_NECK.camera_poses(at)["left"]) < [5, 0.5]).all()


@pytest.mark.parametrize(("pitch", "words"), [(-0.4, "did not turn"), (0.0, "head must not move")])
def test_one_pose_places_a_neck_only_if_it_shows_which_way_that_nods(lab, saved, capsys, pitch, words):
    true = replace(TRUE_NECK, signs=(1, -1), base=Pose(np.eye(3), np.array([-0.15, 0, 0.05])))
    run("setup", with_joints(saved, true, [(0.1, pitch)]), "--output", lab, *AT)
    assert words in capsys.readouterr().out
    neck, at = read_workspace(lab / "workspace.yaml").neck, np.array([0.3, -0.2])
    assert bool(neck) == bool(pitch)
    if neck:
        assert (apart(neck.kinematics.camera_poses(at)["left"], true.camera_poses(at)["left"]) < [5, 0.5]).all()


def test_an_earlier_lab_keeps_its_objects_comments_and_frame(lab, saved, capsys, monkeypatch):
    lab.mkdir()
    text = "# Room 2\nonly_listed: true  # ours\n" + (DEMO / "workspace.yaml").read_text() + "# Ask Ana\n"
    (lab / "workspace.yaml").write_text(text)
    (lab / "right.yaml").write_text(as_yaml(CameraFile.of(LENS)))
    before, elsewhere = contents(lab), saved(*pictures([CAMERAS["left"]], sheet=lying_at(0.5, 0.1)))
    with monkeypatch.context() as patch:
        patch.setattr(lab_module, "back_up", lambda *_: (lab / "no/room").write_text(""))
        with pytest.raises(SystemExit):
            run("setup", elsewhere, "--output", lab)
    assert contents(lab) == before

    run("setup", elsewhere, "--output", lab)
    found, written = read_workspace(lab / "workspace.yaml"), contents(lab)
    assert (found.objects, found.only_listed) == (read_workspace(DEMO / "workspace.yaml").objects, True)
    assert found.sheet.center == pytest.approx((0.5, 0.1), abs=0.004)
    assert re.findall(rb"# .*", written["workspace.yaml"]) == [b"# Room 2", b"# ours", b"# Ask Ana"]
    assert (written["workspace.old1.yaml"], written["right.old1.yaml"]) == (
        before["workspace.yaml"],
        before["right.yaml"],
    )
    assert ("right.yaml" in written, list(found.cameras)) == (False, ["left"])
    assert "check them" not in capsys.readouterr().out

    run("setup", saved(*pictures([CAMERAS["left"]], sheet=turned(LYING, z=10))), "--output", lab)
    assert "10° from where the earlier lab had it. The positions of red_ball" in capsys.readouterr().out


def test_a_knocked_head_does_not_carry_the_tables_frame_with_it(lab, saved):
    run("setup", saved(*pictures(EYES[:1])), "--output", lab, *AT)
    knocked = turned(IDENTITY, z=20) @ EYES[0]  # about a neck that is 10 cm behind the eyes
    run("setup", saved(*pictures([knocked])), "--output", lab)
    assert (apart(left_of(lab), knocked) < [5, 0.5]).all()
    run("setup", saved(*pictures([knocked], sheet=lying_at(0.5, 0.1))), "--output", lab)  # nor does a moved sheet
    assert (apart(left_of(lab), knocked) < [5, 0.5]).all()


def test_a_copy_of_a_shipped_workspace_becomes_a_measured_one(lab, saved):
    lab.mkdir()
    edited_on_windows = (CONFIG / "workspace_hamburg.yaml").read_text() + "# The end\n"
    (lab / "workspace.yaml").write_text(edited_on_windows, "utf-16", newline="\r\n")
    (lab / "left.yaml").write_text("damaged")
    run("setup", saved(*pictures(EYES[:1])), "--output", lab)
    found, text = read_workspace(lab / "workspace.yaml"), (lab / "workspace.yaml").read_text()
    assert (found.nominal, found.neck, "# - id: red_cube" in text, "# The end" in text) == (False, None, True, True)
    assert (lab / "workspace.yaml").read_bytes().count(b"\r\n") == text.count("\n")


def test_check_tells_what_has_drifted_and_changes_nothing(lab, saved, capsys):
    run("setup", saved(*pictures(EYES[:1])), "--output", lab)
    before = contents(lab)
    for camera, options, code, words in [
        (EYES[0], {"noise": 5}, 0, "The lab holds"),
        (eyes(height=0.37)[0], {"sheet": lying_at(0.5, 0.1)}, 1, r"height \+(2\.[89]|3\.[012]) cm"),
        (eyes(pitch=26)[0], {}, 1, r"tilt (4\.[89]|5\.[012])°"),
        (EYES[0], {"lens": VGA_200.zoomed(1.25)}, 1, r"zoom \+2[45]\.\d%"),
        (eyes(yaw=15)[0], {}, 1, r"heading \+(14\.[89]|15\.[012])°(.|\n)*has turned"),
        (EYES[0], {"sheet": turned(lying_at(0.5, 0.1), z=8)}, 3, "either the robot or the sheet"),
    ]:
        capsys.readouterr()
        try:
            run("check", saved(*pictures([camera], **options)), "--lab", lab)
            ended = 0
        except SystemExit as stop:
            ended = stop.code
        assert re.search(words, capsys.readouterr().out)
        assert ended == code
    assert contents(lab) == before


def test_check_sees_through_a_lifted_sheet_and_swapped_eyes(lab, saved, capsys):
    left, right = pictures()
    run("setup", *stereo(saved, [left, right]), "--output", lab)
    run("check", saved(left, *pictures(EYES[:1], sheet=lying_at(0.44, 0, 0.04))), "--lab", lab)
    assert "The lab holds" in capsys.readouterr().out
    with pytest.raises(SystemExit, match="swap the two"):
        run("check", *stereo(saved, [right, left]), "--lab", lab)
