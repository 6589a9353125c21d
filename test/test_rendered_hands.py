"""The whole pipeline on a rendered person who points, rests their hands, and moves a ball."""

import math
from itertools import islice

import numpy as np
import pytest
from pointing_film import POINTING, TRIALS, film, key_picture

from nico_gaze import GazePipeline
from nico_gaze.perception.hands.joints import PALM


def watch(kind, every):
    pipeline = GazePipeline.from_files(lab=POINTING, hands=True)
    return pipeline, [(pipeline.process(left, stamp, right), truth) for stamp, left, right, truth in film(kind, every)]


@pytest.mark.parametrize(("is_stereo", "metres"), [(False, 0.12), (True, 0.04)])
def test_a_hand_that_comes_fingers_first_is_placed(is_stereo, metres):
    left, right, truth = key_picture("touching")
    result = GazePipeline.from_files(lab=POINTING, hands=True).process(left, 0.0, right if is_stereo else None)
    palms = [np.array(hand["joints"])[PALM].mean(0) for hand in truth["hands"]]
    assert len(result.hands) == 2
    for hand in result.hands:
        assert min(math.dist(hand.position, palm) for palm in palms) < metres
        assert (hand.in_stereo, hand.person) == (is_stereo, result.primary.id)


def test_a_ball_that_is_moved_is_held_and_then_found_in_its_new_place():
    """A chair of the ball's colour stands behind the hand."""
    pipeline, frames = watch("move", every=3)
    ball, (last, truth) = TRIALS["move"]["meant"], frames[-1]
    events = [event for result, _ in frames for event in result.events if event.hand]
    assert {event.target for event in events} == {ball}
    assert {"holding_started", "holding_ended"} <= {event.kind for event in events}
    assert math.dist(frames[0][1]["objects"][ball], truth["objects"][ball]) > 0.08
    assert math.dist(last.scene.position_of(ball), truth["objects"][ball]) < 0.02
    pipeline.change_workspace(POINTING / "workspace.yaml")
    assert pipeline.scene.objects.position_of(ball) == pytest.approx(frames[0][1]["objects"][ball], abs=0.002)


def test_a_finger_that_comes_toward_the_lens_is_found_and_a_frozen_camera_does_not_keep_it():
    pipeline, (left, right, truth) = GazePipeline.from_files(lab=POINTING, hands=True), key_picture("pointing")
    first = pipeline.process(left, 0.0, right)
    assert sorted(hand.gesture for hand in first.hands) == ["pointing", "resting"]
    assert pipeline.referent().ranking[0].target == truth["looking_at"]
    for stamp, _, right, _ in islice(film("point", every=3), 8):
        pipeline.process(left, 0.1 + stamp, right)
    assert [hand.gesture for hand in pipeline.process(left, 1.2, right).hands] == ["resting"] * 2
