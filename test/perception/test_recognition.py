"""Whether a picture shows a face, and whose. The people are from `synthesize faces --seed 1 --people 6 --count 2`."""

import weakref
from dataclasses import replace
from functools import cache
from itertools import combinations, islice

import cv2
import numpy as np
import onnxruntime
import pytest
from support import LENS, ROOT, faces_in, looking_at, run, shared, shot

from benchmarks import not_faces
from benchmarks.face_conditions import CONDITIONS
from nico_gaze.geometry.lens import Lens
from nico_gaze.media.sheets import label_files, read_sheet
from nico_gaze.media.sources import file_frames
from nico_gaze.perception.faces import recognition
from nico_gaze.perception.faces.appearance import shipped_describer, texture
from nico_gaze.perception.faces.face_check import SIDE
from nico_gaze.perception.faces.flat_face import ROWS, Cutout, lay_flat
from nico_gaze.perception.faces.landmarks import eye_points
from nico_gaze.perception.faces.mesh_finder import MeshFinder
from nico_gaze.perception.faces.recognition import LATE, SURE
from nico_gaze.perception.faces.tracker import FaceTracker
from nico_gaze.perception.gaze.eye_patches import Strip
from nico_gaze.training.faces.appearance import learn_describer
from nico_gaze.training.faces.patterns import draw_pattern

FACES = ROOT / "test/data/faces"
SMALL_LENS = Lens((208, 208), (700.0, 700.0), (103.5, 103.5))
HARD = ["light from above", "grey camera", "mask", "side light", "cap and scarf"]


@cache
def finder():
    return MeshFinder()


def fits(image, lens):
    return list(finder().search(image, lens, 1, at_once=True, wanted=lambda _: True))


@cache
def pictures():
    """Each with its person's number and its face's fit."""
    sheets = enumerate(map(read_sheet, label_files(FACES)))
    return [(person, picture, fits(picture, SMALL_LENS)[0]) for person, sheet in sheets for picture, _ in sheet]


def strangers():
    """One picture of each person, with the points of their face."""
    return [(picture, fit.points) for _, picture, fit in pictures()[::2]]


@cache
def demo_points(target):
    return faces_in(looking_at(target))[0].points.astype(float)


def demo_in(condition, target):
    return CONDITIONS[condition](looking_at(target), LENS.project(demo_points(target)))


def ids(*moments, lens=LENS):
    """Each moment is a time and an image."""
    tracker = FaceTracker(finder(), Strip())
    return [[face.id for face in tracker.track(shot(image, time, lens)).faces] for time, image in moments]


@pytest.mark.parametrize("condition", ["ordinary", *HARD])
def test_what_strangers_share_is_no_evidence(condition):
    looks = []
    for person, picture, fit in pictures():
        changed = CONDITIONS[condition](picture, SMALL_LENS.project(fit.points))
        if found := finder().follow(changed, SMALL_LENS, fit.view, is_aimed=False):
            looks.append((person, shipped_describer().describe(lay_flat(changed, SMALL_LENS, found.points))))
    odds = [LATE + one.evidence(other) for (a, one), (b, other) in combinations(looks, 2) if a != b]
    assert len(odds) >= 40
    assert np.mean(np.array(odds) >= SURE) <= (0.05 if condition == "side light" else 0.02)


def test_a_stranger_in_the_seat_gets_a_new_id():
    moments = [(30 * number, picture) for number, (picture, _) in enumerate(strangers()[:3] * 2)]
    assert ids(*moments, lens=SMALL_LENS) == [[1], [2], [3]] * 2


@pytest.mark.parametrize(("condition", "seconds"), [("ordinary", 60), *((name, 3) for name in HARD[:3])])
def test_a_person_who_comes_back_elsewhere_in_another_pose_keeps_the_id(condition, seconds):
    later = np.roll(demo_in(condition, "red_ball"), 150, axis=1)
    assert ids((0, demo_in(condition, "robot")), (seconds, later)) == [[1], [1]]


@pytest.mark.parametrize("odd", ["flash", "black", "hand"])
def test_one_odd_frame_does_not_end_an_identity(odd):
    image = looking_at("robot")
    x, y = LENS.project(demo_points("robot")).mean(0).astype(int).tolist()
    hand = cv2.circle(image.copy(), (x + 30, y), 55, (110, 140, 190), -1)
    frame = {"flash": cv2.convertScaleAbs(image, alpha=4), "black": 0 * image, "hand": hand}[odd]
    assert ids((0, image), (0.03, frame), (0.06, image), (0.3, image))[-1] == [1]


def test_a_half_covered_face_is_never_sure_after_a_long_absence():
    covered = demo_in("cap and scarf", "robot")
    assert ids((0, covered), (3, covered), (33, covered)) == [[1], [1], [2]]


def test_a_change_around_the_eyes_is_no_cut(monkeypatch):
    monkeypatch.setattr(recognition, "AFTER_A_CUT", -99)
    image = looking_at("robot")
    x, y = LENS.project(eye_points(demo_points("robot")))[0].astype(int).tolist()
    assert ids((0, image), (0.03, cv2.circle(image.copy(), (x, y), 12, (255, 255, 255), -1))) == [[1], [1]]


def test_a_cutout_is_laid_flat_as_its_image_was():
    image = looking_at("robot")
    (face,) = faces_in(image)
    whole, cutout = lay_flat(image, LENS, face.points), Cutout(face, image, LENS)
    image[:] = 0
    assert np.abs(cutout.flat().picture - whole.picture.astype(int)).mean() < 0.5


def test_no_image_is_kept_for_somebody_who_is_away():
    tracker, image = FaceTracker(finder(), Strip()), looking_at("robot")
    tracker.track(shot(image))
    kept, image = weakref.ref(image), np.zeros_like(image)
    tracker.track(shot(image, 0.1))
    assert kept() is None


def test_a_face_stage_that_starts_again_gives_other_ids():
    assert faces_in(looking_at("robot"))[0].id != faces_in(looking_at("robot"))[0].id


def test_a_repeated_picture_adds_no_evidence():
    first, second = (
        shipped_describer().describe(lay_flat(looking_at(target), LENS, demo_points(target)))
        for target in ("robot", "red_ball")
    )
    seen = first.joined(second)
    assert seen.joined(second).joined(second).sightings == seen.sightings == 2


@pytest.mark.parametrize("kind", [not_faces.title_card, not_faces.slide])
def test_lettering_that_the_mesh_takes_for_a_face_is_not_handed_on(kind):
    lens = Lens(not_faces.SIZE, (960.0, 960.0), (479.5, 269.5))
    misleading = list(islice((image for image in not_faces.pictures(kind) if fits(image, lens)), 3))
    assert [ids((0, image), (0.3, image), lens=lens) for image in misleading] == [[[], []]] * 3


def test_the_orange_title_card_is_nobody():
    card = next(iter(file_frames(shared("cases/title-card-person") / "session.mp4"))).image
    assert ids((0, card), (0.3, card), (0.6, looking_at("robot"))) == [[], [], [1]]


def test_the_face_check_learns_to_tell_faces_from_patterns(tmp_path):
    run("train", FACES, "--face-check", "--steps", 25, "--output", tmp_path / "check.onnx")
    patterns = [draw_pattern(np.random.default_rng(seed)) for seed in range(6)]
    pictures = [cv2.resize(picture, (SIDE, SIDE)) for picture in [*(face for face, _ in strangers()), *patterns]]
    (odds,) = onnxruntime.InferenceSession(tmp_path / "check.onnx").run(None, {"pictures": np.float32(pictures)})
    assert odds[:6].mean() > odds[6:].mean()


def test_the_describer_learns_to_take_out_what_changes():
    faces = [lay_flat(picture, SMALL_LENS, points) for picture, points in strangers()]
    across = np.sign(np.sin(np.arange(ROWS) * 1.3))[:, None]
    striped = [replace(face, picture=np.uint8(face.picture * (0.7 + 0.3 * across))) for face in faces]
    people = {"pointing04/a": [faces[0], striped[0]] * 100, "portraits/b": faces[1:2]}
    describer = learn_describer(people)
    change = texture(striped[0]) - texture(faces[0])
    assert np.linalg.norm(describer.separate(describer.average + change)[0]) < 0.1 * np.linalg.norm(change)
