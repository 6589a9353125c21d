"""The people stage's parts, on invented sightings. The cameras look along +x."""

from types import SimpleNamespace

import numpy as np
import pytest
from support import degrees_between

from nico_gaze.defaults import Camera
from nico_gaze.geometry.directions import optical_frame, unit
from nico_gaze.geometry.pose import Pose
from nico_gaze.people.profile import Profile
from nico_gaze.people.stereo import match_faces
from nico_gaze.people.tracker import PeopleTracker
from nico_gaze.people.turn_guard import TurnGuard
from nico_gaze.perception.gaze.sighting import Sighting

LEFT, RIGHT = Camera
FORWARD = optical_frame(np.array([1.0, 0, 0]), np.array([0, 0, -1.0]))
CAMERAS = {LEFT: Pose(FORWARD, np.array([0, 0.035, 0])), RIGHT: Pose(FORWARD, np.array([0, -0.035, 0]))}


def toward(degrees):
    return np.array([-np.cos(np.radians(degrees)), np.sin(np.radians(degrees)), 0])


def seen(camera=LEFT, at=(1, 0, 0), track=1, degrees=0, sigma=0.05, usable=True, true_size=1.0, judged_size=1.0):
    """A camera takes every face to be of average size, so a small one seems far."""
    viewpoint = CAMERAS[camera].position
    place = viewpoint + (at - viewpoint) / true_size
    head, sigmas = Pose(np.eye(3), place), np.array([sigma, 2 * sigma])
    return Sighting(camera, track, viewpoint, head, place, judged_size, toward(degrees), sigmas, usable, 70.0)


def track(*moments, tracker=None, rate=30):
    tracker = tracker or PeopleTracker()
    return [tracker.update(sightings, CAMERAS, number / rate) for number, sightings in enumerate(moments)]


def ids(*moments, rate=30):
    return [[person.id for person in people] for people in track(*moments, rate=rate)]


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


NEAR, FAR = {"at": (1, 0.3, 0), "track": 1}, {"at": (1.5, -0.3, 0), "track": 2}


@pytest.mark.parametrize(
    ("moments", "rate", "expected"),
    [
        ([[seen()], [seen(at=(1, 0.6, 0))]], 30, [[1], [1]]),  # the same track, however far it moved
        ([[seen()], [seen(at=(1, 0.2, 0), track=7)]], 30, [[1], [1]]),  # a new track in the same place
        ([[seen()], [seen(at=(1, 0.3, 0), track=7)]], 30, [[1], [2]]),
        ([[seen()], [], [seen()]], 1.1, [[1], [], [1]]),
        ([[seen()], [], [seen()]], 0.9, [[1], [], [2]]),
        ([[seen(**FAR), seen(**NEAR)], [seen(**NEAR), seen(**FAR)]], 30, [[2, 1], [2, 1]]),
    ],
)
def test_who_is_who(moments, rate, expected):
    assert ids(*moments, rate=rate) == expected


@pytest.mark.parametrize(("distance", "primary"), [(0.85, 1), (0.75, 2)])
def test_only_somebody_clearly_nearer_becomes_primary(distance, primary):
    assert ids([seen()], [seen(), seen(at=distance * unit([1, 0.5, 0]), track=2)])[-1][0] == primary


def test_each_person_keeps_their_own_profile():
    tracker, both = PeopleTracker(), [seen(**NEAR), seen(**FAR)]
    (plain,) = track(both, tracker=tracker)
    for id, offset in ((1, 0.1), (2, -0.2)):
        tracker.give_profile(id, Profile(offset=(offset, 0), gaze_model=""))
    (corrected,) = track(both, tracker=tracker)
    assert [new.yaw - old.yaw for new, old in zip(corrected, plain, strict=True)] == pytest.approx([0.1, -0.2])
    assert corrected[0].uncorrected == pytest.approx(plain[0].direction)


@pytest.mark.parametrize(
    ("sweeps", "pose_age", "turned"),
    [((5,), 0.2, True), ((2,), 0.2, False), ((5, 0), 0.2, False), ((5,), 0.02, False)],
    ids=["swept", "a person's own movement", "one of two moves", "just read"],
)
def test_a_neck_that_starts_to_turn_between_readings_shows_in_the_faces(sweeps, pose_age, turned):
    def view(stamp, degrees):
        faces = [SimpleNamespace(id=id) for id in range(len(degrees))]
        heads = [Pose(np.eye(3), toward(angle)) for angle in degrees]
        return SimpleNamespace(seen=SimpleNamespace(camera=LEFT, stamp=stamp, faces=faces), heads=heads)

    guard = TurnGuard()
    assert not guard.has_turned(view(0.0, np.zeros(len(sweeps))), 0.1)
    assert guard.has_turned(view(0.1, sweeps), pose_age) == turned
