"""The face tracker on invented faces, and the real finder on faces of every size."""

import threading
from dataclasses import replace
from unittest.mock import patch

import cv2
import numpy as np
import pytest
from support import LENS, STEADY, TRUTH, demo_pipeline, faces_in, looking_at, shot

from nico_gaze import GazePipeline
from nico_gaze.geometry.directions import optical_frame
from nico_gaze.geometry.view import View
from nico_gaze.perception.faces.appearance import Appearance
from nico_gaze.perception.faces.fit import Fit, change
from nico_gaze.perception.faces.mesh_finder import MeshFinder
from nico_gaze.perception.faces.models import FaceMesh
from nico_gaze.perception.faces.recognition import Glimpse
from nico_gaze.perception.faces.tracker import FaceTracker
from nico_gaze.perception.gaze.eye_patches import Strip
from nico_gaze.perception.stages import FaceStage
from nico_gaze.settings import Models

IMAGE = looking_at("robot")
NEGATIVE = 255 - IMAGE
HAND, LETTER, BLURRED, STRIPED = "hand", "letter", "blurred", "striped"
# What the describer makes of each: its own part, and how much of it shows.
LOOKS = {
    0: ([1, 0, 0], 1),
    1: ([0, 1, 0], 1),
    HAND: ([0, 0, 1], 1),
    BLURRED: ([0.3, 0, 0.95], 0.01),
    STRIPED: ([1, 0, 0], 1),
    LETTER: ([0, 0, 1], 1),
}


def face(x, width=0.2, who=0, is_cut=False):
    """`is_cut` makes its picture jump from that of a face without it."""
    return View(optical_frame(np.array([x, 0, 1.0])), 128 / width, (192, 192)), who, is_cut


class Finder:
    """Sees the faces in `present`, and notes how much of the field it is asked to search."""

    follows = False  # nothing is carried, because all its faces are one picture

    def __init__(self):
        self.points, self.present, self.shares = faces_in(IMAGE)[0].points, [], []
        self.seen = []

    def _fit(self, face):
        self.seen.append(face)
        return Fit(self.points, face[0], score=2 + face[0].rotation[0, 2])  # the score tells the test where it is

    def _who(self, view):
        return next(who for there, who, _ in self.seen if there is view)

    def describe(self, glimpse):
        own, visible = LOOKS[self._who(glimpse.fit.view)]
        return Appearance(np.array(own, float), np.zeros(1), visible, np.array([1.0, 0, 0]), np.array(own, float))

    def face_evidence(self, image, lens, fit):
        return -8 if self._who(fit.view) in (LETTER, STRIPED) else 8

    def detector_score(self, image, lens, fit):
        return 0.9 if self._who(fit.view) == STRIPED else 0.5

    def follow(self, image, lens, view, is_aimed):
        nearest = min(self.present, key=lambda there: change(view, there[0]), default=None)
        return self._fit(nearest) if nearest and change(view, nearest[0]) < 0.8 else None

    def search(self, image, lens, share, at_once, wanted):
        self.shares.append(share)
        return map(self._fit, self.present)


def play(*moments, rate=30, rotations=None):
    """For each moment, the ids from left to right; and the finder."""
    finder, ids = Finder(), []
    tracker = FaceTracker(finder, Strip())
    with (
        patch("nico_gaze.perception.faces.recognition.face_evidence", finder.face_evidence),
        patch.object(Glimpse, "appearance", property(finder.describe)),
    ):
        for number, finder.present in enumerate(moments):
            image = NEGATIVE if any(is_cut for _, _, is_cut in finder.present) else IMAGE
            placed = replace(shot(image, number / rate), rotation=rotations[number] if rotations else None)
            faces = finder.newest = tracker.track(placed).faces
            ids.append([found.id for found in sorted(faces, key=lambda found: found.score)])
    return ids, finder


WHO_IS_WHO = {
    "followed": ([[face(0)], [face(0.1)], [face(0.2)]], 30, [1]),
    "back far off": ([[face(0)], [], [face(0.5)]], 30, [1]),
    "back after ten minutes": ([[face(0)], [], [face(0)]], 1 / 300, [1]),
    "back too late": ([[face(0)], [], [], [face(0)]], 1 / 500, [2]),
    "in view on both sides of a long pause": ([[face(0)], [face(0)]], 1 / 5000, [1]),
    "another in the seat": ([[face(0)], [], [face(0, who=1)]], 30, [2]),
    "another in the seat after two seconds": ([[face(0)], [], [face(0, who=1)]], 1, [2]),
    "another after a cut": ([[face(0)], [face(0.05, who=1, is_cut=True)]], 30, [2]),
    "hard to see, after two seconds": ([[face(0)], [], [face(0.5, who=BLURRED)]], 1, [1]),
    "hard to see, after half a minute": ([[face(0)], [], [face(0, who=BLURRED)]], 1 / 15, [2]),
    "known once seen better": ([[face(0)], *[[]] * 30, [face(0, who=BLURRED)], [face(0)]], 1, [1]),
    "taken back once seen better": ([[face(0)], [], [face(0, who=BLURRED)], [face(0, who=1)]], 1, [2]),
    "one odd frame": ([[face(0)], [face(0, who=HAND, is_cut=True)], [face(0)]], 30, [1]),
    "a hand that rises over the mouth": ([[face(0)]] + [[face(0, who=HAND)]] * 30, 30, [1]),
    "two who change places": ([[face(0), face(0.5, who=1)], [], [face(0, who=1), face(0.5)]], 30, [2, 1]),
    "covered": ([[face(0), face(0.13)], [face(0.02)]], 30, [1]),
    "covering": ([[face(0), face(0.13)], [face(0.11)]], 30, [2]),
    "twins back at once": ([[face(0), face(0.25)], [], [face(0.05), face(0.3)]], 30, [1, 2]),
    "a part of a face": ([[face(0, 0.6), face(0.15, 0.15), face(0.45, 0.15)]], 30, [1, 2]),
    "too many": ([[face(x / 10, 0.05) for x in range(20)]], 30, list(range(1, 17))),
    "a letter beside a face": ([[face(0, who=LETTER)], [face(0, who=LETTER), face(0.5)]], 30, [1]),
    "a face that is clear only later": ([[face(0, who=LETTER)]] + [[face(0)]] * 3, 30, [1]),
    "a face that only the detector is sure of": ([[face(0, who=STRIPED)]], 30, [1]),
    "a cut to a letter": ([[face(0)], [face(0, who=LETTER, is_cut=True)]], 30, []),
    "a fade to a letter": ([[face(0)]] + [[face(0, who=LETTER)]] * 5, 1, []),
}


@pytest.mark.parametrize("case", WHO_IS_WHO)
def test_who_is_who(case):
    moments, rate, last = WHO_IS_WHO[case]
    assert play(*moments, rate=rate)[0][-1] == last


def test_a_face_that_is_known_late_names_the_id_that_it_had():
    finder = play([face(0)], *[[]] * 30, [face(0, who=BLURRED)], [face(0)], rate=1)[1]
    assert [(found.id, found.former_id) for found in finder.newest] == [(1, 2)]


@pytest.mark.parametrize(("turn", "id"), [(0, 2), (-0.6, 1)], ids=["elsewhere in the room", "the robot has turned"])
def test_a_face_that_is_hard_to_see_comes_back_only_in_its_own_seat(turn, id):
    rotations = [np.eye(3), np.eye(3), optical_frame(np.array([turn, 0, 1.0]))]
    assert play([face(0)], [], [face(0.6, who=BLURRED)], rate=1, rotations=rotations)[0][-1] == [id]


def test_a_letter_does_not_slow_the_search_for_a_face():
    assert play([face(0, who=LETTER)], [face(0, who=LETTER)])[1].shares[1] == pytest.approx(1 / 6)


def test_the_search_is_slow_beside_a_face_and_quick_for_a_lost_one():
    large, small = face(0, 0.3), face(0.6)
    shares = play([large, small], [large, small], [large])[1].shares
    assert shares[0] >= 1
    assert shares[1:] == pytest.approx([1 / 30, 1 / 6])


@pytest.mark.parametrize(("later", "is_carried"), [("robot", True), ("white_ball", False)])
def test_a_face_that_only_slides_is_carried_without_the_mesh(later, is_carried):
    stage, slid = FaceStage(Models(), Strip()), np.roll(looking_at(later), (2, -2), (0, 1))
    (first,) = stage.find([shot(IMAGE)])[0].faces
    with patch.object(FaceMesh, "locate", autospec=True, side_effect=FaceMesh.locate) as mesh:
        (second,) = stage.find([shot(slid, 0.03)])[0].faces
    assert mesh.called != is_carried
    if is_carried:
        pixels = [LENS.project(found.points.astype(float)).mean(0) for found in (first, second)]
        assert pixels[1] - pixels[0] == pytest.approx([-2, 2], abs=0.25)


@pytest.mark.parametrize(
    ("size", "eye_pixels"), [((640, 480), 25), ((640, 480), 200), ((640, 480), 300), ((3840, 2160), 25)]
)
def test_a_face_of_any_size_is_found_once(size, eye_pixels):
    origin = demo_pipeline().workspace.fixed_poses["left"].inverse().apply(np.array(TRUTH[STEADY["robot"]]["origin"]))
    zoom = eye_pixels / 72
    shift = np.multiply(size, [0.5, 0.4]) - zoom * LENS.project(origin)
    image = cv2.warpAffine(IMAGE, np.c_[zoom * np.eye(2), shift], size, borderValue=(120,) * 3)
    assert len(GazePipeline().process(image, 0.0).people) == 1


def test_the_strip_is_the_one_that_the_model_asks_for():
    finder = Finder()
    finder.present = [face(0)]
    (found,) = FaceTracker(finder, Strip((120, 90), 650)).track(shot(IMAGE)).faces
    assert found.strip.shape == (90, 120, 3)
    assert np.linalg.norm(np.diff(found.eye_centres, axis=0)) == pytest.approx(650 * 0.063, rel=0.1)


def test_the_search_reads_its_own_pictures_after_the_call():
    finder, image, go_on = MeshFinder(), IMAGE.copy(), threading.Event()
    finder._search._worker.submit(go_on.wait, 10)
    assert not list(finder.search(image, LENS, 1, at_once=False, wanted=lambda _: True))
    image[:] = 0
    go_on.set()
    assert list(finder.search(IMAGE, LENS, 0, at_once=False, wanted=lambda _: True))
