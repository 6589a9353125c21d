"""Finding the moments at which a person's gaze rests, and what each says about their bias."""

import math
from dataclasses import dataclass

import numpy as np

from nico_gaze.geometry.arrays import Angles, Vector
from nico_gaze.geometry.directions import angles_from_direction, unit
from nico_gaze.geometry.pose import Pose
from nico_gaze.people.bias import RANGES, Evidence
from nico_gaze.people.gaze import BIAS_SHARE, PersonGaze, sight_frame
from nico_gaze.scene.targets import Kind, Targets

DISPERSION = math.radians(4.5)
SHORTEST = 0.2  # seconds; longer than the lids take to rise after a blink
LONGEST_GAP = 1.0  # seconds without the eyes, after which a fixation is over
REACH, MOST_CANDIDATES = math.radians(32), 16
# What people look at. No object gets more than its cap, because a bare table draws the eyes too.
CHANCES = {Kind.ROBOT: 0.2, Kind.FACE: 0.1}
ALL_OBJECTS, ONE_OBJECT = 0.55, 0.1
ELSEWHERE_BELOW, ELSEWHERE_LEVEL = 0.45, 0.2  # for each steradian: among hands and unlisted things, and in the room
HINTED = 0.4  # added to the chance of a target that the robot has just named
DISOBEYED = 0.05  # for each steradian, after a prompt


@dataclass
class Fixation:
    start: float
    end: float
    total: Vector  # of its directions
    gaze: PersonGaze  # its newest frame, uncorrected
    camera: Pose
    targets: Targets
    is_spent: bool = False  # whether it has been learned from

    @property
    def is_ripe(self) -> bool:
        return self.end - self.start >= SHORTEST

    def takes(self, gaze: PersonGaze, stamp: float) -> bool:
        return stamp - self.end <= LONGEST_GAP and math.dist(gaze.direction, unit(self.total)) < DISPERSION

    def add(self, gaze: PersonGaze, camera: Pose, targets: Targets, stamp: float) -> None:
        self.end, self.total = stamp, self.total + gaze.direction
        self.gaze, self.camera, self.targets = gaze, camera, targets

    @property
    def seen(self) -> Angles:
        return angles_from_direction(self.total @ sight_frame(self.gaze.origin, self.camera))

    def evidence(self, seen: Angles, hinted: str = "", prompted: str = "") -> Evidence | None:
        """`seen` is its angles, after a stored profile. None if nothing that is known lies near."""
        gaze, targets, direction = self.gaze, self.targets, unit(self.total)
        nearness = unit(targets.positions - gaze.origin) @ direction
        near = [index for index in np.argsort(-nearness)[:MOST_CANDIDATES] if nearness[index] > math.cos(REACH)]
        if prompted:
            near = targets.named(prompted)
        if not near:
            return None

        sight, outward = sight_frame(gaze.origin, self.camera), unit(gaze.origin - self.camera.position)
        origins = gaze.origin + np.outer(RANGES * gaze.range_sigma, outward)
        candidates = angles_from_direction((targets.positions[near] - origins[:, None]) @ sight)
        across = gaze.ray_frame[:, :2]
        spreads = np.einsum("ia,nij,ja->na", across, targets.spreads[near], across)
        squared_ranges = np.square(targets.positions[near] - gaze.origin).sum(1, keepdims=True)
        noise = np.square([gaze.sigma_yaw, gaze.sigma_pitch]) * np.subtract(1, BIAS_SHARE)
        meridians = [max(math.cos(seen[1]), 0.3) ** 2, 1]  # they draw together as the gaze falls
        variances = (noise + spreads / squared_ranges) / meridians

        if prompted:
            return Evidence(seen, candidates, variances, np.full(len(near), 1 / len(near)), DISOBEYED)
        each_object = min(ALL_OBJECTS / max(len(targets.ids) - 1, 1), ONE_OBJECT)
        chances = [CHANCES.get(targets.each[i].kind, each_object) + HINTED * (targets.names[i] == hinted) for i in near]
        elsewhere = ELSEWHERE_BELOW if direction[2] < -0.2 else ELSEWHERE_LEVEL
        return Evidence(seen, candidates, variances, np.array(chances), elsewhere)
