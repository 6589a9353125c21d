"""Self-calibration on invented people at the demo's table. Each errs by a bias, and by 2.5° for each target."""

from dataclasses import replace

import numpy as np
import pytest
from support import DEMO, degrees_between, gaze_at

from nico_gaze.errors import GazeError
from nico_gaze.geometry.directions import angles_from_direction, direction_from_angles
from nico_gaze.people.gaze import sight_frame
from nico_gaze.people.learning import Learner
from nico_gaze.scene.rig import Rig
from nico_gaze.scene.targets import Target, Targets
from nico_gaze.scene.workspace import read_workspace
from nico_gaze.settings import Settings

WORKSPACE = read_workspace(DEMO / "workspace.yaml")
CAMERA = WORKSPACE.fixed_poses["left"]
PLACES = {thing.id: thing.position for thing in WORKSPACE.objects} | {"robot": CAMERA.position}
NEAR_ROW, FAR_ROW = list(PLACES)[3:6], list(PLACES)[:3]


class Visitor:
    def __init__(self, seed, bias=(0, 0), listed=PLACES, learner=None, scale=1.0):
        self.rng, self.bias, self.stamp, self.scale = np.random.default_rng(seed), bias, 0.0, scale
        self.quirks = {name: self.rng.normal(0, 1.8, 2) for name in PLACES}
        objects = Targets.of(Target.of_object(thing) for thing in WORKSPACE.objects if thing.id in listed)
        self.targets = Rig({}, WORKSPACE, Settings()).targets(objects, WORKSPACE.fixed_poses)
        self.learner = learner or Learner(keeps_history=True)

    def seen(self, name):
        """Also at a point that has no name."""
        true = gaze_at(PLACES[name] if isinstance(name, str) else name, sigma=(0.06, 0.08))
        quirk = self.quirks[name] if isinstance(name, str) else self.rng.normal(0, 1.8, 2)
        sight = sight_frame(true.origin, CAMERA)
        angles = angles_from_direction(true.direction @ sight) + np.radians(self.bias + quirk)
        outward = self.scale * (true.origin - CAMERA.position)
        return replace(
            true,
            origin=CAMERA.position + outward,
            origin_covariance=np.outer(outward, outward) * 0.055**2,
            direction=sight @ direction_from_angles(angles),
        )

    def look(self, *names, seconds=0.6):
        for name in names:
            gaze = self.seen(name)
            for _ in range(round(seconds * 10)):
                self.stamp += 0.1
                self.learner.notice(gaze, CAMERA, self.targets, self.stamp, learns=True)
        return self

    def wander(self, looks):
        return self.look(*np.resize(self.rng.permutation(list(PLACES)), looks).tolist())

    def error(self, correction=None):
        corrected = [(correction or self.learner.correction).apply(self.seen(name), CAMERA) for name in PLACES]
        truths = [gaze_at(place).direction for place in PLACES.values()]
        return np.mean([degrees_between(gaze.direction, true) for gaze, true in zip(corrected, truths, strict=True)])


def mean_error(visit, **options):
    return np.mean([visit(Visitor(seed, **options)).error() for seed in range(12)])


@pytest.mark.parametrize("bias", [(2, -5), (-1, 8), (0, -8)])
def test_a_few_unprompted_looks_take_most_of_a_bias_away(bias):
    before, after = (mean_error(lambda visitor: visitor.wander(looks), bias=bias) for looks in (0, 15))
    assert after < 3 < 5 < before


def test_the_doubt_starts_as_a_strangers_and_narrows():
    visitor = Visitor(0, (0, 4))
    first = visitor.learner.correction.apply(visitor.seen("robot"), CAMERA)
    later = visitor.wander(15).learner.correction.apply(visitor.seen("robot"), CAMERA)
    assert (first.sigma_pitch, first.calibration) == (0.08, 0)
    assert later.sigma_pitch < 0.068
    assert 0.4 < later.calibration < 0.9


@pytest.mark.parametrize(
    ("listed", "visit"),
    [
        (NEAR_ROW, lambda visitor: visitor.wander(30)),
        (FAR_ROW, lambda visitor: visitor.wander(30)),
        (PLACES, lambda v: v.look("robot", *v.rng.uniform([0.1, -0.6, -0.1], [0.8, 0.6, 0.15], (20, 3))).wander(7)),
        (FAR_ROW, lambda visitor: visitor.look("white_ball", seconds=60).look("robot", "robot", (0, 3, 0))),
    ],
    ids=["the far row unlisted", "the near row unlisted", "hands and floor", "a stare at something unlisted"],
)
def test_it_does_no_harm_to_somebody_without_a_bias(listed, visit):
    assert mean_error(visit, listed=listed) < mean_error(lambda visitor: visitor) + 0.3


def test_many_returns_to_one_place_count_little_more_than_two():
    def pull(times):
        visitor = Visitor(0, (0, 6), listed=["green_ball"]).look(*["green_ball", (0, 3, 0)] * times)
        return visitor.learner.correction.calibration

    assert pull(2) < pull(40) < pull(2) + 0.15 < Visitor(0, (0, 6)).wander(40).learner.correction.calibration


def test_a_belief_that_is_one_row_off_or_from_before_the_glasses_came_off_is_given_up():
    def visit(visitor):
        visitor.wander(30).bias = (0, -5)
        return visitor.wander(15)

    assert mean_error(visit, bias=(0, 9)) < 3


def test_a_hint_settles_what_a_look_between_two_rows_was_at():
    def shift(hint):
        visitor = Visitor(1, (0, 7))
        visitor.learner.hint(hint, 0)
        return visitor.look("white_ball", (0, 3, 0)).learner.correction.corrected(np.array([0, -0.7]))[1]

    assert shift("white_ball") < shift("") < shift("green_ball")


def test_a_prompt_counts_at_once_and_a_saved_profile_gives_the_same_correction():
    visitor = Visitor(0, (0, 7))
    before = visitor.error()
    visitor.look("white_ball").learner.prompt("white_ball", visitor.stamp)
    assert visitor.error() < before - 1
    with pytest.raises(GazeError, match="were not looking"):
        visitor.learner.prompt("robot", visitor.stamp)
    again = Learner(visitor.learner.correction.profile("")).correction
    assert visitor.error(again) == pytest.approx(visitor.error(), abs=0.02)
    assert again.calibration == pytest.approx(visitor.learner.correction.calibration, abs=0.15)


def test_looks_bring_a_child_nearer():
    visitors = [Visitor(seed, scale=1.22).wander(22) for seed in range(8)]
    places = [one.learner.correction.apply(one.seen("robot"), CAMERA).origin[0] for one in visitors]
    assert np.mean(places) < visitors[0].seen("robot").origin[0] - 0.06


def test_hindsight_knows_the_beginning_and_still_follows_a_change():
    visitor = Visitor(0, (0, 7)).wander(25)
    visitor.bias = (0, -6)
    (_, last), *_, (_, first) = visitor.wander(25).learner.hindsight()
    assert visitor.error(last) < 3.2
    visitor.bias = (0, 7)
    assert visitor.error(first) < 3.2
