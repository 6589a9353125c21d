"""Eyes that are shut or covered, and open ones that are hard to read. The demo's person is rendered."""

from dataclasses import replace
from functools import cache

import cv2
import numpy as np
import pytest
from support import DEMO, LENS, TRUTH, degrees_between, faces_in, looking_at, shared, shot

from nico_gaze.datasets.pointing import LENS as POINTING_LENS
from nico_gaze.datasets.pointing import find_stares
from nico_gaze.datasets.whole_faces import portrait_view_of
from nico_gaze.defaults import Camera
from nico_gaze.geometry.camera_file import read_lens
from nico_gaze.geometry.directions import direction_from_angles
from nico_gaze.geometry.pose import IDENTITY
from nico_gaze.media.sources import file_frames, read_image
from nico_gaze.perception.faces.face import CameraFaces
from nico_gaze.perception.gaze.closure import shipped_closure_model
from nico_gaze.perception.gaze.eye_patches import Strip
from nico_gaze.perception.gaze.model import GazeModel, shipped_models
from nico_gaze.perception.gaze.sighting import HEAD_ONLY_SIGMA, head_angles, sight_faces
from nico_gaze.perception.head.pose import CameraHeads, fit_head
from nico_gaze.perception.stages import FaceStage
from nico_gaze.settings import Models

model_named = cache(GazeModel)


@cache
def face_stage():
    return FaceStage(Models(), Strip())


def largest_face(image, lens=LENS, shrink=1):
    size = lens.size[0] // shrink, lens.size[1] // shrink
    face_stage().reset()
    (seen,) = face_stage().find([shot(cv2.resize(image, size, interpolation=cv2.INTER_AREA), lens=lens.resized(size))])
    return max(seen.faces, key=lambda face: face.eye_pixels)


def sight(face, model="default"):
    view = CameraHeads(CameraFaces(Camera.LEFT, 0.0, "eye", LENS.trust, (face,)), (fit_head(face),))
    (sighting,) = sight_faces(model_named(model), [view], {Camera.LEFT: IDENTITY})
    return sighting


@cache
def blink():
    """The demo's first blink, by how far the lids are shut."""
    frames = zip(TRUTH[:70], file_frames(DEMO / "left.mp4"), strict=False)
    return {truth["closure"]: frame.image for truth, frame in frames}


@pytest.mark.parametrize("model", shipped_models())
def test_shut_eyes_are_hidden_with_every_gaze_model(model):
    opened, shut = (sight(largest_face(blink()[closure]), model) for closure in (0, 1))
    assert (opened.eyes_usable, opened.eye_share) == (True, 1)
    assert (shut.eyes_usable, shut.eye_share) == (False, 0)
    assert shut.sigma == pytest.approx([HEAD_ONLY_SIGMA] * 2)


def test_closure_rises_as_the_lids_fall():
    closures = [sight(largest_face(blink()[closure])).closure for closure in (0, 0.5, 0.8, 1)]
    assert closures == sorted(closures)
    assert closures[0] < 0.01
    assert closures[-1] > 0.9


def test_a_blink_is_seen_at_nicos_default_resolution():
    opened, shut = (sight(largest_face(blink()[closure], shrink=4)) for closure in (0, 1))
    assert opened.eye_pixels < 20
    assert (opened.eyes_usable, shut.eyes_usable) == (True, False)


def test_ordinary_eyes_are_the_networks_own_reading():
    (face,) = faces_in(looking_at("red_ball"))
    model, turn = model_named("default"), head_angles(face, fit_head(face))
    eyes = model.crop.cut(face.strip, face.eye_centres, face.strip_scale)
    said, seen = model.predict(eyes[None], turn[None], face.eye_places[None]), sight(face)
    assert seen.direction == pytest.approx(face.strip_view.rotation @ direction_from_angles(said.angles[0]))
    assert seen.sigma == pytest.approx(said.sigma[0])


def test_the_smaller_a_face_the_more_its_answer_is_the_heads():
    face = largest_face(looking_at("red_ball"))
    ahead = face.strip_view.rotation @ direction_from_angles(head_angles(face, fit_head(face))[:2])
    seen = [sight(replace(face, eye_pixels=pixels)) for pixels in (70, 14, 7, 0.5)]
    assert all(one.eyes_usable for one in seen)
    assert (np.diff([one.sigma for one in seen], axis=0) > 0).all()
    turned = np.array([degrees_between(one.direction, ahead) for one in seen])
    assert turned / turned[0] == pytest.approx([one.eye_share for one in seen], abs=0.02)
    assert seen[-1].eye_share < 0.05
    assert seen[-1].sigma == pytest.approx([HEAD_ONLY_SIGMA] * 2, rel=0.05)


def test_blurred_eyes_are_not_hidden_but_their_answer_is_wide():
    face = largest_face(looking_at("robot"))
    sharp, blurred = sight(face), sight(replace(face, strip=cv2.GaussianBlur(face.strip, (0, 0), 3.5)))
    assert blurred.eyes_usable
    assert blurred.eye_share < 1
    assert (blurred.sigma > 1.5 * sharp.sigma).all()


def test_real_people_at_a_table_are_not_hidden_by_glasses_or_small_faces():
    folder = shared("data/real-table")
    lens = read_lens(folder / "camera.yaml")
    seen = [sight(largest_face(read_image(path), lens)) for path in sorted(folder.glob("*-objects/*.jpg"))]
    assert len(seen) == 29
    assert sum(not one.eyes_usable for one in seen) <= 2


@pytest.mark.parametrize("shrink", [1, 3])
def test_real_eyes_that_look_steeply_down_are_not_hidden(shrink):
    stares = [
        stare
        for stare in find_stares(shared("data/pointing04"))
        if stare.tilt == -60 and abs(stare.pan) <= 45 and stare.person not in shipped_closure_model().trained_on
    ]
    seen = [sight(largest_face(read_image(stare.path), POINTING_LENS, shrink)) for stare in stares]
    assert len(seen) == 42
    assert sum(not one.eyes_usable for one in seen) <= 1


def test_most_real_black_sunglasses_hide_the_eyes():
    """Model-labelled."""
    numbers = 345, 863, 1717, 2112, 2121, 2236, 2408, 2683, 2854, 3654
    photos = [read_image(shared(f"data/aflw2000/image{number:05}.jpg")) for number in numbers]
    assert sum(not sight(largest_face(*portrait_view_of(photo))).eyes_usable for photo in photos) >= 6
