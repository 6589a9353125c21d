import subprocess
import sys
from importlib.util import find_spec

import numpy as np
import pytest
from support import CONFIG, ROOT

from nico_gaze import GazePipeline
from nico_gaze.datasets import read_eye_set
from nico_gaze.evaluation.eyes import evaluate_eyes
from nico_gaze.evaluation.scenes import evaluate_scenes, scene_folders
from nico_gaze.perception.hands.joints import PALM
from nico_gaze.settings import Models
from nico_gaze.synthesis.film import read_film

pytestmark = pytest.mark.skipif(not find_spec("bpy"), reason="the renderer needs Blender, and so Python 3.11 or 3.13")


def synthesize(*arguments):
    """In its own process: Blender brings its own copies of libraries that torch also loads."""
    command = [sys.executable, "-c", "from nico_gaze.cli.main import main; main()", "synthesize", *map(str, arguments)]
    return subprocess.run(command, cwd=ROOT, capture_output=True, text=True)


def test_eyes_are_seeded_sharded_resumable_and_truly_labelled(tmp_path):
    common = ["eyes", "--people", 3, "--count", 8, "--seed", 9, "--output"]
    assert synthesize(*common, tmp_path / "a", "--shard", "1/2").returncode == 0
    assert [path.name for path in (tmp_path / "a").glob("*.jpg")] == ["00001.jpg"]
    written = (tmp_path / "a/00001.jpg").stat().st_mtime_ns
    for folder in "ab":
        assert synthesize(*common, tmp_path / folder).returncode == 0
    assert (tmp_path / "a/00001.jpg").stat().st_mtime_ns == written
    assert (tmp_path / "a/00001.json").read_text() == (tmp_path / "b/00001.json").read_text()
    assert "other settings" in synthesize("faces", "--output", tmp_path / "a").stderr

    samples = read_eye_set(tmp_path / "a")
    iris_offsets = np.array([(s.landmarks[:, 4] - s.landmarks[:, :2].mean(1)).mean(0) for s in samples])
    eye_angles = np.array([sample.gaze - sample.head[:2] for sample in samples])
    assert np.corrcoef(iris_offsets[:, 0], eye_angles[:, 0])[0, 1] > 0.8
    assert np.corrcoef(iris_offsets[:, 1], eye_angles[:, 1])[0, 1] < -0.8
    assert evaluate_eyes(tmp_path / "a", "default")[0]["mean_deg"] < 7


def test_a_scenes_truth_agrees_with_what_the_cameras_measure(tmp_path):
    lens = CONFIG / "see3cam_zoom200.yaml"
    assert synthesize("scenes", "--people", 1, "--count", 1, "--camera", lens, "--output", tmp_path).returncode == 0
    assert evaluate_scenes(scene_folders(tmp_path), Models())[0]["stereo"]["origin_median_cm"] < 2.5


def test_a_film_of_pointing_goes_on_where_it_stopped_and_shows_hands_where_its_truth_has_them(tmp_path):
    lens = CONFIG / "see3cam_zoom100.yaml"
    command = ["pointing", "--count", 1, "--camera", lens, "--output", tmp_path]
    assert synthesize(*command).returncode == 0
    film = tmp_path / "person0"
    truth, written = (film / "truth.jsonl").read_text(), (film / "left/003.jpg").stat().st_mtime_ns
    for name in ("truth.jsonl", "right/004.jpg"):
        (film / name).unlink()
    assert synthesize(*command).returncode == 0
    assert (film / "truth.jsonl").read_text() == truth
    assert (film / "left/003.jpg").stat().st_mtime_ns == written

    pipeline, errors = GazePipeline.from_files(lab=film, hands=True), []
    for stamp, left, right, step in read_film(film):
        palms = np.array([hand["joints"] for hand in step["hands"]])[:, PALM].mean(1)
        errors += [
            np.linalg.norm(palms - hand.position, axis=1).min() for hand in pipeline.process(left, stamp, right).hands
        ]
    assert np.median(errors) < 0.03


def test_a_recipe_changes_who_is_drawn_and_where_they_look(tmp_path):
    recipe = "population: {eyewear: [0.001, 0.001, 1]}\ngazes: {kinds: [1, 0.001, 0.001], table_pitch: [-52, -50, -48]}"
    (tmp_path / "recipe.yaml").write_text(recipe)
    common = ["eyes", "--people", 1, "--count", 4, "--output", tmp_path / "a"]
    assert synthesize(*common, "--recipe", tmp_path / "recipe.yaml").returncode == 0
    samples = read_eye_set(tmp_path / "a")
    assert {sample.traits["eyewear"] for sample in samples} == {"tracker"}
    assert np.degrees(max(sample.gaze[1] for sample in samples)) < -30
    assert "other settings" in synthesize(*common).stderr
