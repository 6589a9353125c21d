"""The segmenter, on invented rays. Each frame is a yaw and a pitch in degrees, perhaps with a closure, or SHUT."""

import numpy as np
import pytest
from support import degrees_between

from nico_gaze.geometry.directions import direction_from_angles
from nico_gaze.people.fixations import Segmenter
from nico_gaze.people.ray import Ray

UP = np.array([0, -1.0, 0])
LEVEL, ASIDE, DOWN, SHUT = (0, -10), (20, -10), (0, -45), None


def segment(frames, rate=30, sigma=0.05):
    segmenter, seen = Segmenter(), []
    for number, frame in enumerate(frames):
        yaw, pitch, closure = (0, 0, 1) if frame is SHUT else (*frame, 0)[:3]
        ray = Ray(direction_from_angles(np.radians([yaw, pitch])), np.full(2, sigma), frame is not SHUT, closure)
        seen.append(segmenter.see(ray, UP, 100 + number / rate))
    return seen


def numbers(frames, **options):
    """Each frame's fixation, or 0 in a blink."""
    return [0 if fixation.blinking else fixation.number for _, fixation in segment(frames, **options)]


def test_a_saccade_starts_a_fixation_and_jitter_does_not():
    assert numbers([LEVEL, (2, -11), (-2, -8), ASIDE, ASIDE, (20, 10)]) == [1, 1, 1, 2, 2, 3]


def test_a_slow_drift_starts_a_fixation_once_it_has_left_the_mean():
    assert numbers([(yaw, -10) for yaw in range(12)])[-1] == 2


def test_eyes_that_are_hard_to_read_may_jitter_more():
    assert numbers([LEVEL, (7, -10)] * 2, sigma=0.17) == [1] * 4


@pytest.mark.parametrize(
    ("rate", "blink"),
    [
        (15, [(0, -30), SHUT, SHUT, (0, -30)]),
        (30, [(0, -25), (0, -45), SHUT, SHUT, (0, -50), (0, -40), (0, -30), (0, -20)]),
        (60, [(0, -17), (0, -25), (0, -35), (0, -45), (0, -53), *[SHUT] * 4, *[(0, -40)] * 8]),
    ],
)
def test_a_blink_is_no_fixation_and_does_not_end_one(rate, blink):
    frames = [LEVEL, *blink, LEVEL]
    assert numbers(frames, rate=rate) == [1, *[0] * len(blink), 1]
    rays = [direction for (direction, _), frame in zip(segment(frames, rate), frames, strict=True) if frame]
    assert degrees_between(np.array(rays), rays[0]).max() < 0.01


def test_a_look_down_counts_from_its_first_frame_once_the_lids_rest():
    _, falling, resting = segment([LEVEL, DOWN, DOWN])
    assert (falling[1].blinking, resting[1].blinking, resting[1].number) == (True, False, 2)
    assert resting[1].length == pytest.approx(1 / 30)
    assert resting[0] == pytest.approx(direction_from_angles(np.radians(DOWN)))


def test_a_blink_that_never_looks_shut_is_told_by_its_motion_and_a_lasting_look_is_not():
    nearly_shut = (0, -50, 0.02)
    assert numbers([LEVEL, (0, -30), *[nearly_shut] * 3, (0, -45), (0, -35), (0, -20), LEVEL]) == [1, *[0] * 7, 1]
    assert numbers([LEVEL, *[nearly_shut] * 12], rate=25) == [1, *[0] * 8, *[2] * 4]


def test_a_head_that_follows_the_eyes_down_shows_a_look_at_once():
    segmenter, bowed = Segmenter(), np.array([0, -0.98, -0.2])
    for number, (pitch, closure, up) in enumerate([(-10, 0, UP), (-50, 0.02, UP), (-50, 0.02, bowed)]):
        ray = Ray(direction_from_angles(np.radians([0, pitch])), np.full(2, 0.05), True, closure)
        _, fixation = segmenter.see(ray, up, number / 30)
    assert (fixation.number, fixation.blinking) == (2, False)


def test_a_slow_camera_tells_half_shut_lids_from_a_look_down_by_their_closure():
    assert numbers([LEVEL, DOWN, LEVEL, (*DOWN, 0.4), LEVEL], rate=2) == [1, 2, 3, 0, 3]


def test_a_look_that_moves_in_a_blink_starts_when_the_lids_have_risen():
    frames = [LEVEL, SHUT, SHUT, *[ASIDE] * 6]
    assert numbers(frames) == [1, 0, 0, 0, 0, 0, 0, 2, 2]
    assert segment(frames)[7][1].length == 0


def test_eyes_that_open_after_long_give_their_own_direction_and_not_the_old_one():
    direction, _ = segment([LEVEL, *[SHUT] * 30, ASIDE])[-1]
    assert direction == pytest.approx(direction_from_angles(np.radians(ASIDE)))


def test_single_doubtful_frames_do_not_hide_a_new_look():
    assert 2 in numbers([LEVEL, *[SHUT, ASIDE, ASIDE, ASIDE] * 3])
