"""The face tracker on invented faces, and the real finder on faces of every size."""

import cv2
import numpy as np
import pytest
from support import LENS, STEADY, TRUTH, demo_pipeline, faces_in, looking_at, shot

from nico_gaze import GazePipeline
from nico_gaze.geometry.directions import optical_frame
from nico_gaze.geometry.view import View
from nico_gaze.perception.faces.fit import Fit, change
from nico_gaze.perception.faces.tracker import FaceTracker
from nico_gaze.perception.gaze.eye_patches import Strip

IMAGE = looking_at("robot")


def face(x, width=0.2):
    return View(optical_frame(np.array([x, 0, 1.0])), 128 / width, (192, 192))


class Finder:
    """Sees the faces in `present`, and notes how much of the field it is asked to search."""

    def __init__(self):
        self.points, self.present, self.shares = faces_in(IMAGE)[0].points, [], []

    def _fit(self, view):
        return Fit(self.points, view, score=view.rotation[0, 2])  # the score tells the test where it is

    def follow(self, image, lens, view):
        nearest = min(self.present, key=lambda there: change(view, there), default=None)
        return self._fit(nearest) if nearest and change(view, nearest) < 0.8 else None

    def search(self, image, lens, share, at_once, wanted):
        self.shares.append(share)
        return map(self._fit, self.present)


def play(*moments, rate=30):
    """For each moment, the ids from left to right; and the finder."""
    finder, ids = Finder(), []
    tracker = FaceTracker(finder, Strip())
    for number, finder.present in enumerate(moments):
        faces = tracker.track(shot(IMAGE, number / rate)).faces
        ids.append([found.id for found in sorted(faces, key=lambda found: found.score)])
    return ids, finder


@pytest.mark.parametrize(
    ("moments", "rate", "last"),
    [
        ([[face(0)], [face(0.1)], [face(0.2)]], 30, [1]),
        ([[face(0)], [], [face(0.2)]], 30, [1]),
        ([[face(0)], [], [face(0.5)]], 30, [2]),
        ([[face(0)], [], [], [], [face(0)]], 1.2, [2]),
        ([[face(0), face(0.13)], [face(0.02)]], 30, [1]),
        ([[face(0), face(0.13)], [face(0.11)]], 30, [2]),
        ([[face(0), face(0.2)], [], [face(0.12), face(0.33)]], 30, [1, 2]),
        ([[face(0, 0.6), face(0.15, 0.15), face(0.45, 0.15)]], 30, [1, 2]),
        ([[face(x / 10, 0.05) for x in range(20)]], 30, list(range(1, 17))),
    ],
    ids=[
        "followed",
        "back nearby",
        "back far off",
        "back too late",
        "covered",
        "covering",
        "two back at once",
        "a part of a face",
        "too many",
    ],
)
def test_who_is_who(moments, rate, last):
    assert play(*moments, rate=rate)[0][-1] == last


def test_the_search_is_slow_beside_a_face_quick_for_a_lost_one_and_whole_for_the_largest():
    large, small = face(0, 0.3), face(0.6)
    shares = play([large, small], [large, small], [large], [small])[1].shares
    assert shares[0] >= 1
    assert shares[1:] == pytest.approx([1 / 30, 1 / 6, 1])


@pytest.mark.parametrize(
    ("size", "eye_pixels"), [((640, 480), 25), ((640, 480), 200), ((640, 480), 300), ((3840, 2160), 25)]
)
def test_a_face_of_any_size_is_found_once(size, eye_pixels):
    origin = demo_pipeline().workspace.fixed_poses["left"].inverse().apply(np.array(TRUTH[STEADY["robot"]]["origin"]))
    zoom = eye_pixels / 66
    shift = np.multiply(size, [0.5, 0.4]) - zoom * LENS.project(origin)
    image = cv2.warpAffine(IMAGE, np.c_[zoom * np.eye(2), shift], size, borderValue=(120,) * 3)
    assert len(GazePipeline().process(image, 0.0).people) == 1


def test_the_strip_is_the_one_that_the_model_asks_for():
    finder = Finder()
    finder.present = [face(0)]
    (found,) = FaceTracker(finder, Strip((120, 90), 650)).track(shot(IMAGE)).faces
    assert found.strip.shape == (90, 120, 3)
    assert np.linalg.norm(np.diff(found.eye_centres, axis=0)) == pytest.approx(650 * 0.063, rel=0.1)
