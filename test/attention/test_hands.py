"""What hands mean, on hands made of numbers at the demo's table."""

from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import DEMO, gaze_at, tick

from nico_gaze.attention.stage import AttentionStage
from nico_gaze.geometry.directions import unit
from nico_gaze.people.stage import Gazes
from nico_gaze.scene.hands import Hand
from nico_gaze.scene.rig import Rig
from nico_gaze.scene.scene import Scene
from nico_gaze.scene.targets import NO_TARGETS, Kind, Targets
from nico_gaze.scene.workspace import read_workspace
from nico_gaze.settings import Settings

WORKSPACE = read_workspace(DEMO / "workspace.yaml")
OBJECTS = Scene(Rig({}, WORKSPACE, Settings()), Settings()).objects
CAMERA = WORKSPACE.fixed_poses["left"].position
PERSON = gaze_at(CAMERA)
SHOULDER = np.array([0.95, 0.15, 0.25])
RATE = 12
POINTING, OPEN, FIST = (0.18, 0.09, 0.08, 0.075), (0.17, 0.18, 0.17, 0.15), (0.095, 0.09, 0.08, 0.075)


def hand(tip, along, fingers=POINTING, sigma=0.07, id=1):
    """`tip` is where the straight index finger would end. `fingers` are the metres from the wrist to each tip."""
    along = unit(along)
    across, wrist = unit(np.cross(along, [0, 0, 1])), np.subtract(tip, 0.18 * along)
    rows = [
        np.linspace(wrist + base * along, wrist + end * along, 4) + 0.02 * (number - 1) * across
        for number, (base, end) in enumerate(zip((0.02, 0.09, 0.09, 0.085, 0.08), (0.1, *fingers), strict=True))
    ]
    return Hand(id, 0.0, np.vstack([wrist, *rows]), CAMERA, sigma, in_stereo=sigma < 0.03)


def toward(place, gap=0.15, start=SHOULDER, **options):
    place = OBJECTS.position_of(place) if isinstance(place, str) else np.array(place)
    along = unit(place - start)
    return hand(place - gap * along, along, **options)


def play(looks, people=(PERSON,), objects=OBJECTS, unnamed=NO_TARGETS, stage=None):
    """Each look is a hand, several, or None."""
    stage, results = stage or AttentionStage(Rig({}, WORKSPACE, Settings()), Settings()), []
    for number, look in enumerate(looks):
        gazes = Gazes(tick(number / RATE), "table", True, WORKSPACE.fixed_poses, people, ())
        seen = [look] if isinstance(look, Hand) else look or []
        results.append(stage.attend(gazes, objects, unnamed, hands=[replace(one, stamp=gazes.stamp) for one in seen]))
    return results


def meaning(*looks, **options):
    (result,) = play(looks, **options)[-1].hands
    return result


def gestures(results):
    return [(event.kind, event.target) for result in results for event in result.events if event.hand]


@pytest.mark.parametrize("name", OBJECTS.ids)
def test_a_finger_names_its_object_in_the_very_first_picture(name):
    found = meaning(toward(name))
    assert (found.gesture, found.target, found.person) == ("pointing", name, 1)
    assert found.probability > 0.6


@pytest.mark.parametrize("fingers", [OPEN, FIST])
def test_an_open_hand_and_a_fist_mean_nothing_wherever_they_are_aimed(fingers):
    results = play([toward("white_ball", fingers=fingers)] * 6)
    assert [(one.gesture, one.target) for one in results[-1].hands] == [("resting", None)]
    assert not gestures(results)


def test_a_finger_that_points_at_the_bare_table_or_at_an_unlisted_thing_names_nothing():
    found = meaning(toward((0.5, 0.5, 0)))
    assert (found.gesture, found.target) == ("pointing", None)
    white = OBJECTS.each[OBJECTS.ids.index("white_ball")]
    others = Targets.of(one for one in OBJECTS.each if one is not white)
    unnamed = Targets.of([replace(white, id="", kind=Kind.UNNAMED)])
    assert meaning(toward("white_ball"), objects=others, unnamed=unnamed).target is None


def test_one_camera_is_unsure_of_a_far_object_when_the_fingertip_is_in_line_with_a_near_one():
    white = OBJECTS.position_of("white_ball") + [0, 0, 0.03]
    tip = white + 0.15 * unit(CAMERA - white)
    one, two = (meaning(hand(tip, OBJECTS.position_of("green_ball") - tip, sigma=sigma)) for sigma in (0.09, 0.015))
    assert one.probabilities["green_ball"] < 0.7 < 0.85 < two.probabilities["green_ball"]


def test_a_long_pointing_is_no_surer_than_a_short_one():
    short, long = (meaning(*[toward("green_ball")] * looks).probability for looks in (1, 30))
    assert long == pytest.approx(short)


@given(*(st.floats(*limits) for limits in [(0.2, 1), (-0.6, 0.6), (-0.1, 0.6), (-1, 1), (-1, 1)]), st.booleans())
def test_the_probabilities_of_any_hand_sum_to_one(x, y, z, sideways, up, points):
    looks = [hand((x + step, y, z), (-1, sideways, up), POINTING if points else OPEN) for step in (0.1, 0.05, 0)]
    for found in (one for result in play(looks) for one in result.hands if one.probabilities):
        assert sum(found.probabilities.values()) == pytest.approx(1)
        assert min(found.probabilities.values()) >= 0


def test_a_reach_becomes_a_touch_and_a_hold_and_each_ends():
    reach = [toward("yellow_ball", gap, fingers=OPEN) for gap in np.linspace(0.3, 0.01, 9)]
    hold = replace(reach[-1], carries="yellow_ball")
    results = play([reach[0]] * 3 + reach + [reach[-1]] * 8 + [hold] * 5 + [None] * 6)
    kinds = [f"{gesture}_{edge}" for gesture in ("reaching", "touching", "holding") for edge in ("started", "ended")]
    assert gestures(results) == [(kind, "yellow_ball") for kind in kinds]
    assert not results[-1].hands


def test_a_hand_that_goes_back_reaches_for_nothing():
    back = [toward("green_ball", gap, fingers=OPEN) for gap in np.linspace(0.08, 0.45, 10)]
    assert not gestures(play(back))


@pytest.mark.parametrize(("thumb_up", "expected"), [(0, [("reaching_started", "white_ball")]), (0.07, [])])
def test_a_hand_that_opens_upward_in_talk_reaches_for_nothing(thumb_up, expected):
    coming = [hand((0.72 - step, 0, 0.1), (-1, 0, 0), OPEN, 0.02) for step in np.linspace(0, 0.15, 6)]
    for one in coming:
        one.joints[4, 2] += thumb_up
    assert gestures(play(coming)) == expected


def test_a_finger_that_sweeps_over_objects_names_none():
    sweep = [hand((0.66, y, 0.13), (-1, 0, -1)) for y in np.linspace(0.45, -0.45, 14)]
    assert not gestures(play([None, *sweep]))


def test_one_wrong_look_and_a_brief_loss_change_nothing():
    right, wrong = toward("white_ball"), toward("white_ball", fingers=FIST)
    results = play([right] * 5 + [wrong] + [right] * 3 + [None] * 2 + [right] * 3)
    assert gestures(results) == [("pointing_started", "white_ball")]


def test_finishing_ends_a_gesture_with_the_person_of_its_start():
    stage = AttentionStage(Rig({}, WORKSPACE, Settings()), Settings())
    play([toward("red_ball")] * 3, stage=stage)
    assert [(one.kind, one.person) for one in stage.finish() if one.hand] == [("pointing_ended", 1)]


def test_hands_of_another_moment_are_not_answered():
    stage = AttentionStage(Rig({}, WORKSPACE, Settings()), Settings())
    first_after_a_stop = Gazes(tick(8.0), "table", True, WORKSPACE.fixed_poses, (), ())
    result = stage.attend(first_after_a_stop, OBJECTS, hands=[toward("red_ball")])
    assert not result.hands
    assert not gestures([result])


def test_a_hand_counts_with_no_face_in_view():
    found = meaning(toward("red_ball"), people=())
    assert (found.target, found.person) == ("red_ball", None)


def test_a_hand_is_theirs_whose_arm_it_fits():
    pair = [gaze_at(CAMERA, (0.9, y, 0.4), id=id) for id, y in ((1, 0.45), (2, -0.45))]
    assert meaning(toward("purple_ball", start=np.array([0.95, -0.55, 0.25])), people=pair).person == 2
    assert meaning(toward("white_ball", start=np.array([0.95, 0, 0.25])), people=pair).person is None
    assert meaning(toward("red_ball", start=np.array([0.3, 0.9, 0.3]))).person is None  # from beside the table


def test_the_robots_own_hand_is_left_out():
    assert not play([toward("blue_ball", 0.05, start=np.array([0.0, -0.15, 0.15]))])[-1].hands


def moment(time):
    return Gazes(tick(time), "table", True, WORKSPACE.fixed_poses, (), ())


def test_a_gesture_does_not_span_a_gap_in_the_frames():
    stage = AttentionStage(Rig({}, WORKSPACE, Settings()), Settings())
    play([toward("red_ball")] * 3, stage=stage)
    events = stage.attend(moment(30), OBJECTS, hands=[replace(toward("red_ball"), stamp=30)]).events
    assert [(one.kind, round(one.time)) for one in events if one.hand] == [
        ("pointing_ended", 0),
        ("pointing_started", 30),
    ]


def test_a_hand_outlasts_slow_looks_but_not_its_target():
    stage, seen = AttentionStage(Rig({}, WORKSPACE, Settings()), Settings()), [toward("red_ball")]
    assert [len(stage.attend(moment(time), OBJECTS, hands=seen).hands) for time in (0, 0.3, 0.6)] == [1, 1, 1]
    result = stage.attend(moment(0.7), Targets.of(OBJECTS.each[1:]), hands=seen)
    assert (result.hands, gestures([result])) == ([], [("pointing_ended", "red_ball")])


def test_a_hand_that_rests_beside_an_object_does_not_touch_it():
    beside = hand(OBJECTS.position_of("white_ball") + [0.025, 0, 0], (-1, 0, 0), OPEN, sigma=0.01)
    assert not gestures(play([beside] * 4))
