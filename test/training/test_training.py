import csv
import json
from dataclasses import replace

import cv2
import numpy as np
import pytest
from support import looking_at

from nico_gaze import GazePipeline
from nico_gaze.cli.main import main
from nico_gaze.datasets import read_eye_set
from nico_gaze.errors import GazeError
from nico_gaze.perception.gaze.closure import CROP, ClosureModel
from nico_gaze.perception.gaze.eye_patches import Crop, position_masks
from nico_gaze.perception.gaze.model import GazeModel
from nico_gaze.training.augmentation import maybe_mirrored, with_faults
from nico_gaze.training.covers import hold_up_hand
from nico_gaze.training.faults import Faults


@pytest.fixture
def cartoons(tmp_path):
    """Columbia's layout, with a dark disc that moves as an iris does."""
    folder = tmp_path / "eyes"
    for person in ("0001", "0002"):
        (folder / person).mkdir(parents=True)
        for pitch in (-10, 0, 10):
            for yaw in (-15, 0, 15):
                patch = cv2.circle(np.full((64, 64), 180, np.uint8), (32 + yaw, 32 - pitch), 8, 20, -1)
                for eye in "LR":
                    cv2.imwrite(str(folder / person / f"{person}_2m_0P_{pitch}V_{yaw}H_{eye}.jpg"), patch)
    return folder


@pytest.mark.parametrize("name", ["default", "synthetic"])
def test_our_networks_are_exactly_mirror_symmetric(name):
    rng, model = np.random.default_rng(0), GazeModel(name)
    eyes, head = rng.uniform(0, 255, (3, 1, model.crop.rows, 2 * model.crop.columns)), rng.normal(0, 0.3, (3, 3))
    straight, mirrored = model.predict(eyes, head, None), model.predict(eyes[..., ::-1], head * [-1, 1, -1], None)
    assert mirrored.angles == pytest.approx(straight.angles * [-1, 1], abs=1e-4)
    assert mirrored.sigma == pytest.approx(straight.sigma, abs=1e-4)


def test_the_closure_network_learns_what_a_cover_is_and_is_no_gaze_model(cartoons, tmp_path):
    pytest.importorskip("torch")
    path, rng = tmp_path / "closure.onnx", np.random.default_rng(0)
    main(
        [
            "train",
            str(cartoons),
            "--closure",
            "--output",
            str(path),
            "--hold-out",
            "2",
            "--steps",
            "60",
            "--batch",
            "32",
        ]
    )
    model, sample = ClosureModel(path), read_eye_set(cartoons)[-1]
    assert model.trained_on == {"columbia/0001"}
    strips = [sample.strip, *(hold_up_hand(sample.strip, sample.centres, rng) for _ in range(9))]
    _, covered = model.logits(np.array([CROP.cut(strip, sample.centres, sample.pixels_a_metre) for strip in strips])).T
    assert np.median(covered[1:]) > covered[0] + 2
    with pytest.raises(GazeError, match="not a gaze model"):
        GazeModel(path)


def test_the_synthetic_weights_saw_only_renders():
    assert {person.split("-")[0] for person in GazeModel("synthetic").trained_on} == {"rendered"}


def test_augmentation_turns_the_label_with_the_picture(cartoons):
    sample = next(sample for sample in read_eye_set(cartoons) if "0V_15H" in sample.name and not sample.gaze[1])
    chances = dict.fromkeys(("both_hidden", "one_hidden", "partly_covered", "sunglasses", "motion", "defocus"), 0)
    only_roll, rng = Faults(roll_error=20, real_crop_error=0, **chances), np.random.default_rng(0)
    examples = [with_faults(sample, Crop(48, 48, False), only_roll, rng) for _ in range(100)]
    irises = [np.argwhere(e.eyes[0, :, :48] <= np.percentile(e.eyes[0, :, :48], 4)).mean(0) - 23.5 for e in examples]
    in_picture = [np.arctan2(-row, column) for row, column in irises]
    in_label = [np.arctan2(example.target[1], example.target[0]) for example in examples]
    assert np.polyfit(in_label, in_picture, 1)[0] == pytest.approx(1, abs=0.1)
    assert np.corrcoef(in_label, in_picture)[0, 1] > 0.95


def test_mirroring_turns_the_label_with_the_picture(cartoons):
    sample, rng = next(s for s in read_eye_set(cartoons) if "_0V_15H" in s.name), np.random.default_rng(0)
    examples = [maybe_mirrored(sample, Crop(48, 32, True), Faults(), rng) for _ in range(10)]
    seen = {(np.nonzero(e.eyes[0, :, :48] < 60)[1].mean() > 24, e.target[0] > 0) for e in examples}
    assert seen == {(True, True), (False, False)}


def test_the_position_mask_covers_the_eyes():
    mask = position_masks(np.array([[[0.52, 0.28], [0.58, 0.28]]]))[0, 0]
    assert np.argwhere(mask).tolist() == [[4, 8], [4, 9]]


SMALL_DEESCO = ["--model", "deesco", "--width", "0.125", "--size", "32", "--learning-rate", "0.01"]


@pytest.mark.parametrize(
    "network",
    [
        ["--steps", "60", "--batch", "32"],
        ["--model", "eyenet", "--steps", "150", "--batch", "16"],
        [*SMALL_DEESCO, "--branches", "Ba-Rh-Ou-Fc", "--steps", "50"],
    ],
    ids=["gazenet", "eyenet", "deesco"],
)
def test_a_trained_model_learns_exports_and_is_scored_on_other_people(cartoons, tmp_path, capsys, network):
    pytest.importorskip("torch")
    model, guesses = str(tmp_path / "model.onnx"), tmp_path / "guesses.csv"
    main(["train", str(cartoons), "--output", model, "--hold-out", "2", *network])
    assert (tmp_path / "model.png").exists()
    (person,) = GazePipeline.from_files(gaze_model=model).process(looking_at("robot"), 0.0).people
    assert np.isfinite([*person.direction, person.sigma]).all()
    capsys.readouterr()
    main(["evaluate", str(cartoons), "--gaze-model", model, "--predictions", str(guesses)])
    figures = json.loads(capsys.readouterr().out)
    assert (figures["people"], figures["left_out_as_trained_on"]) == (1, 9)
    assert figures["mean_deg"] < figures["same_answer_deg"] / 2
    row = next(
        row for row in csv.DictReader(guesses.read_text().splitlines()) if row["sample"] == "0002_2m_0P_-10V_15H_L.jpg"
    )
    assert float(row["pitch_deg"]) < 0 < float(row["yaw_deg"])


def test_an_interrupted_run_resumes_to_the_same_weights_whoever_makes_the_batches(cartoons, tmp_path, monkeypatch):
    torch = pytest.importorskip("torch")
    from nico_gaze.training import trainer

    monkeypatch.setattr(trainer, "CHECK_EVERY", 2)
    samples, rate = read_eye_set(cartoons), trainer._learning_rate
    plan = trainer.Plan("deesco", {"width": 0.1, "size": 32}, {"steps": 4, "batch": 8, "augmentation": "camera"})
    whole = trainer.train(samples, replace(plan, workers=1), tmp_path / "whole.pt")[0]

    def interrupt(*arguments):
        if arguments[-1] == 3:
            raise KeyboardInterrupt
        return rate(*arguments)

    with monkeypatch.context() as patch:
        patch.setattr(trainer, "_learning_rate", interrupt)
        with pytest.raises(KeyboardInterrupt):
            trainer.train(samples, plan, tmp_path / "broken.pt")
    torch.testing.assert_close(trainer.train(samples, plan, tmp_path / "broken.pt")[0].state_dict(), whole.state_dict())
    with pytest.raises(GazeError, match="other data or settings"):
        trainer.train(samples[1:], plan, tmp_path / "whole.pt")


def test_early_stopping_goes_back_to_the_best_weights(cartoons, tmp_path, monkeypatch):
    torch = pytest.importorskip("torch")
    from nico_gaze.training import trainer

    errors, weights = iter([3, 1, 2, 2, 2, 0]), []

    def validate(network, samples):
        assert len({sample.person for sample in samples}) == 1
        weights.append(network.output.bias.detach().clone())
        return next(errors)

    monkeypatch.setattr(trainer, "CHECK_EVERY", 1)
    monkeypatch.setattr(trainer, "_validate", validate)
    plan = trainer.Plan("eyenet", {}, {"batch": 2})
    network, progress = trainer.train(read_eye_set(cartoons), plan, tmp_path / "run.pt")
    assert len(progress.curves) == 5
    assert torch.equal(network.output.bias, weights[1])
    assert not torch.equal(network.output.bias, weights[4])


def test_leave_one_out_never_scores_a_person_with_their_own_network(cartoons, tmp_path, capsys):
    pytest.importorskip("torch")
    from nico_gaze.training.trainer import load_network

    main(["cross-validate", str(cartoons), "--output", str(tmp_path), "--leave-one-out", "--steps", "2", *SMALL_DEESCO])
    figures = json.loads(capsys.readouterr().out)[str(cartoons)]
    assert (figures["samples"], len(figures["by_fold"]), len(figures["branches_deg"])) == (18, 2, 3)
    assert sorted(load_network(tmp_path / f"fold{n}.pt")[1] for n in (0, 1)) == [["columbia/0001"], ["columbia/0002"]]
    main(["heat-maps", str(tmp_path / "fold0.pt"), str(cartoons), "--output", str(tmp_path / "maps.png")])
    assert cv2.imread(str(tmp_path / "maps.png")).std() > 20


def test_a_checkpoint_runs_no_code(tmp_path):
    torch = pytest.importorskip("torch")
    from nico_gaze.training.trainer import load_network

    class Trap:
        def __reduce__(self):
            return (tmp_path / "sprung").touch, ()

    torch.save({"version": Trap()}, tmp_path / "trap.pt")
    with pytest.raises(GazeError, match="not a checkpoint"):
        load_network(tmp_path / "trap.pt")
    assert not (tmp_path / "sprung").exists()
