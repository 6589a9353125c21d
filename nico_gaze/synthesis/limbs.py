"""A figure's arms as flesh: MakeHuman's joints and skin weights, with sleeves, palms, creases and nails."""

from itertools import pairwise

import numpy as np

from nico_gaze.geometry.arrays import Numbers, Vectors
from nico_gaze.geometry.directions import unit
from nico_gaze.geometry.pose import Pose
from nico_gaze.perception.hands.joints import FINGERS, KNUCKLES, WRIST
from nico_gaze.synthesis import makehuman
from nico_gaze.synthesis.arm import Arm, HandPose
from nico_gaze.synthesis.figure import Figure
from nico_gaze.synthesis.meshes import smoothstep, vertex_normals
from nico_gaze.synthesis.skin import tint

DIGITS = range(1, 6)
JOINTS = ("shoulder", "elbow", "hand", *(f"finger-{digit}-{joint}" for digit in DIGITS for joint in range(1, 5)))
# MakeHuman's bones, in the order of `Arm.bones`.
BONES = (
    ("upperarm01", "upperarm02"),
    ("lowerarm01",),
    ("lowerarm02",),
    ("wrist", *(f"metacarpal{number}" for number in range(1, 5))),
    *((f"finger{digit}-{bone}",) for digit in DIGITS for bone in range(1, 4)),
)
HAND = 3  # this bone and those after it are the hand's


class Limb:
    def __init__(self, figure: Figure, body: Pose, side: int) -> None:
        """`body` places the unposed figure at the table."""
        letter, self._figure = "l" if side > 0 else "r", figure
        joints = [figure.shape[makehuman.vertex_group(f"joint-{letter}-{name}")].mean(0) for name in JOINTS]
        placed = body.apply(np.array(joints))
        shoulder, elbow, hand = placed[0], placed[1], placed[2:]
        # MakeHuman's knuckles lie near the web, 12 mm further out than a real hand's.
        hand[KNUCKLES] += 0.012 * unit(hand[WRIST] - hand[KNUCKLES])
        self.arm = Arm(side, shoulder, elbow, hand)
        coarse = [makehuman.bone_weights(*(f"{name}.{letter.upper()}" for name in names)) for names in BONES]
        weights = figure.topology.subdivide @ np.stack(coarse, 1)
        self.vertices = np.flatnonzero(weights.sum(1) > 1e-3)
        self._weights = weights[self.vertices]
        total = figure.topology.subdivide @ makehuman.bone_weights("")
        self._weights /= total[self.vertices, None]
        skin = body.apply(figure.skin)
        self._unposed = skin[self.vertices]
        self._normals = vertex_normals(skin, figure.topology.quads)[self.vertices]
        self._dressed = self._unposed

    def dress(self, bare: float, rng: np.random.Generator) -> Numbers:
        """Loosens a sleeve that ends `bare` metres above the wrist. Returns the colours of `vertices`."""
        arm, person = self.arm, self._figure.person
        wrist = arm.unposed_joints[WRIST]
        up_the_arm = (self._unposed - wrist) @ unit(arm.unposed_elbow - wrist)
        sleeve = smoothstep(up_the_arm, bare - 0.003, bare + 0.003)
        folds = np.sin(self._unposed @ rng.normal(0, 70, (3, 6))).mean(1)
        slack = sleeve * self._weights.sum(1) * (0.008 + 0.006 * folds)
        self._dressed = self._unposed + slack[:, None] * self._normals

        hand = self._weights[:, HAND:].sum(1)
        backness = self._normals @ arm.unposed_hand[:, 2]
        palm_colour = 0.55 * person.skin_colour + 0.45 * np.array([0.6, 0.34, 0.27])
        colours = person.skin_colour + (hand * smoothstep(backness, 0.1, -0.5))[:, None] * (
            palm_colour - person.skin_colour
        )
        for digit in arm.unposed_joints[FINGERS]:
            for joint, following in pairwise(digit):
                offsets = self._unposed - joint
                near = smoothstep(np.linalg.norm(offsets, axis=1), 0.017, 0.01)
                across = offsets @ unit(following - joint)
                colours = tint(colours, near * np.exp(-((across / 0.007) ** 2)), [0.92, 0.82, 0.8])
                colours = tint(colours, near * np.exp(-((across / 0.0015) ** 2)), [0.75, 0.68, 0.66])
        uvs = self._figure.topology.subdivide @ makehuman.base_mesh()[2]
        nails = makehuman.region_mask("fingernails", uvs[self.vertices]) * hand
        colours += nails[:, None] * (0.5 * palm_colour + [0.34, 0.22, 0.2] - colours)
        return colours + sleeve[:, None] * (self._figure.colours[self.vertices] - colours)

    def posed(self, hand: HandPose) -> tuple[Vectors, Vectors]:
        """Where `vertices` are, by linear blend skinning, and how far that is from the unposed figure's."""
        places = self._dressed.copy()
        for weights, bone in zip(self._weights.T, self.arm.bones(hand), strict=True):
            places += weights[:, None] * (bone.apply(self._dressed) - self._dressed)
        return places, places - self._unposed
