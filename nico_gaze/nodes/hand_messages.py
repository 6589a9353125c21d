"""Between hands and their messages. `GazeClient` reads them too, so this imports no stage."""

import array
from collections.abc import Sequence

import numpy as np
from geometry_msgs.msg import Vector3
from std_msgs.msg import Header

from nico_gaze import msg
from nico_gaze.nodes.points import from_point, point
from nico_gaze.nodes.stamps import seconds, stamp_of
from nico_gaze.scene.hands import Gesture, Hand, HandResult


def _hand(hand: Hand) -> msg.Hand:
    message = msg.Hand(
        id=hand.id,
        position=point(hand.position),
        fingertip=point(hand.fingertip),
        direction=point(hand.direction, Vector3),
        joints=[point(joint) for joint in hand.joints.tolist()],
        stamp=stamp_of(hand.stamp),
        viewpoint=point(hand.viewpoint),
        range_sigma=float(hand.range_sigma),
        in_stereo=bool(hand.in_stereo),
        carries=hand.carries,
    )
    if isinstance(hand, HandResult):
        ranking = sorted(hand.probabilities, key=hand.probabilities.__getitem__, reverse=True)
        message.gesture, message.person = hand.gesture.value, hand.person or 0
        message.target, message.probability = hand.target or "", float(hand.probability)
        message.targets = [target or "" for target in ranking]
        message.probabilities = array.array("d", (hand.probabilities[target] for target in ranking))
    return message


def hands(found: Sequence[Hand], header: Header) -> msg.HandArray:
    return msg.HandArray(header=header, hands=[_hand(hand) for hand in found])


def _from_seen_hand(hand: msg.Hand) -> Hand:
    return Hand(
        id=hand.id,
        stamp=seconds(hand.stamp),
        joints=np.array([from_point(joint) for joint in hand.joints]),
        viewpoint=from_point(hand.viewpoint),
        range_sigma=hand.range_sigma,
        in_stereo=hand.in_stereo,
        carries=hand.carries,
    )


def from_seen_hands(message: msg.HandArray) -> list[Hand]:
    return [_from_seen_hand(hand) for hand in message.hands]


def from_hands(message: msg.HandArray) -> list[HandResult]:
    return [
        HandResult(
            **vars(_from_seen_hand(hand)),
            gesture=Gesture(hand.gesture),
            target=hand.target or None,
            probability=hand.probability,
            person=hand.person or None,
            probabilities=dict(zip((target or None for target in hand.targets), hand.probabilities, strict=False)),
        )
        for hand in message.hands
    ]
