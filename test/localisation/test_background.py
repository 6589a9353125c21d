"""Knocks and zooms, told by the still background."""

import json
import shutil
import time

import cv2
import numpy as np
import pytest
from knocks import HALF, LEFT, WORKSPACE, bare_room, causes, error, knocked, play, room, turn, turned_left, with_sheet
from support import CONFIG, DEMO, NECK, STEADY, TRUTH, run

from nico_gaze import GazePipeline
from nico_gaze.errors import GazeError
from nico_gaze.evaluation.scenes import read_truth
from nico_gaze.geometry.camera_file import read_lens
from nico_gaze.geometry.pose import angle_of
from nico_gaze.localisation.foreground import NOBODY, Foreground
from nico_gaze.localisation.keyframes import Features
from nico_gaze.localisation.thumbnail import Thumbnail
from nico_gaze.localisation.turn import fit_turn
from nico_gaze.media.sources import file_frames
from nico_gaze.problems import Cause
from nico_gaze.scene.workspace import PoseSigma, read_workspace
from nico_gaze.settings import Settings

EYES = TRUTH[STEADY["blue_ball"]]["origin"]


def started(workspace=WORKSPACE, **settings):
    pipeline = GazePipeline({"left": HALF, "right": HALF}, workspace, Settings(**settings))
    assert play(pipeline, [room()] * 3, start=-0.3)[-1].attended == "blue_ball"
    return pipeline


def elsewhere():
    return np.ascontiguousarray(np.where(bare_room() == 120, room()[:, ::-1], bare_room()))


@pytest.mark.parametrize("seed", range(4))
def test_a_turn_and_a_zoom_are_found_among_wrong_pairs(seed):
    rng = np.random.default_rng(seed)
    rotation, zoom = turn(*rng.uniform(-40, 40, 2)), rng.uniform(0.6, 2.5)
    pixels = rng.uniform((200, 50), (760, 490), (80, 2))
    directions = HALF.zoomed(zoom).unproject(pixels) @ rotation.T
    pixels[:40] = rng.permutation(pixels[:40])
    found = fit_turn(directions, pixels + rng.normal(0, 0.5, pixels.shape), HALF, 3, tries=100)
    assert np.degrees(angle_of(found.rotation.T @ rotation)) < 0.15
    assert found.zoom == pytest.approx(zoom, rel=0.003)


@pytest.mark.parametrize("yaws", [[15], [-25], np.arange(1, 16).tolist()], ids=["at once", "far", "slowly"])
def test_a_knock_is_followed_and_said(yaws):
    results = play(started(), [knocked(room(), yaw) for yaw in yaws + yaws[-1:] * 3])
    assert {result.attended for result in results} == {"blue_ball"}
    assert max(np.linalg.norm(one.origin - EYES) for result in results for one in result.people) < 0.06
    assert (error(results[-1], turned_left(yaws[-1])) < (0.1, 0.5)).all()
    assert f"has moved by {abs(yaws[-1])}°" in str(results[-1].problems[0])
    assert results[-1].targets.each[0].doubt >= 0.02


@pytest.mark.parametrize("zoom", [0.8, 1.1, 1.25])
def test_a_zoom_is_followed_and_said(zoom):
    pipeline = started()
    before = pipeline.process(room(), 0.0).primary.origin
    result = play(pipeline, [knocked(room(), zoom=zoom)] * 4, start=0.1)[-1]
    assert (result.attended, causes(result)) == ("blue_ball", {Cause.ZOOMED})
    assert result.corrections["left"].zoom == pytest.approx(zoom, rel=0.01)
    assert np.linalg.norm(result.primary.origin - before) < 0.03


@pytest.mark.parametrize("is_refilled", [False, True])
def test_the_person_and_the_table_bridge_a_knock_in_which_the_room_changes(is_refilled):
    pipeline, image, changed = started(), room(), room()
    pipeline.process(image, 0.0)
    changed[:300, :330], changed[:300, 600:], changed[:90, :390], changed[:90, 510:] = 90, 90, 90, 90
    changed[300:, :200], changed[300:, 720:] = 90, 90
    image = image if is_refilled else image.copy()
    image[:] = knocked(changed, 10)
    result = pipeline.process(image, 0.1)
    assert causes(result) == {Cause.POSE_LOST if is_refilled else Cause.MOVED}
    assert is_refilled or error(result, turned_left(10))[1] < 0.5


def test_a_camera_that_is_put_back_needs_no_correction():
    result = play(started(), [knocked(room(), 15)] * 3 + [room()] * 2)[-1]
    assert (result.corrections, result.problems) == ({}, ())


def test_both_eyes_turn_as_one_head():
    pipeline = GazePipeline({"left": HALF, "right": HALF}, WORKSPACE)
    for number, yaw in enumerate([0, 0, 12, 12, 12]):
        result = pipeline.process(knocked(room(), yaw), number / 10, knocked(room(eye="right"), yaw))
    relative, true = (poses["left"].inverse() @ poses["right"] for poses in (result.cameras, WORKSPACE.fixed_poses))
    assert relative.rotation == pytest.approx(true.rotation)
    assert (result.attended, error(result, turned_left(12))[1] < 0.5) == ("blue_ball", True)


def test_one_eye_that_is_knocked_leaves_the_other_alone():
    pipeline = GazePipeline({"left": HALF, "right": HALF}, WORKSPACE)
    before = pipeline.process(room(), -0.1, room(eye="right")).primary
    for number, yaw in enumerate([0, 8, 8, 8]):
        result = pipeline.process(room(), number / 10, knocked(room(eye="right"), yaw))
    assert [(problem.cause, problem.camera) for problem in result.problems] == [(Cause.MOVED, "right")]
    assert result.primary.eye_distance == pytest.approx(before.eye_distance, abs=0.002)


def test_a_turn_that_cannot_be_followed_is_unknown_until_the_room_is_back():
    results = play(started(), [elsewhere()] * 4 + [room()] * 4)
    assert [(result.primary.state, causes(result)) for result in results[:4]] == [("unknown", {Cause.POSE_LOST})] * 4
    assert "show the sheet" in str(results[0].problems[0])
    assert (results[-1].attended, causes(results[4])) == ("blue_ball", set())


def test_a_place_that_was_read_under_a_lost_pose_is_forgotten():
    before, *rest = play(started(), [room(), *[knocked(elsewhere(), 20)] * 4, *[knocked(room(), 20)] * 8], rate=30)
    after = next(result for result in rest if result.primary and result.primary.calibration_fits)
    assert np.linalg.norm(after.primary.origin - before.primary.origin) < 0.04


def test_light_and_a_passer_by_are_no_knock():
    def lit(left, right):
        return cv2.convertScaleAbs(room() * np.linspace(left, right, 960)[:, None])

    def behind_somebody(column):
        image = room()
        image[:, column : column + 300] = room()[::-1, :300]
        return image

    images = [lit(0.3, 0.3), lit(1.4, 0.4), lit(0.4, 1.5), *map(behind_somebody, range(660, 520, -4))]
    assert causes(*play(started(), images)) == set()


def test_a_lean_before_a_plain_wall_is_no_knock():
    pipeline = GazePipeline({"left": HALF}, WORKSPACE)
    results = play(pipeline, [np.roll(bare_room(), 12 * step, 1) for step in range(8)])
    assert (causes(*results), {result.located for result in results}) == (set(), {True})


def textured(image, column):
    image[:200, column : column + 220] = room()[:200, :220]
    return image


def test_a_passer_by_before_a_plain_wall_is_not_the_room():
    images = [bare_room()] * 3 + [textured(bare_room(), 20)] * 12 + [textured(bare_room(), x) for x in range(20, 99, 8)]
    assert causes(*play(GazePipeline({"left": HALF}, WORKSPACE), [*images, bare_room(), bare_room()])) == set()


def test_a_screen_on_a_plain_wall_is_not_the_room_while_the_table_stays():
    def wall():
        image = bare_room()
        cv2.fillConvexPoly(image, np.array([[160, 330], [760, 310], [959, 480], [959, 539], [0, 539]]), (60, 80, 90))
        return image

    images = [textured(wall(), column) for column in [20, 20, *range(20, 99, 8)]]
    assert causes(*play(GazePipeline({"left": HALF}, WORKSPACE), [*images, wall(), wall()])) == set()


def test_darkness_before_anybody_has_come_does_not_erase_a_knock():
    empty, dark = room(), np.full_like(room(), 3)
    empty[10:190, 385:515] = empty[10:190, 385:386]
    images = [empty] * 2 + [dark] * 3 + [knocked(room(), 15)] * 5
    assert error(play(GazePipeline({"left": HALF}, WORKSPACE), images)[-1], turned_left(15))[1] < 0.5


def test_an_eye_that_joins_after_a_knock_has_turned_too():
    pipeline = started()
    play(pipeline, [knocked(room(), 15)] * 2)
    results = play(pipeline, [knocked(room(), 15)] * 4, start=0.2, right=knocked(room(eye="right"), 15))
    assert (results[-1].attended, causes(*results)) == ("blue_ball", {Cause.MOVED})


@pytest.mark.parametrize("lag", [-1, 1])
def test_joints_that_are_out_of_step_with_the_images_leave_no_knock(lag):
    pipeline, yaws = GazePipeline({"left": HALF}, WORKSPACE.model_copy(update={"cameras": {}})), range(-30, 75, 3)
    for number, yaw in enumerate(yaws):
        poses = {"left": turned_left(np.clip(yaw - 3 * lag, 0, 30))}
        result = pipeline.process(knocked(room(), np.clip(yaw, 0, 30)), number / 10, poses=poses)
        assert causes(result) == set()
    assert play(pipeline, [knocked(room(), 30)] * 3, start=5, rate=1, poses=poses)[-1].corrections == {}


@pytest.mark.parametrize("speed", [0, 8])
def test_a_title_before_the_film_is_no_knock(speed):
    title = np.ascontiguousarray(np.tile(room()[::-1, :320], (1, 3, 1)))
    result = play(
        GazePipeline({"left": HALF}, WORKSPACE), [np.roll(title, speed * step, 0) for step in range(5)] + [room()] * 4
    )[-1]
    assert (result.attended, causes(result)) == ("blue_ball", set())


def test_the_necks_own_turns_are_no_knock():
    pipeline = GazePipeline.from_files(DEMO / "left.yaml", NECK / "workspace.yaml")
    stops = list(zip(read_truth(NECK), file_frames(NECK / "left.mp4"), strict=True))
    for number, (truth, frame) in enumerate(stops + stops[::-2]):
        poses = pipeline.workspace.neck.kinematics.camera_poses(np.array(truth["joints"]))
        results = play(pipeline, [frame.image] * 3, start=1.5 * number, rate=2, poses=poses)
        assert (results[-1].attended, causes(*results)) == ("yellow_ball", set())


def test_a_turn_that_slow_joints_have_not_yet_reported_is_followed_in_silence():
    pipeline = GazePipeline({"left": HALF}, WORKSPACE.model_copy(update={"cameras": {}}))
    for number, (yaw, reported) in enumerate([(0, 0), (0, 0), (3, 0), (6, 0), (9, 9), (9, 9), (9, 9), (9, 9)]):
        result = pipeline.process(knocked(room(), yaw), number / 10, poses={"left": turned_left(reported)})
        assert (error(result, turned_left(yaw))[1] < 0.5, causes(result)) == (True, set())


def test_a_knock_outlasts_new_objects_and_a_turn_of_the_neck():
    workspace = WORKSPACE.model_copy(update={"cameras": {}})
    pipeline, still = GazePipeline({"left": HALF}, workspace), {"left": LEFT}
    play(pipeline, [room()] * 2 + [knocked(room(), 10)] * 9, poses=still)
    pipeline.change_workspace(workspace.model_copy(update={"objects": WORKSPACE.objects[1:]}))
    result = pipeline.process(knocked(room(), 15), 1.1, poses={"left": turned_left(5)})
    assert (error(result, turned_left(15))[1] < 0.5, causes(result)) == (True, {Cause.MOVED})


def test_a_small_knock_outlasts_a_wide_turn_of_the_neck():
    pipeline = GazePipeline({"left": HALF}, WORKSPACE.model_copy(update={"cameras": {}}))
    play(pipeline, [room()] * 2 + [knocked(room(), 4)] * 9, poses={"left": LEFT})
    result = play(pipeline, [knocked(room(), 34)] * 5, start=2, rate=1, poses={"left": turned_left(30)})[-1]
    assert error(result, turned_left(34))[1] < 0.5


def test_a_page_that_passes_the_lens_leaves_no_knock():
    rng, page = np.random.default_rng(0), np.full((540, 960, 3), 225, np.uint8)
    for row in range(30, 540, 45):
        cv2.putText(page, "".join(rng.choice(list("abcdefgh kmnoprst"), 50)), (10, row), 0, 1.3, (20, 20, 20), 3)
    page = cv2.GaussianBlur(page, (0, 0), 2)
    edges = [*range(940, 200, -20), *[200] * 15, *range(220, 960, 20)]
    pipeline = started()
    play(pipeline, [np.hstack([room()[:, :edge], page[:, : 960 - edge]]) for edge in edges])
    assert causes(play(pipeline, [room()] * 3, start=10, rate=0.7)[-1]) == set()


def test_a_reported_object_is_placed_by_the_corrected_pose():
    pipeline = started()
    play(pipeline, [knocked(room(), 15)])
    assert angle_of(pipeline.rig.pose_of("left_eye_optical", 0.0).rotation.T @ turned_left(15).rotation) < 0.01


def test_live_no_frame_after_a_knock_has_the_old_pose():
    pipeline, results = started(live=True), []
    while not (results and results[-1].attended) and len(results) < 200:
        results.append(pipeline.process(knocked(room(), 20), len(results) / 30))
        time.sleep(0.01)
    pipeline.close()
    assert results[-1].attended == "blue_ball"
    assert all(error(result, turned_left(20))[1] < 1 or result.primary.state == "unknown" for result in results)


def test_an_uncertain_pose_widens_the_listed_objects():
    def probability(**sigma):
        pipeline = GazePipeline({"left": HALF}, WORKSPACE.model_copy(update={"pose_sigma": PoseSigma(**sigma)}))
        return pipeline.process(room(), 0.0).primary.probabilities["blue_ball"]

    assert probability(orientation=0.2) < probability() - 0.1


@pytest.fixture(scope="module")
def lab(tmp_path_factory):
    folder = tmp_path_factory.mktemp("knocks") / "lab"
    run("setup", DEMO / "sheet_left.jpg", "--at", 0.44, 0, "--output", folder)
    workspace = folder / "workspace.yaml"
    objects = [{"id": thing.id, "position": thing.position} for thing in WORKSPACE.objects]
    workspace.write_text(f"{workspace.read_text()}objects: {json.dumps(objects)}\n")
    return folder


@pytest.mark.parametrize(("yaw", "zoom", "said"), [(0, 1, set()), (15, 1, {Cause.MOVED}), (0, 1.25, {Cause.ZOOMED})])
def test_a_lab_notices_in_its_first_frame_what_happened_since_the_set_up(lab, yaw, zoom, said):
    result = GazePipeline.from_files(lab=lab).process(knocked(room(), yaw, zoom=zoom), 0.0)
    assert (result.attended, causes(result)) == ("blue_ball", said)
    assert (error(result, turned_left(yaw)) < (1, 1)).all()


@pytest.mark.parametrize("has_sheet", [False, True], ids=["no sheet", "a sheet that lies elsewhere"])
def test_a_lab_in_another_room_is_unsure_of_its_pose(lab, has_sheet):
    image = with_sheet(elsewhere(), y=0.15) if has_sheet else elsewhere()
    result = GazePipeline.from_files(lab=lab).process(image, 0.0)
    assert (Cause.POSE_UNSURE in causes(result), result.targets.each[0].doubt > 0.15) == (True, True)


@pytest.mark.parametrize("scene", [room, bare_room])
def test_the_set_up_says_when_the_room_cannot_show_a_knock(scene, tmp_path, capsys):
    cv2.imwrite(str(tmp_path / "a.png"), with_sheet(scene()))
    run("setup", tmp_path / "a.png", "--output", tmp_path / "lab")
    assert ("too few corners to notice a knock" in capsys.readouterr().out) == (scene is bare_room)


def test_a_place_of_the_sheet_that_an_unsure_pose_has_taught_does_not_make_it_sure(lab):
    moved = with_sheet(elsewhere(), y=0.12)
    results = play(GazePipeline.from_files(lab=lab), [moved] * 2 + [elsewhere()] * 3 + [moved] * 3, rate=1)
    assert all(Cause.POSE_UNSURE in causes(result) for result in results)


def test_a_trials_own_copy_of_the_workspace_keeps_the_labs_background(lab, tmp_path):
    copy = shutil.copy(lab / "workspace.yaml", tmp_path)
    pipeline = GazePipeline.from_files(lab=lab, workspace=copy)
    assert causes(pipeline.process(knocked(room(), 15), 0.0)) == {Cause.MOVED}
    pipeline.change_workspace(copy)
    pipeline.reset()
    assert causes(pipeline.process(knocked(room(), 15), 0.0)) == {Cause.MOVED}


def test_a_lab_stores_no_corner_of_a_face(lab):
    (keyframe,) = read_workspace(lab / "workspace.yaml").keyframes
    to_face = np.subtract(read_truth(DEMO)[0]["origin"], LEFT.position)
    assert np.degrees(np.arccos(np.dot(keyframe.directions, to_face / np.linalg.norm(to_face)))).min() > 12


def test_no_descriptor_depends_on_a_face():
    box, other = np.array([[[385, 10], [515, 190]]]), room()
    other[30:170, 405:495] = 255 - other[30:170, 405:495]
    first, second = (Features.of(Thumbnail(image), box + [[-32], [32]]) for image in (room(), other))
    assert np.array_equal(first.descriptors, second.descriptors)


def test_the_robots_eye_socket_is_no_background():
    lens = read_lens(CONFIG / "logitech.yaml")
    pixels = np.array([[324.0, 60], [570, 150]])
    assert Foreground(NOBODY, WORKSPACE.table, LEFT, lens).spares(pixels).tolist() == [True, False]


def test_a_background_goes_with_its_poses_and_a_damaged_one_is_named(lab, tmp_path):
    shutil.copy(lab / "background.json", tmp_path)
    assert read_workspace(shutil.copy(DEMO / "workspace.yaml", tmp_path)).keyframes == ()
    (tmp_path / "background.json").write_bytes((lab / "background.json").read_bytes()[:999])
    with pytest.raises(GazeError, match=r"background\.json: .*delete it"):
        read_workspace(tmp_path / "workspace.yaml")
