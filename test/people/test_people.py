"""The people stage's parts, on invented sightings. The cameras look along +x."""

from types import SimpleNamespace
from unittest.mock import patch

import numpy as np
import pytest
from support import degrees_between, tick

from nico_gaze.capture import CameraPoses
from nico_gaze.defaults import Camera
from nico_gaze.geometry.directions import optical_frame, unit
from nico_gaze.geometry.lens import Trust
from nico_gaze.geometry.pose import Pose
from nico_gaze.people.profile import Profile
from nico_gaze.people.stage import PeopleStage
from nico_gaze.people.stereo import match_faces
from nico_gaze.people.turn_guard import TurnGuard
from nico_gaze.perception.faces.face import CameraFaces
from nico_gaze.perception.faces.recognition import MOST_REMEMBERED
from nico_gaze.perception.gaze.sighting import Sighting
from nico_gaze.perception.head.pose import CameraHeads
from nico_gaze.scene.rig import Rig
from nico_gaze.scene.workspace import Seat, Table, Workspace
from nico_gaze.settings import Settings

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


def new_stage(profile=None, seat=None, **settings):
    workspace = Workspace(table=Table(center=(0.5, 0), size=(1, 1)), seat=seat)
    model, settings = SimpleNamespace(on_screen=False, fingerprint=""), Settings(**settings)
    return PeopleStage(model, Rig({}, workspace, settings), settings, profile)


def track(*moments, stage=None, rate=30, start=0):
    stage, people = stage or new_stage(), []
    for number, sightings in enumerate(moments):
        view = CameraHeads(CameraFaces(LEFT, start + number / rate, "", Trust.CALIBRATED, ()), ())
        with patch("nico_gaze.people.stage.sight_faces", return_value=sightings):
            people.append(stage.estimate(tick(start + number / rate), [view], CameraPoses(CAMERAS)).people)
    return people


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
        ([[seen()], [seen(track=7)]], 30, [[1], [2]]),  # another face in the same place
        ([[seen()], [seen(RIGHT, (1, 0.2, 0), track=7)]], 30, [[1], [1]]),  # the other camera's first sight of them
        ([[seen()], [seen(RIGHT, (1, 0.3, 0), track=7)]], 30, [[1], [2]]),
        ([[seen()], [], [seen()]], 1 / 400, [[1], [], [1]]),
        ([[seen()], [], [seen()]], 1 / 500, [[1], [], [2]]),
        ([[seen(**FAR), seen(**NEAR)], [seen(**NEAR), seen(**FAR)]], 30, [[2, 1], [2, 1]]),
    ],
)
def test_who_is_who(moments, rate, expected):
    assert ids(*moments, rate=rate) == expected


def alive(count, **where):
    return [seen(degrees=20 * (number % 2), **where) for number in range(count)]


@pytest.mark.parametrize(("distance", "frames", "primary"), [(0.8, 9, 1), (0.7, 4, 1), (0.7, 6, 2)])
def test_only_somebody_who_stays_clearly_nearer_becomes_primary(distance, frames, primary):
    both = zip(alive(frames), alive(frames, at=distance * unit([1, 0.5, 0]), track=2), strict=True)
    assert ids([seen()], *both, rate=2)[-1][0] == primary


def test_a_bystander_stands_in_only_when_the_primary_person_has_left():
    people = track([seen(**NEAR), seen(**FAR)], *[[seen(**FAR)]] * 2, rate=0.9)
    assert [[(one.id, one.eyes_usable) for one in moment] for moment in people[1:]] == [
        [(1, False), (2, True)],
        [(2, True)],
    ]


def test_the_seat_decides_and_may_be_empty():
    both, alone = track(
        [seen(**NEAR), seen(**FAR)], [seen(**NEAR)], stage=new_stage(seat=Seat(center=(1.5, -0.2))), rate=0.4
    )
    assert [(one.id, one.primary) for one in both + alone] == [(2, True), (1, False), (1, False)]


@pytest.mark.parametrize("by_service", [False, True])
def test_a_locked_participant_keeps_code_and_place_while_away(by_service):
    stage = new_stage() if by_service else new_stage(participant="P7")
    track([seen(**FAR)], stage=stage)
    if by_service:
        assert stage.lock("P7") == 1
    away, back = track([seen(**NEAR)], [seen(**NEAR), seen(**FAR)], stage=stage, rate=0.1, start=60)
    assert [(one.id, one.primary, one.participant) for one in away + back] == [
        (2, False, ""),
        (1, True, "P7"),
        (2, False, ""),
    ]


def test_a_poster_yields_its_place_and_the_profile_but_a_still_alone_goes_on():
    stage = new_stage(Profile(offset=(0.1, 0), gaze_model=""))
    moments = track(*[[seen(**NEAR)]] * 20, *([seen(**NEAR), one] for one in alive(6, **FAR)), stage=stage, rate=4)
    assert [(one.id, one.personalised) for one in moments[19] + moments[-1]] == [(1, True), (2, True)]


def test_a_face_of_impossible_size_is_not_primary():
    poster = [seen(camera, (1, 0.3, 0), true_size=2) for camera in CAMERAS]
    (people,) = track(poster + [seen(camera, (1.2, -0.5, 0), track=2) for camera in CAMERAS])
    assert [one.calibration_fits for one in people] == [True, False]


@pytest.mark.parametrize(
    ("lefts", "rights", "expected"),
    [
        ([0, 30, 30], [0, 0, 30], [0, 30, 30]),
        ([0, 0, 30, 30], [0, 30, 30, 60], [0, None, 30, 30]),
        ([0, 0, 0], [0, 30, 60], [0, None, None]),
        ([0], [30], [None]),
    ],
    ids=["the right is late", "the right is early", "the left is frozen", "a still"],
)
def test_views_that_disagree_are_not_fused(lefts, rights, expected):
    moments = [[seen(LEFT, degrees=a), seen(RIGHT, degrees=b)] for a, b in zip(lefts, rights, strict=True)]
    read = [
        round(degrees_between(one.direction, toward(0))) if one.calibration_fits else None
        for (one,) in track(*moments, rate=1)
    ]
    assert read == expected


@pytest.mark.parametrize(("bad_pairs", "recovers"), [(1, True), (30, False)])
def test_one_bad_pair_does_not_outlive_an_eye_but_a_wrong_zoom_does(bad_pairs, recovers):
    bad = [seen(LEFT, true_size=0.5), seen(RIGHT, true_size=0.5)]
    assert track(*[bad] * bad_pairs, *[[seen()]] * 20)[-1][0].calibration_fits == recovers


def test_a_known_eye_distance_places_a_child_with_one_camera():
    ((child,),) = track([seen(true_size=0.8)], stage=new_stage(eye_distance=0.0504))
    assert child.origin == pytest.approx([1, 0, 0])


def test_each_person_keeps_their_own_profile():
    stage, both = new_stage(), [seen(**NEAR), seen(**FAR)]
    (plain,) = track(both, stage=stage)
    for id, offset in ((1, 0.1), (2, -0.2)):
        stage.give_profile(Profile(offset=(offset, 0), gaze_model=""), id)
    (corrected,) = track(both, stage=stage)
    assert [new.yaw - old.yaw for new, old in zip(corrected, plain, strict=True)] == pytest.approx(
        [0.1, -0.2], abs=1e-5
    )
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
    assert not guard.has_turned(view(0.0, np.zeros(len(sweeps))), 0.1, 0.0)
    assert guard.has_turned(view(0.1, sweeps), pose_age, 0.1) == turned


def test_memories_count_from_when_a_person_was_last_seen():
    both, hidden, back = track([seen(**NEAR), seen(**FAR)], [seen(**FAR)], [seen(**NEAR), seen(**FAR)], start=1e6)
    assert [[one.id for one in moment] for moment in (both, hidden, back)] == [[1, 2]] * 3


def test_a_crowd_pushes_out_whoever_was_seen_longest_ago():
    stays = seen(at=(1, -0.5, 0), track=0)
    passing = [seen(at=(2, 0.5, 0), track=number) for number in range(1, MOST_REMEMBERED + 5)]
    *_, back = ids(*[[stays, one] for one in passing], [stays, passing[0], passing[-1]])
    assert sorted(back) == [1, len(passing) + 1, len(passing) + 2]


def test_an_empty_code_unlocks_the_participant():
    stage = new_stage(participant="P7")
    track([seen(**FAR)], stage=stage)
    stage.lock("")
    ((newcomer,),) = track([seen(**NEAR)], stage=stage, start=60)
    assert (newcomer.id, newcomer.primary, newcomer.participant) == (2, True, "")
