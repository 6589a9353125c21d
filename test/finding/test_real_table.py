"""Real objects on a real table, with the real detector. They are painted out and in to hide, move and swap them."""

from functools import cache

import cv2
import numpy as np
import pytest
from support import shared

from nico_gaze.capture import Frame
from nico_gaze.finding import owl
from nico_gaze.finding.lookout import Lookout
from nico_gaze.geometry.camera_file import read_lenses
from nico_gaze.scene.rig import Rig
from nico_gaze.scene.scene import Scene
from nico_gaze.scene.workspace import NamedObject, read_workspace
from nico_gaze.settings import Settings

pytestmark = [pytest.mark.accuracy, pytest.mark.xdist_group("real table")]  # they share the detector's answers

# Model-labelled: left, top, right and bottom.
BOXES = {"mug": (212, 384, 278, 446), "can": (496, 271, 544, 389)}
NAMES = {"mug": "red mug", "can": "red can of crisps", "one": "bottle", "other": "bottle"}
HOME = {"mug": (245, 446), "can": (520, 389)}  # the pixels under them
ELSEWHERE, BESIDE_THE_MUG = (320, 400), (300, 446)
SKIN, RED_SLEEVE = (120, 140, 215), (35, 30, 135)
ANSWERS, load_once = {}, cache(owl._session)


@pytest.fixture(autouse=True)
def _detect_each_picture_once(monkeypatch):
    detect = owl.Owl.detect

    def remembered(detector, picture):
        key = hash(picture.tobytes())
        if key not in ANSWERS:
            ANSWERS[key] = detect(detector, picture)
        return ANSWERS[key]

    monkeypatch.setattr(owl.Owl, "detect", remembered)
    monkeypatch.setattr(owl, "_session", load_once)


@cache
def photo(scene="four-objects/00000011.jpg"):
    return cv2.imread(str(shared("data/real-table") / scene))


@cache
def cut_out(name):
    left, top, right, bottom = BOXES[name]
    picture = photo()[top:bottom, left:right]
    outside = np.ones(picture.shape[:2], np.uint8)
    coloured = cv2.findNonZero((cv2.cvtColor(picture, cv2.COLOR_BGR2HSV)[..., 1] > 120).astype(np.uint8))
    return picture, cv2.fillConvexPoly(outside, cv2.convexHull(coloured), 0) == 0


@cache
def bare():
    mask = np.zeros(photo().shape[:2], np.uint8)
    for left, top, right, bottom in BOXES.values():
        mask[top - 3 : bottom + 8, left - 6 : right + 6] = 255
    return cv2.inpaint(photo(), mask, 3, cv2.INPAINT_TELEA)


def table(**places):
    image = bare().copy()
    for name, (x, y) in places.items():
        picture, mask = cut_out(name)
        rows, columns = mask.shape
        image[y - rows : y, x - columns // 2 :][:, :columns][mask] = picture[mask]
    return image


def covered(image):
    return cv2.ellipse(image, (245, 415), (46, 42), 0, 0, 360, SKIN, -1)


class Film:
    def __init__(self, *names, folder="real-table", workspace="four-objects.yaml"):
        folder, settings = shared(f"data/{folder}"), Settings()
        things = tuple(NamedObject(id=name, looks_like=NAMES.get(name, name)) for name in names)
        workspace = read_workspace(folder / workspace).model_copy(update={"objects": (), "named_objects": things})
        self.rig = Rig(read_lenses(folder / "camera.yaml", None), workspace, settings)
        self.scene, self.stamp = Scene(self.rig, settings), 0.0
        self.lookout = Lookout(workspace, settings)

    def show(self, image, seconds=0.1):
        """The pixel under each object, in each frame."""
        frames = []
        for _ in range(round(seconds * 10)):
            self.stamp += 0.1
            self.lookout.look(self.rig.capture({"left": Frame(image, self.stamp)}))
            if (sighted := self.lookout.report()) is not None:
                self.scene.sight(sighted)
            frames.append({thing.id: self.pixel_under(thing) for thing in self.scene.objects.each})
        return frames

    def pixel_under(self, thing):
        foot = thing.position - [thing.size[0] / 2, 0, thing.size[2] / 2]
        return self.rig.lenses["left"].project(self.rig.workspace.fixed_poses["left"].inverse().apply(foot))


def near(pixel):
    return pytest.approx(pixel, abs=15)


@pytest.mark.parametrize("listed", [["mug"], ["mug", "can"]])
@pytest.mark.parametrize("is_covered", [True, False])
def test_a_covered_or_removed_mug_does_not_become_the_can(listed, is_covered):
    film = Film(*listed)
    film.show(table(**HOME))
    without = table(can=HOME["can"])
    frames = film.show(covered(without) if is_covered else without, seconds=3)
    assert all(frame.get("mug", HOME["mug"]) == near(HOME["mug"]) for frame in frames)
    assert ("mug" in frames[-1]) == is_covered
    assert film.show(table(**HOME), seconds=0.5)[-1] == {name: near(HOME[name]) for name in listed}


@pytest.mark.parametrize(("can", "was_there"), [(HOME["can"], False), (BESIDE_THE_MUG, True)])
def test_nor_does_it_become_a_can_that_is_new_or_stands_beside_it(can, was_there):
    film = Film("mug")
    film.show(table(mug=HOME["mug"], **{"can": can} if was_there else {}))
    frames = film.show(table(can=can), seconds=3)
    assert all(frame.get("mug", HOME["mug"]) == near(HOME["mug"]) for frame in frames)
    assert frames[-1] == {}


@pytest.mark.parametrize("listed", [["mug"], ["mug", "can"]])
def test_swapped_objects_keep_their_names(listed):
    film, swapped = Film(*listed), {"mug": HOME["can"], "can": HOME["mug"]}
    film.show(table(**HOME))
    assert film.show(table(**swapped), seconds=1)[-1] == {name: near(swapped[name]) for name in listed}


def test_a_can_in_the_mugs_place_makes_its_name_unsure():
    film = Film("mug")
    film.show(table(**HOME))
    film.show(table(can=HOME["mug"]), seconds=2.5)
    assert film.scene.objects.each[0].confidence < 0.7
    film.show(table(**HOME), seconds=0.5)
    assert film.scene.objects.each[0].confidence > 0.9


def test_a_lifted_mug_is_followed_and_found_again_in_the_air():
    film = Film("mug")
    film.show(table(**HOME))
    for y in range(446, 240, -12):
        film.show(table(mug=(245, y), can=HOME["can"]))
    assert film.show(table(mug=(400, 250), can=HOME["can"]), seconds=1)[-1] == {"mug": near((400, 250))}
    assert film.scene.objects.each[0].position[2] > 0.2


def test_a_moved_mug_is_found_again_and_then_followed():
    film = Film("mug")
    film.show(table(**HOME))
    assert film.show(table(mug=ELSEWHERE, can=HOME["can"]), seconds=0.5)[-1] == {"mug": near(ELSEWHERE)}
    for x in range(ELSEWHERE[0], 440, 12):
        found = film.show(table(mug=(x, ELSEWHERE[1]), can=HOME["can"]))[-1]
    assert found == {"mug": near((x, ELSEWHERE[1]))}


def test_an_object_that_is_put_down_does_not_wait_because_somebody_fidgets():
    film, without = Film("mug"), table(can=HOME["can"])
    leaning = cv2.rectangle(without.copy(), (300, 345), (360, 365), (90, 90, 90), -1)
    for image, seconds in ((without, 4.5), (leaning, 8.5), (without, 3)):
        film.show(image, seconds)
    assert film.show(table(**HOME), seconds=0.5)[-1] == {"mug": near(HOME["mug"])}


def test_a_search_undoes_a_wrong_follow():
    """A red patch, as of a sleeve, slides off the mug and draws its picture along."""
    film = Film("mug")
    film.show(table(**HOME))
    for x in range(240, 100, -10):
        found = film.show(
            cv2.circle(table(**HOME) if x < 150 else table(can=HOME["can"]), (x, 415), 29, RED_SLEEVE, -1)
        )
        if x == 160:
            assert found[-1]["mug"][0] < 190
    assert film.show(cv2.circle(table(**HOME), (x, 415), 29, RED_SLEEVE, -1), 2.5)[-1] == {"mug": near(HOME["mug"])}


def test_present_things_are_named_surely_and_absent_ones_come_out_unnamed():
    film = Film("mug", "can", "green pear", "orange flower")
    film.show(photo())
    assert [thing.confidence > 0.8 for thing in film.scene.objects.each] == [True] * 4
    assert len(film.scene.unnamed.each) <= 1  # a device lies at the table's edge
    places = film.scene.objects.positions
    film = Film("tennis ball", "red apple", "tomato", "orange", "ketchup bottle", "red bowl", "lime")
    assert film.show(photo()) == [{}]
    assert np.linalg.norm(places[:, None] - film.scene.unnamed.positions, axis=2).min(1).max() < 0.02


def test_an_object_before_somebodys_legs_is_found():
    film = Film("mustard bottle")
    assert film.show(photo("two-people/00000011.jpg"))[-1] == {"mustard bottle": near((465, 382))}


def test_two_unlike_things_are_found_if_their_name_is_listed_twice():
    found = Film("one", "other").show(photo("two-people/00000011.jpg"))[-1]
    assert sorted(map(tuple, found.values())) == [near((260, 378)), near((465, 382))]


def cubes_in(frame):
    film = Film("red cube", "yellow cube", "green cube", folder="nico-pointing", workspace=f"{frame}.yaml")
    film.show(cv2.imread(str(shared("data/nico-pointing") / f"{frame}.jpg")))
    return film.scene


def test_a_finger_that_points_at_a_cube_is_no_unnamed_thing():
    scene = cubes_in("03")
    assert all(np.linalg.norm(scene.unnamed.positions - scene.objects.position_of("red cube"), axis=1) > 0.2)


def test_cubes_that_touch_are_told_apart():
    cubes = cubes_in("00").objects
    assert cubes.position_of("green cube")[1] < cubes.position_of("yellow cube")[1] < cubes.position_of("red cube")[1]


def test_an_unnamed_thing_is_followed_and_dropped():
    film = Film("can")
    film.show(table(**HOME))
    unnamed = film.scene.unnamed
    film.show(table(**HOME), seconds=1)
    assert film.scene.unnamed is unnamed
    for x in range(245, 140, -10):
        film.show(table(mug=(x, 446), can=HOME["can"]))
    assert near((x, 446)) in [film.pixel_under(thing).tolist() for thing in film.scene.unnamed.each]
    film.show(table(can=HOME["can"]), seconds=1)
    assert len(film.scene.unnamed.each) == len(unnamed.each) - 1
