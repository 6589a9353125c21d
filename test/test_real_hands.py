"""The whole pipeline on real frames of a hand, seen from NICO."""

import csv
import time

import cv2
import numpy as np
import pytest
from support import shared

from nico_gaze import GazePipeline
from nico_gaze.analysis.second_pass import second_pass
from nico_gaze.perception.tflite import ImageModel


def opened(name, **settings):
    folder = shared("data/nico-pointing")
    pipeline = GazePipeline.from_files(folder / "camera.yaml", folder / f"{name}.yaml", **{"hands": True} | settings)
    return pipeline, cv2.imread(str(folder / f"{name}.jpg"))


def test_each_frame_names_the_cube_that_is_meant_and_open_hands_none():
    folder, (pipeline, _) = shared("data/nico-pointing"), opened("00")
    for row in csv.DictReader((folder / "truth.csv").read_text().splitlines()):
        pipeline.reset()
        pipeline.change_workspace((folder / row["image"]).with_suffix(".yaml"))
        hands = pipeline.process(cv2.imread(str(folder / row["image"])), 0.0).hands
        expected = [("pointing", row["pointing_at"], None)] if row["pointing_at"] else [("resting", None, None)] * 2
        assert [(hand.gesture, hand.target, hand.person) for hand in hands] == expected, row["image"]
        assert pipeline.referent().target == (row["pointing_at"] or None)


def test_the_hand_models_run_only_where_something_moves(monkeypatch):
    pipeline, image = opened("06")
    for stamp in (0.0, 0.1):
        pipeline.process(image, stamp)
    runs, run, rng = [], ImageModel.__call__, np.random.default_rng(0)
    monkeypatch.setattr(ImageModel, "__call__", lambda model, view: runs.append(len(view)) or run(model, view))
    for stamp in (0.2, 0.3, 0.4):
        result = pipeline.process(cv2.add(image, rng.integers(0, 9, image.shape, np.uint8)), stamp)
    assert ([hand.target for hand in result.hands], runs.count(224)) == (["yellow"], 0)

    moved = image.copy()
    moved[:500] = np.roll(image[:500], 85, 1)
    results = [pipeline.process(moved, 0.5 + number / 10) for number in range(7)]
    assert [(hand.id, hand.target) for hand in results[-1].hands] == [(result.hands[0].id, "green")]


def test_live_the_hand_comes_with_a_later_frame_and_a_camera_that_stops_means_nothing(monkeypatch):
    pipeline, image = opened("05", live=True)
    results = [pipeline.process(image, time.monotonic())]
    while not (results[-1].hands and results[-1].hands[0].target) and len(results) < 300:
        time.sleep(0.03)
        results.append(pipeline.process(image, time.monotonic()))
    pipeline.close()
    assert (list(results[0].hands), results[-1].hands[0].target) == ([], "yellow")
    stopped_for = time.monotonic() + 5
    monkeypatch.setattr(time, "monotonic", lambda: stopped_for)
    assert not pipeline.referent().ranking


def test_a_new_workspace_ends_each_gesture():
    pipeline, image = opened("05")
    pipeline.process(image, 0.0)
    pipeline.change_workspace(pipeline.workspace)
    result = pipeline.process(image, 0.03)
    assert (len(result.hands), [event.kind for event in result.events]) == (1, ["pointing_ended"])


@pytest.mark.parametrize(("hands", "gestures"), [(True, ["pointing"]), (False, [])])
def test_without_a_workspace_there_is_a_gesture_but_no_target(hands, gestures):
    folder = shared("data/nico-pointing")
    result = GazePipeline.from_files(folder / "camera.yaml", hands=hands).process(cv2.imread(str(folder / "05.jpg")), 0)
    assert [(hand.gesture, hand.target) for hand in result.hands] == [(gesture, None) for gesture in gestures]


def test_a_second_pass_keeps_the_hands():
    pipeline, image = opened("05", second_pass=True)
    results = (("05.jpg", pipeline.process(image, stamp)) for stamp in (0.0, 0.03))
    assert [result.hands[0].target for _, result in second_pass(results, pipeline)] == ["yellow"] * 2
