"""The people stage's rays and stereo, on invented sightings."""

from dataclasses import replace

import pytest
from scipy.spatial.transform import Rotation
from sightings import LEFT, RIGHT, estimates, new_stage, seen, toward, track
from support import degrees_between

from nico_gaze.geometry.pose import Pose
from nico_gaze.people.stereo import match_faces
from nico_gaze.problems import Cause


@pytest.mark.parametrize(
    ("left", "right", "degrees", "sigma"),
    [
        ({"degrees": -2}, {"degrees": 4}, 1, 0.05),
        ({"degrees": 0}, {"degrees": 5, "sigma": 0.1}, 1, 0.0632),
        ({"degrees": 30, "usable": False}, {"degrees": 4, "sigma": 0.2}, 4, 0.2),
    ],
)
def test_two_views_are_averaged_by_their_doubt(left, right, degrees, sigma):
    ((person,),) = track([seen(LEFT, **left), seen(RIGHT, **right)])
    assert degrees_between(person.direction, toward(degrees)) < 0.01
    assert (person.sigma_yaw, person.sigma_pitch, person.eyes_usable) == pytest.approx(
        (sigma, 2 * sigma, True), rel=0.01
    )


@pytest.mark.parametrize(("step", "usable", "reached"), [(2, True, 0.485), (20, True, 20), (2, False, 2)])
def test_jitter_is_smoothed_but_not_a_saccade_nor_the_head_alone(step, usable, reached):
    _, (person,) = track([seen(usable=usable)], [seen(degrees=step)])
    assert degrees_between(person.direction, toward(0)) == pytest.approx(reached, rel=0.01)


def test_the_eyes_place_is_smoothed():
    _, (person,) = track([seen()], [seen(at=(1.1, 0, 0))])
    assert person.origin[0] == pytest.approx(1.0426, abs=1e-3)


def test_stereo_measures_a_small_face_and_one_eye_then_remembers():
    both, alone = track([seen(LEFT, true_size=0.8), seen(RIGHT, true_size=0.8)], [seen(RIGHT, true_size=0.8)])
    for (person,) in (both, alone):
        assert [*person.origin, person.eye_distance] == pytest.approx([1, 0, 0, 0.0504], abs=1e-6)
        assert person.origin_covariance[0, 0] == pytest.approx(0.02**2)


def test_one_camera_averages_the_size_that_open_eyes_show():
    sizes = [[seen(judged_size=0.7)], [seen(judged_size=0.9)], [seen(judged_size=2, usable=False)]]
    (person,) = track(*sizes, rate=1)[-1]
    assert (person.origin[0], person.origin_covariance[0, 0]) == pytest.approx((0.8, (0.8 * 0.055) ** 2))


def test_an_impossible_pair_is_not_fused():
    ((person,),) = track([seen(LEFT, true_size=0.5), seen(RIGHT, degrees=6, true_size=0.5)])
    assert not person.calibration_fits
    assert person.direction == pytest.approx(toward(0))


def test_faces_are_matched_for_the_least_total_mismatch():
    # The nearest pair of all is a wrong one.
    lefts = [seen(LEFT, (1, 0, 0), 1), seen(LEFT, (1, 0.2, 0), 2), seen(LEFT, (0.3, -1, 0), 3)]
    rights = [seen(RIGHT, (1, 0.33, 0), 2), seen(RIGHT, (1, 0.12, 0), 1), seen(RIGHT, (0.3, 0, 1), 4)]
    assert [[sighting.track for sighting in group] for group in match_faces(lefts + rights)] == [
        [1, 1],
        [2, 2],
        [3],
        [4],
    ]


@pytest.mark.parametrize(
    ("lefts", "rights", "is_fresh", "expected"),
    [
        ([0, 30, 30], [0, 0, 30], True, [0, 30, 30]),
        ([0, 0, 30, 30], [0, 30, 30, 60], True, [0, 0, 30, 30]),
        ([0, 0, 0], [0, 30, 60], False, [0, None, None]),
        ([0], [30], False, [None]),
    ],
    ids=["the right is late", "the right is early", "the left is frozen", "a still"],
)
def test_views_that_disagree_are_not_fused(lefts, rights, is_fresh, expected):
    lefts = [replace(seen(LEFT, degrees=degrees), is_fresh=is_fresh) for degrees in lefts]
    moments = [[left, seen(RIGHT, degrees=degrees)] for left, degrees in zip(lefts, rights, strict=True)]
    read = [
        round(degrees_between(one.direction, toward(0))) if one.calibration_fits else None
        for (one,) in track(*moments, rate=1)
    ]
    assert read == expected


@pytest.mark.parametrize(("bad_pairs", "recovers"), [(1, True), (30, False)])
def test_one_bad_pair_does_not_outlive_an_eye_but_a_wrong_zoom_does(bad_pairs, recovers):
    bad = [seen(LEFT, true_size=0.5), seen(RIGHT, true_size=0.5)]
    assert track(*[bad] * bad_pairs, *[[seen()]] * 20)[-1][0].calibration_fits == recovers


def test_heads_that_are_turned_apart_are_not_fused_although_their_gazes_agree():
    def fits(degrees):
        right = seen(RIGHT)
        turned = Pose(Rotation.from_euler("z", degrees, degrees=True).as_matrix(), right.head.position)
        (gazes,) = estimates([seen(LEFT), replace(right, head=turned)])
        return Cause.EYES_DISAGREE not in [problem.cause for problem in gazes.problems]

    assert (fits(10), fits(14)) == (True, False)


def test_a_known_eye_distance_places_a_child_with_one_camera():
    ((child,),) = track([seen(true_size=0.8)], stage=new_stage(eye_distance=0.0504))
    assert child.origin == pytest.approx([1, 0, 0])
