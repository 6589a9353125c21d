"""Training once for each fold, and scoring every sample with the network that did not see its person."""

from collections.abc import Mapping, Sequence
from pathlib import Path

import numpy as np
import torch

from nico_gaze.datasets.sample import EyeSample
from nico_gaze.errors import GazeError
from nico_gaze.evaluation import eyes as evaluation
from nico_gaze.evaluation.eyes import Figures
from nico_gaze.files import replacing
from nico_gaze.geometry.arrays import Angles, Numbers
from nico_gaze.perception.gaze.card import Doubt
from nico_gaze.perception.gaze.model import Predictions
from nico_gaze.training.doubt import fit_doubt
from nico_gaze.training.export import export
from nico_gaze.training.models.base import Network
from nico_gaze.training.trainer import Plan, load_network, train
from nico_gaze.yaml_files import as_yaml, read_yaml

DOUBT_FILE = "doubt.yaml"
Outcome = tuple[list[EyeSample], Predictions, list[Numbers]]  # a fold's own samples, its answers, and its members'


def assign_folds(sets: Sequence[list[EyeSample]], count: int | None) -> dict[str, int]:
    """Each person's fold, the same for every model and seed. Without a count, everyone has their own."""
    folds: dict[str, int] = {}
    for samples in sets:
        people = sorted({sample.person for sample in samples} - folds.keys())
        order = np.random.default_rng(0).permutation(len(people))
        folds |= {people[at]: turn % count if count else len(folds) + turn for turn, at in enumerate(order)}
    return folds


@torch.no_grad()
def _member_answers(network: Network, samples: list[EyeSample]) -> list[Numbers]:
    batches = evaluation.in_batches(samples, network.crop)
    answers = (network.members(network.features_of(eyes, places)) for eyes, _, places in batches)
    return [answer.cpu().numpy() for answer in answers if answer is not None]


def _score_members(answers: Numbers, truth: Angles, on_screen: bool) -> Figures:
    offsets = (answers - truth[:, None]).swapaxes(0, 1).reshape(answers.shape[1], -1)
    pairs = np.corrcoef(offsets)[np.triu_indices(len(offsets), 1)]
    figures: Figures = {"branch_error_correlation": round(float(pairs.mean()), 3)}
    if not on_screen:
        errors = evaluation.errors(answers, truth[:, None])
        figures["branches_deg"] = [evaluation.mean_degrees(error) for error in errors.T]
    return figures


def _pooled(parts: Sequence[Outcome]) -> tuple[list[EyeSample], Predictions]:
    samples = [sample for part in parts for sample in part[0]]
    return samples, Predictions(*map(np.concatenate, zip(*(part[1] for part in parts), strict=True)))


def _calibrate(parts: Sequence[Outcome], sources: set[str]) -> Doubt:
    """On the held-out people of the real sets that were trained on, so that the other sets stay a test."""
    parts = [part for part in parts if part[0][0].real and part[0][0].source in sources]
    return fit_doubt(*_pooled(parts)) if parts else Doubt()


def export_folds(training: list[EyeSample], chosen: Sequence[int], folder: Path) -> None:
    """So that the whole pipeline can be scored on each fold's people."""
    doubt = read_yaml(folder / DOUBT_FILE, Doubt)
    for fold in chosen:
        network, people = load_network(folder / f"fold{fold}.pt")
        export(network, folder / f"fold{fold}.onnx", people, doubt, training)


def cross_validate(
    training: list[EyeSample],
    tests: Mapping[str, list[EyeSample]],
    folds: Mapping[str, int],
    chosen: Sequence[int],
    plan: Plan,
    folder: Path,
) -> Figures:
    """Figures for each test set, pooled over the `chosen` folds."""
    outcomes: dict[str, list[Outcome]] = {name: [] for name in tests}
    for fold in chosen:
        rest = [sample for sample in training if folds[sample.person] != fold]
        if not rest:
            raise GazeError(f"fold {fold} leaves nobody to train on")
        network, progress = train(rest, plan, folder / f"fold{fold}.pt")
        seen = set(progress.people)
        for name, samples in tests.items():
            if unseen := [s for s in samples if folds[s.person] == fold and s.person not in seen and not s.shut]:
                outcomes[name].append((unseen, evaluation.predict(network, unseen), _member_answers(network, unseen)))

    doubt = Doubt()
    if not network.on_screen:
        doubt = _calibrate([part for parts in outcomes.values() for part in parts], {s.source for s in training})
    with replacing(folder / DOUBT_FILE) as scratch:
        scratch.write_text(as_yaml(doubt))

    score = evaluation.score_on_screen if network.on_screen else evaluation.score_eyes
    headline = "mean_mm" if network.on_screen else "mean_deg"
    figures: Figures = {}
    for name, parts in outcomes.items():
        if not parts:
            continue
        samples, predictions = _pooled(parts)
        predictions = predictions._replace(sigma=doubt.widen(predictions.sigma))
        figures[name] = score(samples, predictions, np.ones(len(samples), bool))
        figures[name]["by_fold"] = [score(held, guess, np.ones(len(held), bool))[headline] for held, guess, _ in parts]
        if members := [answer for part in parts for answer in part[2]]:
            truth = evaluation.targets(samples, network.on_screen)
            figures[name] |= _score_members(np.concatenate(members), truth, network.on_screen)
    return figures
