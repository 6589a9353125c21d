"""What training does with whole photos. The demo's person stands in for a real one."""

import json
from dataclasses import replace

import cv2
import numpy as np
import onnx
import pytest
from support import LENS, ROOT, STEADY, TRUTH, demo_pipeline, looking_at, run

from nico_gaze import GazePipeline
from nico_gaze.datasets import read_eye_set
from nico_gaze.evaluation.eyes import predict
from nico_gaze.perception.gaze.model import GazeModel, Predictions
from nico_gaze.training.doubt import fit_doubt
from nico_gaze.training.redirection import redirect, shut


def head_of(target):
    """As Pointing'04 frames a head."""
    origin = np.array(TRUTH[STEADY[target]]["origin"])
    x, y = LENS.project(demo_pipeline().workspace.fixed_poses["left"].inverse().apply(origin))
    return cv2.getRectSubPix(looking_at(target), (384, 288), (x, y))


@pytest.fixture(scope="module")
def portrait(tmp_path_factory):
    folder = tmp_path_factory.mktemp("faces")
    cv2.imwrite(str(folder / "a.png"), head_of("robot"))
    (folder / "eye-contact.txt").touch()
    (sample,) = read_eye_set(folder)
    assert sample.is_eye_contact
    return replace(sample, strip=cv2.cvtColor(sample.strip, cv2.COLOR_BGR2GRAY))


@pytest.mark.parametrize("degrees", [(18, 0), (-18, 0), (0, 14), (0, -14)])
def test_turned_eyes_read_as_turned_to_a_network_that_never_saw_such_a_picture(portrait, degrees):
    turned = redirect(portrait, np.radians(degrees), np.random.default_rng(0))
    before, after = np.degrees(predict(GazeModel("synthetic"), [portrait, turned]).angles)
    assert np.degrees(turned.gaze) == pytest.approx(degrees)
    assert after - before == pytest.approx(degrees, abs=0.5 * max(map(abs, degrees)))


def test_eyes_that_are_shut_read_as_shut(portrait):
    closed = shut(portrait)
    assert closed.shut
    assert (predict(GazeModel("synthetic"), [portrait, closed]).unusable > 0.5).tolist() == [False, True]


def test_pointing_is_read_with_its_signs_and_scored_through_the_pipeline(tmp_path, capsys):
    for name, target in (
        ("person99146+0+0", "robot"),
        ("person99122-30+30", "yellow_ball"),
        ("person99118-30-30", "purple_ball"),
    ):
        cv2.imwrite(str(tmp_path / f"{name}.jpg"), head_of(target))
    samples = read_eye_set(tmp_path)
    assert np.degrees([sample.gaze for sample in samples]).ravel() == pytest.approx([30, -30, -30, -30, 0, 0], abs=1.5)
    run("evaluate", tmp_path)
    figures = json.loads(capsys.readouterr().out)
    assert (figures["photos"], figures["mean_deg"] < 12, figures["right_target"] > 0.3) == (3, True, True)

    (tmp_path / "person99146+0+0.jpg").rename(tmp_path / "person01146+0+0.jpg")
    run("evaluate", tmp_path)
    assert json.loads(capsys.readouterr().out)["left_out_as_trained_on"] == 1


def test_the_doubt_of_each_axis_is_recovered(portrait):
    rng, count = np.random.default_rng(0), 4000
    own = rng.uniform(0.01, 0.12, (count, 2))
    spread = np.hypot(own * [1.5, 1.1], [0.02, 0.07])
    doubt = fit_doubt(
        [portrait] * count,
        Predictions(spread * rng.normal(size=(count, 2)) / np.sqrt(rng.chisquare(8, (count, 1)) / 6), own, None, None),
    )
    assert (doubt.scale, doubt.floor) == (pytest.approx([1.5, 1.1], rel=0.08), pytest.approx([0.02, 0.07], abs=0.006))


def test_a_model_gets_the_strip_and_gives_the_outputs_that_it_declares(tmp_path):
    model = onnx.load(ROOT / "nico_gaze/weights/default.onnx")
    card = json.loads(model.metadata_props[0].value)
    card |= {"strip": {"size": [200, 100], "pixels_a_metre": 1500}, "outputs": ["angles", "sigma"]}
    model.metadata_props[0].value = json.dumps(card)
    onnx.save(model, tmp_path / "other.onnx")
    usual, other = (
        GazePipeline.from_files(gaze_model=name).process(looking_at("red_ball"), 0.0)
        for name in ("default", tmp_path / "other.onnx")
    )
    assert other.views[0].seen.faces[0].strip.shape == (100, 200, 3)
    assert other.people[0].direction == pytest.approx(usual.people[0].direction, abs=0.03)


def test_a_checkpoint_of_the_first_release_gives_its_models_answers(portrait):
    torch = pytest.importorskip("torch")
    from nico_gaze.training.trainer import load_network

    checkpoint, model = ROOT / "nico_gaze/weights/synthetic.pt", GazeModel("synthetic")
    assert (torch.load(checkpoint, "cpu")["version"], model.card.version) == (1, 1)
    ours, released = predict(load_network(checkpoint)[0], [portrait]), predict(model, [portrait])
    assert ours.angles == pytest.approx(released.angles, abs=0.02)
    assert model.card.doubt.widen(ours.sigma) == pytest.approx(released.sigma, rel=0.1)
    assert [*ours.unusable, *ours.size] == pytest.approx([*released.unusable, *released.size], abs=0.02)
