"""Training any of the networks: seeded, and resumable from a checkpoint."""

import hashlib
import json
import math
import pickle
from copy import deepcopy
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path
from typing import Any

import cv2
import numpy as np
import torch
from tqdm import tqdm

from nico_gaze.datasets.sample import EyeSample
from nico_gaze.errors import GazeError
from nico_gaze.evaluation.eyes import predict, targets
from nico_gaze.files import replacing
from nico_gaze.training import build_model
from nico_gaze.training.batches import Batches
from nico_gaze.training.models.base import Network, Recipe

CHECK_EVERY = 250
FORMAT_VERSION = 2


@dataclass(frozen=True)
class Plan:
    model: str = "gazenet"
    settings: dict[str, Any] = field(default_factory=dict)  # of the network
    changes: dict[str, Any] = field(default_factory=dict)  # to its own recipe
    start: Path | None = None  # a checkpoint to go on from
    device: str | None = None  # by default, CUDA where there is one
    threads: int = 1
    workers: int = 0  # processes that make batches


@dataclass
class Progress:
    people: list[str]  # everyone who has shaped the network
    curves: list[dict[str, float]] = field(default_factory=list)  # one row a check
    best: dict[str, Any] | None = None  # the weights with the lowest validation error

    def stalled(self, patience: int | None) -> bool:
        errors = [row["validation"] for row in self.curves if "validation" in row]
        return bool(patience and errors and len(errors) - 1 - np.argmin(errors) >= patience)


def _with_two_sigmas(weights: dict[str, torch.Tensor]) -> None:
    """In version 1, our network had one sigma for both axes."""
    for name in ("join.4.weight", "join.4.bias"):
        weights[name] = weights[name][[0, 1, 2, 2, 3, 4]]


def _read(checkpoint: Path) -> dict[str, Any]:
    try:
        saved = torch.load(checkpoint, "cpu", weights_only=True)
        if saved["version"] > FORMAT_VERSION:
            raise GazeError(f"{checkpoint}: made by a newer nico_gaze; upgrade to use it")
        if saved["version"] == 1 and saved["model"] == "gazenet":
            _with_two_sigmas(saved["network"])
    except (pickle.UnpicklingError, RuntimeError, EOFError, LookupError) as error:
        raise GazeError(f"{checkpoint}: not a checkpoint from `nico-gaze train`") from error
    return saved


def _write(checkpoint: Path, about: dict[str, Any], network: Network, progress: Progress) -> None:
    with replacing(checkpoint) as scratch, scratch.open("wb") as file:
        torch.save(about | {"network": network.state_dict(), "progress": vars(progress)}, file)


def load_network(checkpoint: Path) -> tuple[Network, list[str]]:
    saved = _read(checkpoint)
    network = build_model(saved["model"], **saved["settings"])
    network.load_state_dict(saved["progress"]["best"] or saved["network"])
    return network.eval(), saved["progress"]["people"]


def _split(samples: list[EyeSample], recipe: Recipe) -> tuple[list[EyeSample], list[EyeSample]]:
    """Real and rendered people each give their share to validation."""
    rng, kept_out = np.random.default_rng(recipe.seed), set()
    for real in (False, True):
        people = sorted({sample.person for sample in samples if sample.real == real})
        count = min(math.ceil(recipe.validation * len(people)), max(len(people) - 1, 0))
        kept_out |= set(rng.permutation(people)[:count])
    validation = [sample for sample in samples if sample.person in kept_out and not sample.shut]
    return [sample for sample in samples if sample.person not in kept_out], validation


def _learning_rate(recipe: Recipe, step: int) -> float:
    warmth = min((step + 1) / max(recipe.warm_up * recipe.steps, 1), 1)
    return recipe.learning_rate * warmth * (1 - step / recipe.steps) ** recipe.decay_power


def _validate(network: Network, samples: list[EyeSample]) -> float:
    """The RMS error per axis, which becomes the network's sigma."""
    offsets = predict(network.eval(), samples).angles - targets(samples, network.on_screen)
    network.train().sigma.fill_(error := float(np.sqrt(np.mean(offsets**2))))
    return error


def _prepare(plan: Plan) -> tuple[Network, Recipe, list[str]]:
    if plan.device == "cuda" and not torch.cuda.is_available():
        raise GazeError("--device cuda: torch finds no CUDA GPU")
    device = plan.device or ("cuda" if torch.cuda.is_available() else "cpu")
    torch.set_num_threads(plan.threads)
    cv2.setNumThreads(1)
    torch.backends.cudnn.benchmark = True
    torch.manual_seed(plan.changes.get("seed", 0))
    network, people = build_model(plan.model, **plan.settings), list[str]()
    if plan.start:
        earlier, people = load_network(plan.start)
        if repr(earlier) != repr(network):
            raise GazeError(f"{plan.start}: holds another kind of network; give the --model and settings that made it")
        network.load_state_dict(earlier.state_dict())
    recipe = replace(network.recipe, **plan.changes)
    if network.on_screen and recipe.augmentation != "none":
        raise GazeError("a screen's points do not turn or mirror with the picture; use --augmentation none")
    return network.to(device, memory_format=torch.channels_last), recipe, people  # type: ignore[call-overload]


def train(samples: list[EyeSample], plan: Plan, checkpoint: Path) -> tuple[Network, Progress]:
    network, recipe, people = _prepare(plan)
    optimiser = torch.optim.AdamW(network.parameters(), weight_decay=recipe.weight_decay, fused=True)
    device = network.sigma.device
    half_precision = torch.cpu._is_avx512_bf16_supported() if device.type == "cpu" else torch.cuda.is_bf16_supported()
    names = hashlib.sha256("".join(sample.person + sample.name for sample in samples).encode()).hexdigest()
    about = {"version": FORMAT_VERSION, "model": plan.model, "settings": plan.settings}
    about["run"] = json.dumps([about, asdict(recipe), names, people], default=dict)
    progress = Progress(sorted({*people, *(sample.person for sample in samples)}))
    if checkpoint.exists():
        saved = _read(checkpoint)
        if saved["run"] != about["run"]:
            raise GazeError(
                f"{checkpoint}: belongs to a run with other data or settings; choose another output, "
                "and name this file in --start if you want to go on from it"
            )
        network.load_state_dict(saved["network"])
        optimiser.load_state_dict(saved.get("optimiser", optimiser.state_dict()))
        progress = Progress(**saved["progress"])

    samples, validation = _split(samples, recipe)
    losses = []
    first = int(progress.curves[-1]["step"]) if progress.curves else 0
    batches = Batches(samples, network, recipe).load(range(first, recipe.steps), plan.workers, device)
    steps = tqdm(range(first, recipe.steps), checkpoint.stem, recipe.steps, initial=first, unit="step", mininterval=2)
    for step, batch in zip(steps, batches, strict=True):
        if progress.stalled(recipe.patience):
            break
        optimiser.param_groups[0]["lr"] = _learning_rate(recipe, step)
        torch.manual_seed(recipe.seed * recipe.steps + step)  # for a loss that draws, so that a resumed run repeats it
        with torch.autocast(device.type, torch.bfloat16, enabled=half_precision):
            features = network.encode(batch.eyes.contiguous(memory_format=torch.channels_last), batch.mask)
        loss = network.loss(features.float(), batch)
        optimiser.zero_grad()
        loss.backward()
        torch.nn.utils.clip_grad_norm_(network.parameters(), recipe.max_gradient)
        optimiser.step()
        losses.append(loss.detach())
        if (step + 1) % CHECK_EVERY == 0 or step + 1 == recipe.steps:
            row, losses = {"step": step + 1, "loss": torch.stack(losses).mean().item()}, []
            if not math.isfinite(row["loss"]):
                raise GazeError("training diverged; lower --learning-rate")
            if validation:
                row["validation"] = _validate(network, validation)
                if recipe.patience and all(row["validation"] < old["validation"] for old in progress.curves):
                    progress.best = deepcopy(network.state_dict())
            progress.curves.append(row)
            steps.set_postfix(loss=row["loss"])
            _write(checkpoint, about | {"optimiser": optimiser.state_dict()}, network, progress)
    if progress.best:
        network.load_state_dict(progress.best)
    _write(checkpoint, about, network, replace(progress, best=None))  # a finished run keeps only its weights
    return network.eval(), progress
