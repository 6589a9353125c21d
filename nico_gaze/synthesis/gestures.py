"""Where people put a hand to rest it, show it, point with it and grasp with it."""

from dataclasses import dataclass

import numpy as np
from scipy.spatial.transform import Rotation

from nico_gaze.geometry.arrays import Angles, Numbers, RotationMatrix, Vector
from nico_gaze.geometry.directions import angle_between, unit
from nico_gaze.perception.hands.joints import INDEX, MIDDLE, THUMB
from nico_gaze.synthesis.arm import Arm, HandPose, frame, hand_shape

FLAT = hand_shape([(42, 18), (32, 10), (24, 4)], [4, 0, -3, -9], [[6, 12, 6], [6, 14, 7], [5, 14, 7], [4, 10, 6]])
FIST = hand_shape(
    [(38, 25), (14, 26), (-8, 32)], [0, 0, 0, 0], [[38, 72, 36], [44, 76, 38], [48, 78, 38], [50, 76, 38]]
)
OPEN = hand_shape([(48, 22), (48, 14), (52, 4)], [11, 1, -8, -20], [[4, 8, 5], [7, 11, 6], [9, 14, 7], [9, 14, 8]])
POINT = hand_shape([(32, 32), (2, 44), (-38, 44)], [3, 0, 2, 5], [[17, 4, 2], [72, 96, 48], [80, 96, 48], [84, 92, 48]])
WIDE = hand_shape(
    [(38, 36), (30, 40), (20, 42)], [5, 0, -4, -10], [[10, 18, 10], [12, 22, 12], [14, 26, 12], [14, 24, 12]]
)
PINCH = hand_shape(
    [(26, 44), (4, 50), (-8, 46)], [4, 4, 0, -5], [[40, 38, 18], [42, 40, 20], [36, 46, 22], [30, 44, 22]]
)

GAP = (0.08, 0.35)  # metres from the fingertip to what it points at
AIM_ERROR = np.radians(2.5)  # the standard deviation on each axis, once for the person and once for the trial
WRIST_BEND = np.radians(60)  # the most that is comfortable
FINGER_ASKEW = np.radians(20)  # even those who aim from the eyes keep the finger this near to their aim
FINGER_RADIUS = 0.008
PALM_RADIUS = 0.024


@dataclass(frozen=True)
class Habits:
    """How one person points."""

    sighting: float  # 0 aims along the finger, and 1 along the line from the eyes through the fingertip
    bias: Angles
    roll: float  # from the palm down, toward the thumb up
    shape: Numbers

    @classmethod
    def draw(cls, rng: np.random.Generator) -> "Habits":
        shape = POINT + rng.uniform(0, 0.25) * (FIST - POINT) * np.array([1, 0, 1, 1, 1])[:, None, None]
        shape[0] += rng.beta(0.4, 2) * (FLAT[0] - shape[0])  # some leave the thumb out
        return cls(rng.beta(2, 2), rng.normal(0, AIM_ERROR, 2), rng.uniform(0, 0.8), shape)


def _varied(shape: Numbers, rng: np.random.Generator) -> Numbers:
    return shape + rng.normal(0, [0.025, 0.05], (5, 1, 2))


def _facing(arm: Arm, inward: float, down: float, roll: float) -> RotationMatrix:
    """From a hand that lies palm down toward the robot. `roll` lifts the thumb."""
    return Rotation.from_euler("ZYX", [np.pi - arm.side * inward, down, -arm.side * roll]).as_matrix()


def resting(arm: Arm, shape: Numbers, edge: float, rng: np.random.Generator) -> HandPose:
    """Just over the table's edge, tipped so that the wrist and the fingers both lie on it."""
    ahead, aside = rng.uniform(0.005, 0.035), rng.uniform(-0.04, 0.04)
    wrist = np.array([edge - ahead, arm.shoulder[1] + aside, PALM_RADIUS])
    inward, roll, shape = rng.uniform(0.25, 0.7), rng.uniform(0.05, 0.25), _varied(shape, rng)
    poses = [HandPose(wrist, _facing(arm, inward, down, roll), shape) for down in np.linspace(-0.6, 0.2, 21)]
    return min(poses, key=lambda pose: abs(arm.joints(pose)[2:, 2].min() - FINGER_RADIUS))


def showing(arm: Arm, rng: np.random.Generator) -> HandPose:
    """Open and in the air, with the palm between upright and up, as people talk."""
    ahead, aside, height = rng.uniform([0.22, -0.03, 0.08], [0.3, 0.08, 0.17])
    wrist = np.array([arm.shoulder[0] - ahead, arm.shoulder[1] - arm.side * aside, height])
    rotation = _facing(arm, rng.uniform(-0.6, 0.1), rng.uniform(-0.5, 0.1), rng.uniform(1.6, 2.6))
    return HandPose(wrist, rotation, _varied(OPEN, rng))


def pointing(arm: Arm, target: Vector, eyes: Vector, habits: Habits, rng: np.random.Generator) -> HandPose:
    """Postures are drawn, ever further from the wanted gap, until one is comfortable. The error is drawn only once."""
    error = habits.bias + rng.normal(0, AIM_ERROR, 2)
    sighting = np.clip(rng.normal(habits.sighting, 0.1), 0, 1)
    shape = _varied(habits.shape, rng)
    joints = arm.joints(HandPose(np.zeros(3), np.eye(3), shape))
    finger = frame(joints[INDEX[-1]] - joints[INDEX[0]])
    tried = []
    wanted = rng.uniform(*GAP)
    for gap in wanted + np.linspace(0, 1, 300) * (rng.uniform(*GAP, 300) - wanted):
        # The finger's line comes from between the shoulder and the eyes, and the line of aim from nearer the eyes.
        behind_finger = arm.shoulder + rng.uniform(0.1, 0.8) * (eyes - arm.shoulder) + rng.normal(0, 0.03, 3)
        behind_aim = behind_finger + sighting * (eyes - behind_finger)
        aim = frame(target - behind_aim)
        tip = target - gap * unit(aim @ [1, *error])
        roll = Rotation.from_euler("x", -arm.side * rng.normal(habits.roll, 0.15)).as_matrix()
        # The tip is off the line of aim by the error, and the finger keeps the direction that it would have had on it.
        on_line = target - np.linalg.norm(target - tip) * aim[:, 0]
        rotation = frame(on_line - behind_finger) @ roll @ finger.T
        pose = HandPose(tip - rotation @ joints[INDEX[-1]], rotation, shape)
        if arm.stretch(pose) > 0.96 or tip[2] < 0.05:
            continue
        askew = float(angle_between(unit(on_line - behind_finger), aim[:, 0]))
        strain = max(arm.wrist_bend(pose) / WRIST_BEND, askew / FINGER_ASKEW, 0.45 / arm.stretch(pose))
        if strain < 1:
            return pose
        tried.append((strain, pose))
    return min(tried, key=lambda posture: posture[0])[1]


def grasping(arm: Arm, centre: Vector, size: float, rng: np.random.Generator) -> HandPose:
    """From above, with a ball between the thumb and two fingers."""
    x, y, _ = centre - arm.shoulder
    inward = np.arctan2(arm.side * y, -x) + rng.uniform(0.1, 0.35)
    rotation = _facing(arm, inward, rng.uniform(-0.1, 0.1), rng.uniform(0.1, 0.3))
    grips = []
    for closure in np.linspace(0, 1, 21):
        pose = HandPose(np.zeros(3), rotation, WIDE + closure * (PINCH - WIDE))
        joints = arm.joints(pose)
        thumb, fingers = joints[THUMB[-1]], joints[[INDEX[-1], MIDDLE[-1]]].mean(0)
        slack = abs(np.linalg.norm(thumb - fingers) - size - FINGER_RADIUS)
        grips.append((slack, pose.moved(centre - (thumb + fingers) / 2)))
    return min(grips, key=lambda grip: grip[0])[1]
