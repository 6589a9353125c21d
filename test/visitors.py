"""Invented people at the demo's table. Each errs by a bias, and by 2.5° for each place."""

from collections import defaultdict
from dataclasses import replace

import numpy as np
from scipy.spatial.transform import Rotation
from support import DEMO, degrees_between, gaze_at

from nico_gaze.geometry.directions import angles_from_direction, direction_from_angles
from nico_gaze.geometry.pose import Pose
from nico_gaze.people.fixations import Fixation
from nico_gaze.people.gaze import sight_frame
from nico_gaze.people.observer import Observer
from nico_gaze.people.surroundings import Surroundings
from nico_gaze.scene.rig import Rig
from nico_gaze.scene.targets import Kind, Target, Targets
from nico_gaze.scene.workspace import read_workspace
from nico_gaze.settings import Settings

WORKSPACE = read_workspace(DEMO / "workspace.yaml")
CAMERA = WORKSPACE.fixed_poses["left"]
PLACES = {thing.id: thing.position for thing in WORKSPACE.objects} | {"robot": tuple(CAMERA.position)}
NEAR_ROW, FAR_ROW = list(PLACES)[3:6], list(PLACES)[:3]
AWAY = (0, 3, 0)


def thing(id, position, kind=Kind.OBJECT, **fields):
    return Target(id, kind, Pose(np.eye(3), np.array(position, float)), (0.05, 0.05, 0.05), **fields)


def table_with(places, unnamed=(), **changes):
    rig = Rig({}, WORKSPACE.model_copy(update=changes), Settings())
    objects = Targets.of(thing(id, position) for id, position in places.items() if id != "robot")
    others = Targets.of(thing("", position, Kind.UNNAMED) for position in unnamed)
    return Surroundings.of(rig, WORKSPACE.fixed_poses, objects, {}).for_person(1, [], others)


def listing(names, **options):
    return table_with({name: PLACES[name] for name in names}, **options)


class Visitor:
    def __init__(self, seed, bias=(0, 0), around=None, observer=None, scale=1.0, head_gain=0.0, quirk=1.8):
        self.rng, self.bias, self.scale, self.head_gain = np.random.default_rng(seed), bias, scale, head_gain
        self.quirks = defaultdict(lambda: self.rng.normal(0, quirk, 2))
        self.quirks.update({position: self.quirks[position] for position in PLACES.values()})
        self.around, self.observer = around or listing(PLACES), observer or Observer(keeps_history=True)
        self.stamp, self.fixations, self.said = 0.0, 0, []

    def seen(self, place, head_yaw=0.0):
        """`place` is a name or a point. The head's yaw is in degrees."""
        position = tuple(PLACES.get(place, place))
        true = gaze_at(position, sigma=(0.06, 0.08))
        sight = sight_frame(true.origin, CAMERA)
        errors = np.radians(self.bias + self.quirks[position] + [self.head_gain * head_yaw, 0])
        head = Rotation.from_euler("ZY", [180 + head_yaw, -np.degrees(np.arcsin(true.direction[2])) / 2], degrees=True)
        outward = self.scale * (true.origin - CAMERA.position)
        return replace(
            true,
            origin=CAMERA.position + outward,
            origin_covariance=np.outer(outward, outward) * 0.055**2,
            direction=sight @ direction_from_angles(angles_from_direction(true.direction @ sight) + errors),
            head_rotation=head.as_matrix(),
        )

    def look(self, *places, seconds=0.6, head_yaw=0.0, learns=True):
        for place in places:
            gaze, self.fixations = self.seen(place, head_yaw), self.fixations + 1
            for length in (0, seconds - 0.1):
                self.stamp += max(length, 0.1)
                frame = replace(gaze, fixation=Fixation(self.fixations, length))
                self.last = self.observer.judge(frame, CAMERA, self.around, self.stamp, learns)
            self.said.append(self.last.probabilities)
        return self

    def stay(self, seconds):
        """The last look goes on."""
        self.stamp += seconds
        gaze = self.last.as_read
        frame = replace(gaze, fixation=replace(gaze.fixation, length=gaze.fixation.length + seconds))
        self.last = self.observer.judge(frame, CAMERA, self.around, self.stamp, True)

    def wander(self, looks):
        return self.look(*np.resize(self.rng.permutation(list(PLACES)), looks).tolist())

    def corrected(self, place, head_yaw=0.0):
        gaze = self.seen(place, head_yaw)
        return self.observer.bias.apply(gaze, sight_frame(gaze.origin, CAMERA))

    def error(self, head_yaw=0.0):
        pairs = [(self.corrected(name, head_yaw), gaze_at(place)) for name, place in PLACES.items()]
        return np.mean([degrees_between(gaze.direction, true.direction) for gaze, true in pairs])


def mean_error(visit, **options):
    return np.mean([visit(Visitor(seed, **options)).error() for seed in range(12)])


def likeliest_target(probabilities):
    return max(value for name, value in probabilities.items() if name)
