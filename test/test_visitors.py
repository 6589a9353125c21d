"""A participant and a stranger, through the whole pipeline and the command line."""

import cv2
import numpy as np
import pytest
from support import DEMO, looking_at, run, stranger

from nico_gaze import GazePipeline, read_results
from nico_gaze.people.profile import Profile, read_profile

FILES = DEMO / "left.yaml", DEMO / "workspace.yaml"
SETUP = "--camera", FILES[0], "--workspace", FILES[1]
NOBODY = np.full((1080, 1920, 3), 120, np.uint8)


def folder_of(path, images):
    path.mkdir()
    for number, image in enumerate(images):
        cv2.imwrite(str(path / f"{number:02}.jpg"), image)
    return path


def test_after_a_jump_in_time_a_stranger_gets_neither_the_code_nor_the_profile():
    pipeline = GazePipeline.from_files(*FILES, participant="P1")
    pipeline.process(looking_at("robot"), 100.0)
    pipeline.people.give_profile(Profile(offset=(0.1, 0), gaze_model=pipeline.people.model.fingerprint))
    (person,) = [pipeline.process(stranger(), number / 10) for number in range(5)][-1].people
    assert (person.identity, person.participant, person.personalised) == ("unconfirmed", "", False)
    back = pipeline.process(looking_at("red_ball"), 30.0).primary
    assert (back.participant, back.personalised) == ("P1", True)


@pytest.mark.parametrize(("more", "coded"), [([], [0, 3]), (["--second-pass"], [0, 1, 2, 3])])
def test_a_confirmation_counts_from_then_on_and_in_a_second_pass_from_the_arrival(tmp_path, more, coded):
    folder = folder_of(tmp_path / "in", [looking_at("robot"), *[stranger()] * 3])
    options = "--participant", "008", "--confirm-at", 90, "--rate", 1 / 30, "--output", tmp_path / "out.jsonl"
    run("run", folder, *SETUP, *options, *more)
    frames = list(read_results(tmp_path / "out.jsonl"))
    assert [frame.frame for frame in frames if frame.people[0].participant == "008"] == coded
    assert [frame.frame for frame in frames if not any("unconfirmed" in text for text in frame.problems)] == coded


def test_the_saved_profile_is_not_that_of_whoever_came_last(tmp_path):
    looks = [looking_at(look) for look in ("robot", "red_ball", "blue_ball", "white_ball") for _ in range(2)]
    for name, images in (("alone", looks), ("both", [*looks, *[NOBODY] * 3, stranger(), stranger()])):
        saving = "--save-profile", tmp_path / f"{name}.yaml", "--output", tmp_path / f"{name}.jsonl"
        run("run", folder_of(tmp_path / name, images), *SETUP, "--rate", 1, *saving)
    assert [frame.people[0].id for frame in read_results(tmp_path / "both.jsonl") if frame.people][-1] == 2
    assert read_profile(tmp_path / "both.yaml") == read_profile(tmp_path / "alone.yaml")
