"""Objects that follow a hand, in drawn pictures of the demo's table."""

from dataclasses import replace

import cv2
import numpy as np
import pytest
from drawn_hands import hand_toward
from support import DEMO, LENS, shot

from nico_gaze.finding.hands.carrying import Carrying
from nico_gaze.finding.watch import Sight
from nico_gaze.scene.reports import Change, Report
from nico_gaze.scene.rig import Rig
from nico_gaze.scene.scene import Scene
from nico_gaze.scene.workspace import read_workspace
from nico_gaze.settings import Settings

WORKSPACE = read_workspace(DEMO / "workspace.yaml")
CAMERA, SMALL = WORKSPACE.fixed_poses["left"], LENS.resized((960, 540))
GREEN, SKIN, SLEEVE = (60, 170, 40), (120, 150, 205), (40, 40, 40)
HOME = np.array([0.572, -0.005, 0.025])
LIFTED, ASIDE, AWAY = HOME + [0, 0.06, 0.12], HOME + [0.02, 0.11, 0], np.array([0.8, 0.3, 0.1])


class Film:
    """The white ball is the only one that is drawn."""

    def __init__(self, colour=GREEN, listed=("white_ball",)):
        self.scene = Scene(Rig({}, WORKSPACE, Settings()), Settings())
        self._carrying, self._colour, self._listed, self._time = Carrying(), colour, listed, 0.0
        self.show(HOME, AWAY)

    def show(self, ball, grip, cover=None, twin=None, seconds=0.1):
        drawn = hand_toward(self.scene.objects.each[0])
        hand = replace(drawn, joints=drawn.joints - drawn.grip + grip)
        image = np.full((540, 960, 3), 150, np.uint8)
        balls = [(place, 0.025, self._colour) for place in (ball, twin)]
        for place, radius, colour in ((hand.position, 0.035, SKIN), *balls, (cover, 0.05, SLEEVE)):
            if place is not None:
                local = CAMERA.inverse().apply(place)
                pixels = round(radius * SMALL.focal[0] / np.linalg.norm(local))
                cv2.circle(image, SMALL.project(local).round().astype(int).tolist(), pixels, colour, -1)
        self._time += seconds
        sight = Sight(shot(image, self._time, SMALL), CAMERA, WORKSPACE.table, None)
        (hand,) = self._carrying.look(sight, [hand], self.scene.objects, self._listed)
        self.scene.sight(self._carrying.moved)
        return hand.carries

    @property
    def ball(self):
        return self.scene.objects.each[self.scene.objects.ids.index("white_ball")]

    def lift(self):
        return [self.show(HOME, HOME), self.show(LIFTED, LIFTED)]


def test_a_lifted_object_follows_the_hand_and_stays_where_it_is_put_down():
    film = Film()
    assert film.lift() == ["", "white_ball"]
    assert film.ball.position == pytest.approx(LIFTED, abs=0.01)
    assert [film.show(ASIDE, ASIDE), film.show(ASIDE, AWAY), film.show(ASIDE, AWAY, seconds=60)] == [
        "white_ball",
        "",
        "",
    ]
    assert film.ball.position == pytest.approx(ASIDE, abs=0.01)
    assert film.ball.confidence == 1


def test_a_hand_that_passes_or_a_sleeve_that_hides_it_takes_nothing_along():
    film = Film()
    assert [film.show(HOME, HOME), film.show(HOME, LIFTED), film.show(HOME, LIFTED, cover=HOME)] == ["", "", ""]
    assert film.ball.position == pytest.approx(HOME)


def test_an_object_of_the_hands_own_colour_is_not_taken_to_be_in_it():
    film = Film(SKIN)
    assert [film.show(HOME, HOME), film.show(HOME, LIFTED, cover=HOME)] == ["", ""]


def test_an_object_that_is_taken_out_of_sight_is_not_named_until_it_is_back():
    film = Film()
    film.lift()
    film.show(None, AWAY, seconds=2)
    assert film.ball.confidence < 0.5
    film.show(HOME, AWAY)
    assert (film.ball.confidence, film.ball.position) == (1, pytest.approx(HOME))


def test_an_object_with_a_source_of_its_own_goes_back_to_that_when_it_is_let_go():
    film = Film(listed=())
    film.lift()
    film.show(ASIDE, ASIDE)
    film.show(ASIDE, AWAY)
    assert film.ball.position == pytest.approx(HOME)


def test_a_moved_object_can_still_be_removed():
    film = Film()
    film.lift()
    film.scene.report(Report([Change("white_ball", remove=True)]), 1.0)
    assert "white_ball" not in film.scene.objects.ids


def test_an_object_that_was_put_down_stays_while_it_is_hidden_or_its_old_place_has_its_colour():
    film = Film()
    film.lift()
    film.show(ASIDE, ASIDE)
    film.show(ASIDE, AWAY)
    film.show(ASIDE, AWAY, cover=ASIDE, seconds=3)
    film.show(ASIDE, AWAY, twin=HOME)
    assert (film.ball.confidence, film.ball.position) == (1, pytest.approx(ASIDE, abs=0.01))
