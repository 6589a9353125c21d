"""Objects found by sight, with the real detector, on the demo's table. Balls are painted out and in to move them."""

import threading
import time
from functools import cache

import cv2
import numpy as np
import pytest
from scipy.spatial.transform import Rotation
from support import DEMO, LENS, looking_at, run, seen_through, tag_picture

from nico_gaze import GazePipeline
from nico_gaze.finding import owl
from nico_gaze.finding.lookout import Lookout
from nico_gaze.finding.search import Searcher
from nico_gaze.geometry.pose import Pose
from nico_gaze.scene.workspace import NamedObject, TaggedObject, read_workspace
from nico_gaze.settings import Settings

WORKSPACE = read_workspace(DEMO / "workspace.yaml")
CAMERAS = WORKSPACE.fixed_poses
PLACES = {thing.id: np.array(thing.position) for thing in WORKSPACE.objects}
YELLOW = PLACES["yellow_ball"]


def disc(position, eye="left", radius=0.025):
    ray = CAMERAS[eye].inverse().apply(np.array(position))
    return LENS.project(ray), LENS.focal[0] * radius / np.linalg.norm(ray)


@cache
def bare(eye="left"):
    (x, y), reach = disc(YELLOW, eye)
    mask = cv2.circle(np.zeros((1080, 1920), np.uint8), (int(x), int(y) + 12), int(1.9 * reach), 255, -1)
    return cv2.inpaint(looking_at("yellow_ball", eye), mask, 3, cv2.INPAINT_TELEA)


def with_yellow_at(*positions, eye="left"):
    image, (source, radius) = bare(eye).copy(), disc(YELLOW, eye)
    for centre, reach in (disc(position, eye) for position in positions):
        scale = reach / radius
        ball = cv2.warpAffine(
            looking_at("yellow_ball", eye), np.c_[scale * np.eye(2), centre - scale * source], (1920, 1080)
        )
        mask = cv2.circle(np.zeros((1080, 1920), np.uint8), centre.round().astype(int).tolist(), round(reach), 255, -1)
        cv2.copyTo(ball, mask, image)
    return image


def covered(image):
    return cv2.circle(image.copy(), disc(YELLOW)[0].astype(int).tolist(), 90, (120, 140, 215), -1)


def pipeline_for(*names, tagged=(), **settings):
    named = tuple(NamedObject(id=name.replace(" ", "_"), looks_like=name) for name in names)
    workspace = WORKSPACE.model_copy(update={"objects": (), "named_objects": named, "tagged_objects": tagged})
    return GazePipeline({"left": LENS, "right": LENS}, workspace, Settings(**settings))


class Film:
    def __init__(self, pipeline):
        self.pipeline, self.stamp = pipeline, 0.0

    def show(self, *images, seconds=0.1, poses=None):
        for _ in range(round(seconds * 10)):
            self.stamp += 0.1
            self.result = self.pipeline.process(images[0], self.stamp, *images[1:], poses=poses)
        return {thing.id: thing for thing in self.result.objects}


@pytest.fixture
def searches(monkeypatch):
    threads, search = [], Searcher.search
    monkeypatch.setattr(Searcher, "search", lambda *given: (threads.append(threading.get_ident()), search(*given))[1])
    return threads


def test_names_are_found_and_placed_and_absent_ones_are_not(searches):
    film = Film(pipeline_for(*(id.replace("_", " ") for id in PLACES), "banana", "red mug", "black ball"))
    found = film.show(looking_at("yellow_ball"), seconds=6)
    assert found.keys() == PLACES.keys()
    assert np.median([np.linalg.norm(found[id].position - place) for id, place in PLACES.items()]) < 0.015
    assert found["white_ball"].size == pytest.approx((0.05,) * 3, abs=0.01)
    assert (film.result.attended, len(searches)) == ("yellow_ball", 1)


def test_an_object_is_followed_held_hidden_and_taken_away():
    film = Film(pipeline_for("yellow ball"))
    film.show(with_yellow_at(YELLOW))

    def miss(position, seconds=0.1):
        return np.linalg.norm(film.show(with_yellow_at(position), seconds=seconds)["yellow_ball"].position - position)

    assert miss([0.45, -0.1, 0.025], seconds=0.4) < 0.015
    assert [miss([0.45, -0.1, z]) for z in np.linspace(0.025, 0.15, 12)][-1] < 0.05
    assert miss(YELLOW, seconds=0.4) < 0.015
    doubts = [film.show(covered(bare()), seconds=2)["yellow_ball"].doubt for _ in range(2)]
    assert 0.02 < doubts[0] < doubts[1]
    assert film.show(bare(), seconds=1.5) == {}
    assert miss([0.65, 0.1, 0.025], seconds=0.5) < 0.015


def test_stereo_places_a_held_object_and_a_turning_neck_loses_nothing():
    film, held = Film(pipeline_for("yellow ball")), np.array([0.55, 0.28, 0.12])
    found = film.show(*(with_yellow_at(held, eye=eye) for eye in CAMERAS))
    assert found["yellow_ball"].position == pytest.approx(held, abs=0.015)
    turn = Rotation.from_euler("y", -0.2).as_matrix()
    poses = {"left": Pose(CAMERAS["left"].rotation @ turn, CAMERAS["left"].position)}
    later = film.show(seen_through(with_yellow_at(held), LENS, turn), seconds=2, poses=poses)["yellow_ball"]
    assert (*later.position, later.doubt) == pytest.approx((*found["yellow_ball"].position, found["yellow_ball"].doubt))


def test_a_second_of_a_kind_is_noticed_and_both_keep_their_ids(monkeypatch):
    film, second = Film(pipeline_for("yellow ball")), np.array([0.45, -0.1, 0.025])
    film.show(with_yellow_at(YELLOW))
    found = film.show(with_yellow_at(YELLOW, second), seconds=2.5)
    assert found["yellow_ball_2"].position == pytest.approx(second, abs=0.015)
    found = film.show(with_yellow_at([0.45, 0.12, 0.025], second), seconds=0.5)
    assert [found[id].position[1] for id in ("yellow_ball", "yellow_ball_2")] == pytest.approx([0.12, -0.1], abs=0.015)

    # The first outlasts a change of the list, and so does the detector. Another lens starts afresh.
    monkeypatch.setattr(owl.Owl, "__init__", None)
    monkeypatch.setattr(Searcher, "search", lambda *_: [])
    things = (NamedObject(id="sun", looks_like="yellow ball", group="sky"), NamedObject(id="pea", looks_like="pea"))
    film.pipeline.change_workspace(film.pipeline.workspace.model_copy(update={"named_objects": things}))
    (kept,) = film.show(image := with_yellow_at([0.45, 0.12, 0.025])).values()
    assert (kept.id, kept.group, *kept.position) == ("sun", "sky", *found["yellow_ball"].position)
    film.pipeline.use(film.pipeline.workspace, {"left": LENS.zoomed(1.01)})
    assert film.show(image) == {}


def test_live_the_search_runs_beside_the_frames(searches):
    film, deadline = Film(pipeline_for("yellow ball", live=True)), time.monotonic() + 90
    assert film.show(looking_at("yellow_ball")) == {}
    while not film.show(looking_at("yellow_ball")):
        assert time.monotonic() < deadline
        time.sleep(0.1)
    film.pipeline.close()
    assert threading.get_ident() not in searches


def test_a_clicked_object_is_found_again_by_its_looks(tmp_path):
    (lab := tmp_path / "lab.yaml").write_text(
        WORKSPACE.model_copy(update={"objects": ()}).model_dump_json(exclude_defaults=True)
    )
    cv2.imwrite(str(tmp_path / "0.png"), looking_at("robot"))
    click = "thing={:.0f},{:.0f}".format(*disc(YELLOW)[0])
    run(
        "calibrate",
        "objects",
        tmp_path / "0.png",
        "--camera",
        DEMO / "left.yaml",
        "--workspace",
        lab,
        "--by-sight",
        "--ids",
        click,
    )
    film = Film(GazePipeline.from_files(DEMO / "left.yaml", lab))
    assert film.show(with_yellow_at([0.45, -0.1, 0.025]))["thing"].position == pytest.approx(
        [0.45, -0.1, 0.025], abs=0.015
    )
    film.pipeline.reset()
    assert film.show(bare()) == {}


def test_a_tag_under_a_hand_stays_until_its_place_is_seen_bare():
    film = Film(pipeline_for(tagged=(TaggedObject(id="box", tag=3, tag_size=0.04),)))
    tag = CAMERAS["left"].inverse() @ Pose(np.eye(3), YELLOW + [0, 0, 0.025])
    image, (x, y) = bare().copy(), LENS.project(tag.position).astype(int)
    image[y - 36 : y + 36, x - 50 : x + 50] = tag_picture(3, 0.04, tag, LENS)[y - 36 : y + 36, x - 50 : x + 50]
    assert film.show(image)["box"].position == pytest.approx(YELLOW, abs=0.02)
    assert film.show(covered(image), seconds=6)["box"].doubt > 0.03
    assert film.result.attended == "box"
    assert film.show(bare(), seconds=1.5) == {}


def tagged_pipeline(**settings):
    return pipeline_for(tagged=(TaggedObject(id="box", tag=3, tag_size=0.05),), **settings)


def held_lookout(monkeypatch):
    """The lookout's thread waits for the first event before it reads a picture, and sets the second when it is done."""
    go_on, done, look = threading.Event(), threading.Event(), Lookout._look
    monkeypatch.setattr(Lookout, "_look", lambda *given: (go_on.wait(10), look(*given), done.set())[1])
    return go_on, done


def with_tag():
    return tag_picture(3, 0.05, CAMERAS["left"].inverse() @ Pose(np.eye(3), YELLOW), LENS)


def test_the_caller_may_fill_its_image_anew_at_once(monkeypatch):
    pipeline, image, (go_on, done) = tagged_pipeline(live=True), with_tag(), held_lookout(monkeypatch)
    pipeline.process(image, 0.0)
    image[:] = 0
    go_on.set()
    done.wait(10)
    time.sleep(0.05)
    assert [thing.id for thing in pipeline.process(image, 0.03).objects] == ["box"]
    pipeline.close()


def test_a_lookout_that_is_still_at_work_says_nothing_after_the_workspace_has_changed(monkeypatch):
    pipeline, (go_on, done) = tagged_pipeline(live=True), held_lookout(monkeypatch)
    pipeline.process(with_tag(), 0.0)
    pipeline.change_workspace(WORKSPACE)
    go_on.set()
    done.wait(10)
    time.sleep(0.05)
    assert {thing.id for thing in pipeline.process(with_tag(), 0.03).objects} == PLACES.keys()
