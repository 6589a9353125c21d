"""Who gets which id over several searches. The finds are invented, and the pictures are discs on a plain table."""

import cv2
import numpy as np
import pytest
from support import DEMO, LENS

from nico_gaze.capture import Shot
from nico_gaze.finding.inventory import Inventory
from nico_gaze.finding.search import Find
from nico_gaze.finding.signature import Signature
from nico_gaze.finding.watch import Sight
from nico_gaze.scene.placing import Outline, box_edges, standing
from nico_gaze.scene.workspace import NamedObject, read_workspace

WORKSPACE = read_workspace(DEMO / "workspace.yaml")
CAMERA = WORKSPACE.fixed_poses["left"]
LEFT, RIGHT, ROW, RADIUS = 700, 1200, 850, 40  # pixels
COLOUR = (30, 30, 170)


def find_at(x, probability, is_object=True, y=ROW):
    edges = box_edges(np.array([x - RADIUS, y - RADIUS, x + RADIUS, y + RADIUS]))
    outline = Outline.of(CAMERA.position, LENS.unproject(edges) @ CAMERA.rotation.T)
    signature = Signature.of(np.ones(4), np.full((2, 2, 3), COLOUR, np.uint8))
    kind = "mug" if probability > 0.5 else ""
    return Find(outline, standing(outline, WORKSPACE.table), signature, {"mug": probability}, kind, is_object)


class Searches:
    def __init__(self):
        self.inventory, self.stamp = Inventory([NamedObject(id="mug", looks_like="mug")]), 0.0

    def begin(self, *columns):
        image, self.stamp = np.full((1080, 1920, 3), 200, np.uint8), self.stamp + 1
        for x in columns:
            cv2.circle(image, (x, ROW), RADIUS, COLOUR, -1)
        return self.inventory.snapshot(
            Sight(Shot("left", image, self.stamp, LENS, "", self.stamp), CAMERA, WORKSPACE.table, None)
        )

    def see(self, probabilities, is_object=True):
        """Takes the probability of a mug in each column. Gives each thing's id and confidence."""
        finds = [find_at(x, probability, is_object) for x, probability in probabilities.items()]
        self.inventory.take(finds, self.begin(*probabilities))
        return [(watch.id, watch.target.confidence) for watch in self.inventory.watches if watch.target]


def test_one_lucky_search_does_not_name_what_the_others_did_not():
    searches = Searches()
    assert [searches.see({LEFT: probability}) for probability in (0.1, 0.2, 0.7)] == [[("", 1)]] * 3


def test_a_name_that_wins_over_all_searches_has_their_mean_as_its_confidence():
    searches = Searches()
    searches.see({LEFT: 0.3})
    assert searches.see({LEFT: 0.9}) == [("mug", pytest.approx(0.6))]


@pytest.mark.parametrize("is_object", [True, False])
def test_an_unnamed_thing_that_has_moved_must_be_seen_as_an_object_again(is_object):
    searches = Searches()
    searches.see({LEFT: 0})
    assert len(searches.see({LEFT + 30: 0}, is_object)) == is_object


@pytest.mark.parametrize(("probability", "ids"), [(0, []), (0.9, ["mug"])])
def test_just_beyond_the_tables_edge_only_a_name_makes_an_object(probability, ids):
    searches = Searches()
    y = LENS.project(CAMERA.inverse().apply(np.array([0.8, 0, 0.035])))[1]
    searches.inventory.take([find_at(960, probability, y=y)], searches.begin())
    assert [watch.id for watch in searches.inventory.watches] == ids


def test_a_thing_that_was_moved_beside_the_mug_does_not_take_its_id_later():
    searches = Searches()
    searches.see({LEFT: 0.95, RIGHT: 0.4})
    searches.see({LEFT: 0.95, RIGHT + 30: 0.4})
    searches.see({RIGHT + 30: 0.4})
    assert searches.inventory.watches[0].place.position == pytest.approx(find_at(LEFT, 0).place.position)


def test_live_an_object_that_is_lost_during_a_search_is_not_displaced_by_itself():
    searches = Searches()
    searches.see({LEFT: 0.9})
    snapshot = searches.begin(LEFT)
    searches.begin()
    searches.inventory.take([find_at(LEFT, 0.4)], snapshot)
    assert searches.inventory.watches[0].target.confidence == pytest.approx(0.65)
