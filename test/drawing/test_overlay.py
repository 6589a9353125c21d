from dataclasses import replace

import numpy as np
import pytest
from drawn_hands import hand_toward
from support import LENS, demo_pipeline, looking_at, shot

from nico_gaze.drawing.marks import hand_in_words, pointing_end
from nico_gaze.drawing.overlay import ATTENDED, HAND, HEIGHT, PRIMARY, _label, draw_overlay
from nico_gaze.scene.hands import Gesture

BLANK = shot(np.zeros((1080, 1920, 3), np.uint8))


def ink(canvas, colour):
    return np.argwhere(np.abs(canvas.astype(int) - colour).max(2) < 25)[:, ::-1]


@pytest.mark.parametrize(("target", "on_the_left"), [("yellow_ball", True), ("purple_ball", False)])
def test_the_ray_and_its_target_are_drawn_where_they_are(target, on_the_left):
    pipeline = demo_pipeline()
    result = pipeline.process(looking_at(target), 0.0)
    (person,) = result.people
    picture, top_view = np.split(draw_overlay(BLANK, result, pipeline.workspace.table), [960], axis=1)

    def nearest(colour, point):
        pixel = LENS.project(result.viewpoint.inverse().apply(point)) * HEIGHT / 1080
        return np.linalg.norm(ink(picture, colour) - pixel, axis=1).min()

    assert max(nearest(PRIMARY, point) for point in np.linspace(person.origin, person.table_point, 5)) < 3
    lit = {thing.id for thing in result.objects if nearest(ATTENDED, thing.position) < 35}
    assert lit == {target}
    assert (ink(top_view, ATTENDED)[:, 0].mean() < top_view.shape[1] / 2) == on_the_left


def test_a_labels_outline_fits_its_letters():
    canvas = np.full((40, 500, 3), 128, np.uint8)
    _label(canvas, "no table result: camera pose or lens unknown", np.array([250, 25]), (255, 255, 255))
    letters, outline = np.argwhere(canvas[..., 0] > 160), np.argwhere(canvas[..., 0] < 96)
    assert outline.min(0) == pytest.approx(letters.min(0) - 1, abs=1)
    assert outline.max(0) == pytest.approx(letters.max(0) + 1, abs=1)


def test_without_a_target_the_label_gives_the_state_in_words(monkeypatch):
    labels = []
    monkeypatch.setattr("nico_gaze.drawing.overlay._label", lambda _, text, *__: labels.append(text))
    draw_overlay(BLANK, demo_pipeline().process(looking_at("away"), 0.0), None)
    assert "1: looks elsewhere" in labels


def test_a_hand_is_drawn_with_its_ray_and_in_words(monkeypatch):
    pipeline, labels = demo_pipeline(), []
    result = pipeline.process(BLANK.image, 0.0)
    (ball,) = (thing for thing in result.objects if thing.id == "yellow_ball")
    hand = hand_toward(ball)
    monkeypatch.setattr("nico_gaze.drawing.overlay._label", lambda _, text, *__: labels.append(text))
    canvas = draw_overlay(BLANK, replace(result, hands=[hand]), pipeline.workspace.table)
    picture, top_view = np.split(canvas, [960], axis=1)
    points = np.vstack([hand.joints, np.linspace(hand.fingertip, ball.position, 5)])
    for pixel in LENS.project(result.viewpoint.inverse().apply(points)) * HEIGHT / 1080:
        assert np.linalg.norm(ink(picture, HAND) - pixel, axis=1).min() < 5
    assert len(ink(top_view, HAND))
    assert not len(ink(canvas, ATTENDED))
    assert "a hand: points at yellow_ball 90%" in labels

    unsure = replace(hand, target=None, probabilities={"a": 0.4, "b": 0.4, None: 0.2})
    assert pointing_end(unsure, result)[2] == pytest.approx(0)
    assert pointing_end(replace(hand, gesture=Gesture.HOLDING), result) is None
    assert hand_in_words(unsure) == "points at something"
    assert hand_in_words(replace(unsure, probabilities={None: 1.0})) == "points at no known object"
