"""The real models on rendered frames of a person whom the network never saw."""

from dataclasses import replace

import cv2
import numpy as np
import pytest
from scipy.spatial.transform import Rotation
from support import (
    CONFIG,
    DEMO,
    LENS,
    NECK,
    STEADY,
    TRUTH,
    crowd,
    degrees_between,
    demo_pipeline,
    looking_at,
    seen_through,
)

from nico_gaze import GazePipeline
from nico_gaze.errors import GazeError
from nico_gaze.evaluation.scenes import read_truth, true_target
from nico_gaze.geometry.camera_file import read_lens
from nico_gaze.geometry.lens import Lens
from nico_gaze.geometry.pose import Pose
from nico_gaze.media.sources import file_frames
from nico_gaze.scene.targets import Kind

WIDE = read_lens(CONFIG / "see3cam_zoom100.yaml")
BLACK = np.zeros((1080, 1920, 3), np.uint8)


def turned(yaw, pitch=0):
    return Rotation.from_euler("YX", [yaw, pitch], degrees=True).as_matrix()


@pytest.mark.parametrize("target", STEADY)
def test_stereo_finds_the_eyes_the_direction_and_the_target(target):
    truth = TRUTH[STEADY[target]]
    (person,) = demo_pipeline().process(looking_at(target), 0.0, looking_at(target, "right")).people
    assert np.linalg.norm(person.origin - truth["origin"]) < 0.025
    assert degrees_between(person.direction, truth["direction"]) < 7
    assert person.attended == true_target(truth)


def test_the_film_switches_once_a_look_and_never_in_a_blink():
    pipeline, answers, onsets = demo_pipeline(), [], []
    for left, right in zip(file_frames(DEMO / "left.mp4"), file_frames(DEMO / "right.mp4"), strict=True):
        result = pipeline.process(left.image, left.stamp, right.image)
        assert [person.id for person in result.people] == [1]
        answers.append(result.attended)
        onsets += [30 * event.stamp for event in result.events if event.kind == "look_started"]
    assert onsets == pytest.approx(range(0, 39 * 7, 39), abs=1.01)
    settled = [number for number in range(len(TRUTH)) if number % 39 >= 12]
    assert any(TRUTH[number]["closure"] == 1 for number in settled)
    assert [answers[number] for number in settled] == [true_target(TRUTH[number]) for number in settled]


def test_a_mirrored_image_gives_the_mirrored_gaze():
    """Our network is exactly symmetric, but Google's mesh is not, so the crops differ a little."""
    mirrored_lens, gaps = replace(LENS, centre=(LENS.size[0] - 1 - LENS.centre[0], LENS.centre[1])), []
    for target in STEADY:
        straight = GazePipeline({"left": LENS}).process(looking_at(target), 0.0).people[0]
        mirrored = GazePipeline({"left": mirrored_lens}).process(looking_at(target)[:, ::-1], 0.0).people[0]
        gaps.append(degrees_between(straight.direction * [-1, 1, 1], mirrored.direction))
        assert gaps[-1] < np.degrees(straight.sigma)
    assert np.mean(gaps) < 2


@pytest.mark.parametrize(("yaw", "pitch"), [(70, -20), (-70, -20), (0, 30)])
def test_a_face_at_the_rim_gives_the_same_gaze_as_at_the_centre(yaw, pitch):
    lens = WIDE.resized((3840, 2160))

    def gaze(rotation):
        (person,) = (
            GazePipeline({"left": lens}).process(seen_through(looking_at("yellow_ball"), lens, rotation), 0.0).people
        )
        return rotation @ person.direction, rotation @ person.origin, degrees_between(person.origin, [0, 0, 1])

    centre, rim = gaze(turned(0, 25)), gaze(turned(0, 25) @ turned(yaw, pitch + 25 * (not yaw)))
    assert centre[2] < 10 < 50 < rim[2]
    assert degrees_between(centre[0], rim[0]) < 2
    assert np.linalg.norm(centre[1] - rim[1]) < 0.03


def test_a_steady_look_stays_on_its_object_while_the_neck_turns():
    pipeline = GazePipeline.from_files(DEMO / "left.yaml", NECK / "workspace.yaml")
    neck, directions = pipeline.workspace.neck.kinematics, []
    for number, (truth, frame) in enumerate(zip(read_truth(NECK), file_frames(NECK / "left.mp4"), strict=True)):
        result = pipeline.process(frame.image, number / 4, poses=neck.camera_poses(np.array(truth["joints"])))
        assert [(person.id, person.attended) for person in result.people] == [(1, "yellow_ball")]
        directions.append(result.people[0].direction)
    assert degrees_between(directions, np.mean(directions, 0)).max() < 3
    result = pipeline.process(frame.image, 1.1)
    assert (result.frame_id, result.attended, result.people[0].table_point) == ("left_eye_optical", None, None)


@pytest.mark.parametrize(
    "image", [BLACK, BLACK + 255, np.random.default_rng(0).integers(0, 255, BLACK.shape, np.uint8)]
)
def test_no_face_is_an_empty_result(image):
    assert demo_pipeline().process(image, 0.0).people == []


@pytest.mark.parametrize("image", [None, BLACK[..., 0], BLACK.astype(float), BLACK[:4], BLACK[:480, :640]])
def test_a_wrong_image_is_a_clear_error(image):
    with pytest.raises(GazeError, match="image"):
        demo_pipeline().process(image, 0.0)


def test_people_keep_their_ids_and_the_primary_changes_only_for_someone_clearly_nearer():
    pipeline, ids, primary = GazePipeline({"left": LENS}), set(), []
    for step, scale in enumerate([*np.geomspace(0.85, 1.6, 20), *[1.6] * 20]):
        people = pipeline.process(crowd((500 + 3 * step, 350, 1.0), (1150 - 3 * step, 350, scale)), step / 15).people
        ids.add(tuple(person.id for person in sorted(people, key=lambda person: person.origin[0])))
        primary.append("left" if people[0].origin[0] < 0 else "right")
    assert ids in ({(1, 2)}, {(2, 1)})
    assert primary == ["left"] * 40  # the right one is the larger from step 6 on, but not yet for 2 s clearly so
    assert pipeline.process(crowd((620, 350, 1.0), (1030, 350, 1.6)), 3.6).people[0].origin[0] > 0


def test_a_newcomer_is_found_within_200_ms_and_keeps_their_id_when_they_return():
    pipeline, there = GazePipeline({"left": LENS}), crowd((1500, 650, 1.0))
    frames = [BLACK] * 3 + [there] * 7 + [BLACK] * 3 + [there] * 7 + [BLACK] * 65 + [there] * 7
    ids = [[person.id for person in pipeline.process(image, n / 30).people] for n, image in enumerate(frames)]
    assert (ids[9], ids[10], ids[19], ids[-1]) == ([1], [], [1], [1])


@pytest.mark.parametrize("phase", [1, 12, 23])
def test_a_second_person_is_found_within_a_second_beside_the_first(phase):
    pipeline, first = GazePipeline({"left": LENS}), (500, 350, 1.0)
    frames = [crowd(first)] * phase + [crowd(first, (1500, 650, 0.8))] * 32
    ids = [[person.id for person in pipeline.process(image, n / 30).people] for n, image in enumerate(frames)]
    assert ids == [[1]] * ids.index([1, 2]) + [[1, 2]] * ids.count([1, 2])


def test_a_face_that_jumps_out_of_its_view_is_not_missed_for_a_frame():
    pipeline, first = GazePipeline({"left": LENS}), (500, 350, 1.0)
    frames = [crowd(first, (x, 350, 1.0)) for x in (1150, 1150, 1300, 1150, 1300)]
    ids = [sorted(person.id for person in pipeline.process(image, n / 30).people) for n, image in enumerate(frames)]
    assert ids == [[1, 2]] * 5


def test_a_bystander_does_not_stand_in_for_a_primary_person_who_jumps_far():
    pipeline, bystander = GazePipeline({"left": LENS}), (820, 650, 0.8)
    frames = [crowd(bystander, (x, 250, 1.1)) for x in [350] * 3 + [1300] * 8]
    primaries = [pipeline.process(image, n / 30).people[0] for n, image in enumerate(frames)]
    assert [person.origin[1] < 0 for person in primaries] == [True] * 11  # the bystander is below the lens's axis


def test_either_eye_carries_on_alone_with_the_measured_face_size():
    pipeline, left, right = demo_pipeline(), looking_at("yellow_ball"), looking_at("yellow_ball", "right")
    for step, pair in enumerate([(left, right), (left, None), (None, right), (left, right)]):
        (person,) = pipeline.process(pair[0], step * 0.2, pair[1]).people
        assert (person.id, person.attended) == (1, "yellow_ball")
        assert np.linalg.norm(person.origin - TRUTH[STEADY["yellow_ball"]]["origin"]) < 0.02


def test_two_people_are_matched_across_the_eyes():
    left, right = (crowd((500 - shift, 350, 1.0), (1150 - shift, 350, 1.0)) for shift in (0, 68))
    people = demo_pipeline().process(left, 0.0, right).people
    assert [person.calibration_fits and 0.05 < person.eye_distance < 0.075 for person in people] == [True, True]


@pytest.mark.parametrize("fault", ["one zoom", "swapped"])
def test_an_impossible_face_gives_no_table_result_even_after_one_eye_is_lost(fault):
    left, right = looking_at("yellow_ball"), looking_at("yellow_ball", "right")
    left, right = (left, seen_through(right, WIDE)) if fault == "one zoom" else (right, left)
    pipeline = demo_pipeline()
    for stamp, other in ((0.0, right), (0.1, None)):
        (person,) = pipeline.process(left, stamp, other).people
        assert (person.calibration_fits, person.attended, person.table_point) == (False, None, None)


@pytest.mark.parametrize("stereo", [False, True])
@pytest.mark.parametrize(("actual", "believed"), [(LENS, WIDE), (WIDE, LENS), (WIDE, WIDE)])
def test_the_image_circle_gives_away_a_zoom_that_both_eyes_share(actual, believed, stereo):
    def photograph(eye):
        image = seen_through(looking_at("robot", eye), actual)
        x, y = np.meshgrid(np.arange(1920), np.arange(1080))
        image[~image.any(2) & (np.hypot(x - actual.centre[0], y - actual.centre[1]) < 1.6 * actual.focal[0])] = 120
        return image  # with the rest of the room, which the demo's lens did not see

    pipeline = GazePipeline(dict.fromkeys(("left", "right"), believed), demo_pipeline().workspace)
    (person,) = pipeline.process(photograph("left"), 0.0, photograph("right") if stereo else None).people
    assert (person.calibration_fits, person.attended) == ((True, "robot") if actual is believed else (False, None))


def test_a_guessed_lens_gives_no_table_result():
    result = GazePipeline.from_files(workspace=DEMO / "workspace.yaml").process(looking_at("yellow_ball"), 0.0)
    assert (result.frame_id, result.people[0].attended) == ("left_eye_optical", None)


def test_4k_gives_what_1080p_gives():
    image = looking_at("purple_ball")
    small, large = (
        demo_pipeline().process(cv2.resize(image, None, fx=k, fy=k, interpolation=cv2.INTER_CUBIC), 0.0).people[0]
        for k in (1, 2)
    )
    assert degrees_between(small.direction, large.direction) < 1.5


def test_a_slow_computer_reads_each_look_although_the_head_jumps_between_frames():
    pipeline, looks = demo_pipeline(), ["yellow_ball", "robot", "white_ball", "away", "white_ball", "purple_ball"]
    people = [pipeline.process(looking_at(look), number / 2).people[0] for number, look in enumerate(looks)]
    for look, person in zip(looks, people, strict=True):
        assert degrees_between(person.direction, TRUTH[STEADY[look]]["direction"]) < 9


def named(pipeline, *images):
    pipeline.reset()
    return pipeline.process(images[0], 0.0, *images[1:]).attended


@pytest.mark.parametrize("target", STEADY)
def test_an_upside_down_camera_names_nothing(target):
    assert named(demo_pipeline(), looking_at(target)[::-1, ::-1]) is None


@pytest.mark.parametrize("fault", ["late", "early", "frozen right", "frozen left"])
def test_eyes_out_of_step_name_nothing_wrong(fault):
    pipeline, looks, said = demo_pipeline(), [look for look in STEADY for _ in range(8)], []
    lefts = [looks[0]] * len(looks) if fault == "frozen left" else looks
    rights = {"late": np.roll(looks, 6), "early": np.roll(looks, -6), "frozen right": [looks[0]] * 64}.get(fault, looks)
    for number, (left, right) in enumerate(zip(lefts, rights, strict=True)):
        noise = np.uint8(number % 2 and fault != "frozen left")  # a live camera never repeats an image exactly
        said.append(pipeline.process(looking_at(left) ^ noise, number / 6, looking_at(right, "right")).attended)
    assert all(answer in (look, None) for answer, look in zip(said, looks, strict=True))
    assert fault == "frozen left" or sum(map(bool, said)) > len(looks) / 3


def test_a_webcam_without_any_file_gives_eye_contact_and_its_events():
    pipeline, webcam = GazePipeline(), Lens.webcam((1280, 720))
    results = [
        pipeline.process(seen_through(looking_at(look), webcam, turned(0, 20)), number / 2)
        for number, look in enumerate(["blue_ball", "robot", "away"])
    ]
    assert [result.people[0].eye_contact for result in results] == [False, True, False]
    contact = [(event.kind, event.stamp) for result in results for event in result.events if "eye" in event.kind]
    assert contact == [("eye_contact_started", 0.5), ("eye_contact_ended", 1.0)]


def test_the_workspace_changes_without_losing_the_participant():
    pipeline = GazePipeline.from_files(DEMO / "left.yaml", DEMO / "workspace.yaml", participant="P1")
    for number, look in enumerate(["robot"] * 3 + ["yellow_ball"] * 3):
        before = pipeline.process(looking_at(look), number / 4)
    things = [thing.model_copy(update={"id": thing.id.upper()}) for thing in pipeline.workspace.objects]
    pipeline.change_workspace(pipeline.workspace.model_copy(update={"objects": things}))
    after = pipeline.process(looking_at("yellow_ball"), 1.5)
    assert [(event.kind, event.target) for event in after.events] == [
        ("look_ended", "yellow_ball"),
        ("look_started", "YELLOW_BALL"),
    ]
    assert (after.primary.participant, after.primary.calibration) == ("P1", before.primary.calibration)
    assert after.primary.calibration > 0


def test_an_unnamed_thing_takes_a_look_from_the_object_beside_it():
    def probability(*things):
        pipeline = demo_pipeline()
        pipeline.scene.sight(things)
        return pipeline.process(looking_at("red_ball"), 0.0).primary.probabilities["red_ball"]

    ball = demo_pipeline().scene.objects.each[0]
    phone = replace(ball, id="", kind=Kind.UNNAMED, pose=Pose(np.eye(3), ball.position + [-0.12, 0.02, 0]))
    assert probability(phone) < probability() - 0.2
