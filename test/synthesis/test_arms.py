"""The arms' geometry and the trials' truth, on a skeleton of plain numbers, so without Blender or MakeHuman."""

from functools import cache

import numpy as np
import pytest

from nico_gaze.geometry.directions import angle_between, unit
from nico_gaze.scene.workspace import ROBOT, Table, TableObject
from nico_gaze.synthesis import gestures
from nico_gaze.synthesis.arm import Arm, HandPose, frame
from nico_gaze.synthesis.trials import Look, Script

EYES = np.array([0.92, 0, 0.46])
TABLE = Table(center=(0.42, 0), size=(0.84, 1.2))
BALLS = tuple(
    TableObject(id=f"ball{number}", position=(x, y, 0.025), size=(0.05,) * 3)
    for number, (x, y) in enumerate((x, y) for x in (0.38, 0.58) for y in (-0.22, 0, 0.22))
)


def an_arm(side, shoulder=(1.02, 0.17, 0.23), scale=1.0):
    """It hangs with the forearm forward and the palm down."""
    mirror = np.array([1, -side, 1])
    shoulder = shoulder * mirror
    elbow = shoulder + scale * np.array([0, 0, -0.24])
    knuckles = [(0.03, 0.025), (0.09, 0.025), (0.09, 0), (0.085, -0.02), (0.08, -0.035)]
    hand = [(0, 0, 0)] + [(-x - along, -y, 0) for x, y in knuckles for along in (0, 0.038, 0.063, 0.085)]
    return Arm(side, shoulder, elbow, elbow + scale * (np.array(hand) + [-0.22, 0, 0]) * mirror)


def look(name, target):
    return Look(name, target, np.zeros(3), EYES)


ARMS = [an_arm(1), an_arm(-1)]


@cache
def script():
    return Script(ARMS, TABLE, BALLS, np.array([0.1, 0, 0.35]), look, 18, np.random.default_rng(0))


def acts(*wanted):
    """Each hand that makes one of these gestures, with its state."""
    for state, _ in script().steps:
        yield from ((state, arm, act) for arm, act in zip(ARMS, state.hands, strict=True) if act.gesture in wanted)


def test_bones_stay_joined_and_keep_their_lengths():
    for _, arm, act in acts("pointing", "open", "holding"):
        upper, _, forearm, palm, *digits = arm.bones(act.pose)
        assert upper.apply(arm.shoulder) == pytest.approx(arm.shoulder)
        assert upper.apply(arm.unposed_elbow) == pytest.approx(forearm.apply(arm.unposed_elbow))
        assert forearm.apply(arm.unposed_joints[0]) == pytest.approx(palm.apply(arm.unposed_joints[0]))
        posed, unposed = (joints[1:].reshape(5, 4, 3) for joints in (arm.joints(act.pose), arm.unposed_joints))
        assert np.linalg.norm(np.diff(posed, axis=1), axis=2) == pytest.approx(
            np.linalg.norm(np.diff(unposed, axis=1), axis=2)
        )
        assert digits[5].apply(arm.unposed_joints[8]) == pytest.approx(posed[1, 3])


@pytest.mark.parametrize("side", [1, -1])
def test_a_hand_with_its_palm_down_has_its_thumb_inward_and_curls_down(side):
    flat, fist = (
        an_arm(side).joints(HandPose(np.zeros(3), frame(np.array([-1.0, 0, 0])), shape))
        for shape in (gestures.FLAT, gestures.FIST)
    )
    assert side * flat[4, 1] > side * flat[5, 1] > side * flat[17, 1]  # they face along -x, so their right is +y
    assert fist[12, 2] < flat[12, 2] - 0.02


@pytest.mark.parametrize("sighting", [0, 1])
def test_people_aim_along_the_finger_or_from_the_eyes_and_miss_by_a_few_degrees(sighting):
    rng, target = np.random.default_rng(0), np.array(BALLS[0].position)
    habits = gestures.Habits(sighting, np.zeros(2), 0.3, gestures.POINT)
    misses = []
    for _ in range(20):
        joints = ARMS[0].joints(gestures.pointing(ARMS[0], target, EYES, habits, rng))
        tip = joints[8]
        assert 0.08 <= np.linalg.norm(target - tip) <= 0.35
        misses.append(angle_between(unit(tip - [joints[5], EYES]), unit(target - tip)))
    degrees = np.degrees(np.mean(misses, 0))
    assert 2 < degrees[sighting] < 7 < degrees[1 - sighting]


def test_hands_rest_on_the_table_clear_of_the_objects_and_never_go_through_it():
    for state, arm, act in acts("resting"):
        joints = arm.joints(act.pose)
        assert 0 < joints[:, 2].min() < 0.012
        assert np.linalg.norm(joints[:, None] - list(state.places.values()), axis=-1).min() > 0.04
    assert min(arm.joints(act.pose)[:, 2].min() for _, arm, act in acts("moving", "reaching", "touching")) > 0


def test_a_held_object_lies_between_the_fingertips_and_stays_where_it_is_put():
    for state, arm, act in acts("touching", "holding"):
        tips = arm.joints(act.pose)[[4, 8, 12]]
        assert np.linalg.norm(tips - state.places[act.target], axis=1) == pytest.approx([0.03] * 3, abs=0.008)
        assert (state.places[act.target][2] > 0.03) == (act.gesture == "holding")
    first, last = script().steps[0][0].places, script().steps[-1][0].places
    moved = {name for name in first if np.linalg.norm(first[name] - last[name]) > 0.01}
    assert moved == {trial["meant"] for trial in script().trials if trial["kind"] == "move"}
    assert len(moved) == 2
    assert max(place[0] for place in last.values()) < 0.75


def test_each_trial_shows_what_its_truth_says():
    film = [state for state, frames in script().steps for _ in range(frames)]
    kinds = [trial["kind"] for trial in script().trials]
    assert [kinds.count(kind) for kind in ("point", "split", "none")] == [10, 2, 4]
    assert kinds[-2:] == ["move"] * 2
    for trial in script().trials:
        states = film[round(trial["start"] * 30) : round(trial["end"] * 30)]
        assert {state.look.name for state in states} == {ROBOT, trial["looked_at"]}
        assert {act.target for state in states for act in state.hands} == {None, trial["meant"]}
        assert (trial["looked_at"] == trial["meant"]) == (trial["kind"] in ("point", "move"))
        assert trial["start"] < trial["speech"][0] < trial["speech"][1] < trial["end"]
        if trial["kind"] == "point":
            assert any(state.look.name == ROBOT and act.target for state in states for act in state.hands)
