"""What a person's hands add to the model of what they look at."""

from dataclasses import replace

import pytest
from drawn_hands import hand_toward
from visitors import PLACES, Visitor, likeliest_target, listing, mean_error, thing

from nico_gaze.scene.hands import Gesture
from nico_gaze.scene.targets import NO_TARGETS

TABLE = listing(PLACES)
BESIDE_WHITE = (0.59, 0.03, 0.03)


def with_hand(place, gesture, person=1, target=None):
    drawn = hand_toward(thing("any", place), gesture, person=person, target=target)
    return TABLE.for_person(1, [], NO_TARGETS, [replace(drawn, joints=drawn.joints - drawn.joints.mean(0) + place)])


def test_a_look_at_their_own_resting_hand_is_not_given_to_the_object_beside_it():
    def said(around):
        return likeliest_target(Visitor(0, around=around, quirk=0).look(BESIDE_WHITE).said[0])

    assert said(with_hand(BESIDE_WHITE, Gesture.RESTING)) < 0.5 < 0.65 < said(TABLE)
    assert said(with_hand(BESIDE_WHITE, Gesture.POINTING)) == said(TABLE)
    assert said(with_hand(BESIDE_WHITE, Gesture.RESTING, person=2)) == said(TABLE)


@pytest.mark.parametrize("eyes_move_on", [False, True])
def test_a_grasp_teaches_the_bias(eyes_move_on):
    def visit(visitor, person):
        for name in ("white_ball", "yellow_ball"):
            visitor.look(name, seconds=0.9)
            visitor.around = with_hand(PLACES[name], Gesture.TOUCHING, person, name)
            if eyes_move_on:
                visitor.look("robot", seconds=0.2)
            else:
                visitor.stay(0.1)
            visitor.around = TABLE
        return visitor.look("robot")

    own, others = (mean_error(lambda visitor, id=id: visit(visitor, id), bias=(0, 12)) for id in (1, 2))
    assert own < 0.7 * others
