"""An arm's skeleton: from where the hand is and how its fingers bend, to where every bone is."""

from dataclasses import dataclass, replace

import numpy as np
from scipy.spatial.transform import Rotation

from nico_gaze.geometry.arrays import Numbers, RotationMatrix, Vector, Vectors
from nico_gaze.geometry.directions import angle_between, cross, unit
from nico_gaze.geometry.pose import Pose
from nico_gaze.perception.hands.joints import FINGERS, INDEX, LITTLE, MIDDLE, WRIST

UP = np.array([0.0, 0.0, 1.0])
ELBOW_HEIGHT = 0.035  # of its centre when it lies on the table


def hand_shape(thumb: list[tuple[float, float]], spreads: list[float], bends: list[list[float]]) -> Numbers:
    """For the three bones of five digits: radians from the hand's length toward the thumb, and toward the palm.

    It is given in degrees, with a finger's bends joint by joint.
    """
    fingers = [[(spread, bend) for bend in np.cumsum(joints)] for spread, joints in zip(spreads, bends, strict=True)]
    return np.radians([thumb, *fingers])


@dataclass(frozen=True)
class HandPose:
    wrist: Vector
    rotation: RotationMatrix  # x runs from the wrist to the middle knuckle, and z out of the back of the hand
    shape: Numbers

    def moved(self, step: Vector) -> "HandPose":
        return replace(self, wrist=self.wrist + step)

    def toward(self, other: "HandPose", share: float) -> "HandPose":
        turn = Rotation.from_matrix(other.rotation @ self.rotation.T).as_rotvec()
        return HandPose(
            self.wrist + share * (other.wrist - self.wrist),
            Rotation.from_rotvec(share * turn).as_matrix() @ self.rotation,
            self.shape + share * (other.shape - self.shape),
        )


def frame(forward: Vector, up: Vector = UP) -> RotationMatrix:
    """The rotation whose x column is `forward` and whose z column is as near `up` as can be."""
    left = unit(cross(up, forward))
    return np.array([unit(forward), left, cross(unit(forward), left)]).T


def shortest_turn(start: Vector, end: Vector) -> RotationMatrix:
    start, end = unit(start), unit(end)
    axis = unit(cross(start, end) + 1e-12)
    return Rotation.from_rotvec(axis * angle_between(start, end)).as_matrix()


def _about(turn: RotationMatrix, joint: Vector, place: Vector) -> Pose:
    return Pose(turn, place - turn @ joint)


class Arm:
    """In the table's frame, for a person who faces along -x. `side` is 1 for their left arm and -1 for their right."""

    def __init__(self, side: int, shoulder: Vector, elbow: Vector, joints: Vectors) -> None:
        """The joints of the mesh before it is posed, with the hand's 21 in MediaPipe's order."""
        self.side, self.shoulder = side, shoulder
        self.unposed_elbow, self.unposed_joints = elbow, joints
        self._upper = float(np.linalg.norm(elbow - shoulder))
        self._lower = float(np.linalg.norm(joints[WRIST] - elbow))
        forward = joints[MIDDLE[0]] - joints[WRIST]
        self.unposed_hand = frame(forward, side * cross(forward, joints[LITTLE[0]] - joints[INDEX[0]]))

    @property
    def length(self) -> float:
        return self._upper + self._lower

    def stretch(self, hand: HandPose) -> float:
        """1 is a straight arm, and more is out of reach."""
        return float(np.linalg.norm(hand.wrist - self.shoulder)) / self.length

    def wrist_bend(self, hand: HandPose) -> float:
        return float(angle_between(unit(hand.wrist - self.elbow(hand)), hand.rotation[:, 0]))

    def elbow(self, hand: HandPose) -> Vector:
        """Of the places that the bones allow: a low one, clear of the table and the ribs, that spares the wrist."""
        distance = np.linalg.norm(hand.wrist - self.shoulder)
        along = (self._upper**2 - self._lower**2 + distance**2) / (2 * distance)
        radius = np.sqrt(max(self._upper**2 - along**2, 1e-6))
        forward, left, up = frame(hand.wrist - self.shoulder).T
        swing = np.radians(np.arange(-10, 110))
        around = np.outer(np.sin(swing), self.side * left) - np.outer(np.cos(swing), up)
        places = self.shoulder + along * forward + radius * around
        bend = angle_between(unit(hand.wrist - places), hand.rotation[:, 0])
        in_table = np.maximum(ELBOW_HEIGHT - places[:, 2], 0)
        in_ribs = np.maximum(self.side * (places[:, 1] - self.shoulder[1]) + 0.02, 0) * (
            places[:, 0] > self.shoulder[0] - 0.15
        )
        return places[np.argmin(0.7 * (swing - 0.3) ** 2 + bend**2 + 100 * in_table + 20 * in_ribs)]

    def joints(self, hand: HandPose) -> Vectors:
        """The hand's 21, in MediaPipe's order."""
        palm, *digits = self._hand_bones(hand)
        joints = palm.apply(self.unposed_joints)
        for end, bone in zip(np.array(FINGERS)[:, 1:].ravel(), digits, strict=True):
            joints[end] = bone.apply(self.unposed_joints[end])
        return joints

    def bones(self, hand: HandPose) -> list[Pose]:
        """How each has moved: the upper arm, the forearm's two halves, the palm, and three for each digit."""
        elbow, old_elbow, old_wrist = self.elbow(hand), self.unposed_elbow, self.unposed_joints[WRIST]
        upper, lower = elbow - self.shoulder, hand.wrist - elbow
        old_upper, old_lower = old_elbow - self.shoulder, old_wrist - old_elbow
        hinge, old_hinge = cross(upper, lower), cross(old_upper, old_lower)
        upper_turn = frame(upper, hinge) @ frame(old_upper, old_hinge).T
        lower_turn = frame(lower, hinge) @ frame(old_lower, old_hinge).T
        palm, *digits = self._hand_bones(hand)
        # The forearm twists along its length, as the hand turns over.
        twisted = shortest_turn(palm.rotation @ old_lower, lower) @ palm.rotation
        twist = Rotation.from_matrix(twisted @ lower_turn.T).as_rotvec()
        halves = [Rotation.from_rotvec(share * twist).as_matrix() @ lower_turn for share in (0.25, 0.7)]
        forearm = [_about(turn, old_elbow, elbow) for turn in halves]
        return [_about(upper_turn, self.shoulder, self.shoulder), *forearm, palm, *digits]

    def _hand_bones(self, hand: HandPose) -> list[Pose]:
        palm = _about(hand.rotation @ self.unposed_hand.T, self.unposed_joints[WRIST], hand.wrist)
        spread, bend = np.moveaxis(hand.shape, -1, 0)
        in_hand = [np.cos(bend) * np.cos(spread), -self.side * np.cos(bend) * np.sin(spread), -np.sin(bend)]
        directions = np.stack(in_hand, -1) @ hand.rotation.T
        bones = [palm]
        for joints, wanted in zip(self.unposed_joints[FINGERS], directions, strict=True):
            parent = palm
            for start, end, direction in zip(joints, joints[1:], wanted, strict=False):
                turn = shortest_turn(parent.rotation @ (end - start), direction) @ parent.rotation
                parent = _about(turn, start, parent.apply(start))
                bones.append(parent)
        return bones
