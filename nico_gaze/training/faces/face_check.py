"""Training the small network that tells faces from lettering and other patterns."""

from collections.abc import Iterable
from pathlib import Path

import cv2
import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional
from tqdm import trange

from nico_gaze.errors import GazeError
from nico_gaze.files import replacing
from nico_gaze.geometry.arrays import Image, Numbers
from nico_gaze.geometry.view import View
from nico_gaze.perception.faces.face_check import SIDE
from nico_gaze.training.camera_faults import CLOUDS, GREY, NOISE, window
from nico_gaze.training.export import traced
from nico_gaze.training.faces.patterns import draw_pattern, random_colour
from nico_gaze.training.faces.photos import FacePhoto
from nico_gaze.training.models.base import convolution

STEPS, BATCH, LEARNING_RATE = 6000, 64, 6e-3
SOURCE = 64  # pixels of the pictures that examples are cut from
ROOM = 1.3  # how much wider those are than the mesh's view
PATTERNS = 3  # drawn for each step
EASIEST = 0.05  # added to a pattern's last error, which is its weight when the next batch is drawn


class FaceCheckNet(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.trunk = nn.Sequential(
            convolution(3, 16, stride=2),
            convolution(16, 32, stride=2),
            convolution(32, 32),
            convolution(32, 48, stride=2),
            convolution(48, 48),
        )
        self.answer = nn.Linear(48, 1)

    def forward(self, pictures: Tensor) -> Tensor:
        """The log odds of a face, from BGR levels: (pictures, rows, columns, 3)."""
        centred = pictures - pictures.mean((1, 2), keepdim=True)
        contrast = centred.square().mean((1, 2, 3), keepdim=True).sqrt() + 3
        return self.answer(self.trunk((centred / contrast).permute(0, 3, 1, 2)).mean((2, 3)))[:, 0]


def _source(photo: FacePhoto) -> Image:
    view = photo.fit.view
    wider = View(view.rotation, view.focal * SOURCE / view.size[0] / ROOM, (SOURCE, SOURCE))
    return wider.sample_smoothly(photo.image, photo.lens)


def _covered(face: Image, rng: np.random.Generator) -> Image:
    """At times with a mask, dark glasses, a cap, or a hand anywhere."""
    face = face.copy()
    mask, glasses, cap = ((32, 43), (31, 22)), ((32, 26), (30, 8)), ((32, 10), (38, 22))
    for centre, size in (mask, glasses, cap, (rng.uniform(12, 52, 2), (20, 14))):
        if rng.random() < 0.12:
            middle, axes = centre + rng.normal(0, 1.2, 2), size * rng.uniform(0.8, 1.2, 2)
            outline = middle.tolist(), axes.tolist(), rng.normal(0, 8)
            cv2.ellipse(face, outline, random_colour(rng), -1, cv2.LINE_AA)
    return face


def _photographed(source: Image, turn: float, rng: np.random.Generator) -> Numbers:
    """Turned by some degrees, badly aimed at, and through any camera. Faces and patterns are treated alike."""
    aim = cv2.getRotationMatrix2D((SOURCE / 2, SOURCE / 2), turn, SIDE / SOURCE * ROOM * rng.lognormal(0, 0.15))
    aim[:, 2] = aim[:, 2] + (SIDE - SOURCE) / 2 + rng.normal(0, 2, 2)
    if rng.random() < 0.08:  # at the image's edge
        source = source * (np.arange(SOURCE) > rng.uniform(8, 24))[:, None].astype(np.uint8)
    picture = cv2.warpAffine(source[:, :: rng.choice([-1, 1])], aim, (SIDE, SIDE), borderMode=cv2.BORDER_REFLECT)
    gains = rng.lognormal(0, 0.45) * rng.lognormal(0, rng.choice([0.08, 0.15, 0.5]), 3)
    light = np.exp(rng.normal(0, 0.35) * window(CLOUDS, picture.shape, rng)) * gains.astype(np.float32)
    levels = np.minimum(picture * light / 255, 1) ** rng.lognormal(0, 0.4)
    if rng.random() < 0.4:  # crushed shadows and blown-out highlights
        middle = levels.mean()
        levels = np.clip(
            rng.uniform(0.1, 0.95) + (levels - middle) * rng.uniform(0.1, 0.5) / (levels.std() + 0.01), 0, 1
        )
    levels = cv2.GaussianBlur(levels, (0, 0), 0.2 + 1.5 * rng.random() ** 2)
    levels += 0.04 * rng.random() ** 3 * window(NOISE, levels.shape, rng)
    grey = (levels @ GREY)[..., None]
    levels = grey + (levels - grey) * rng.choice([0, 1, 1, 1, 1.5])
    return 255 * levels.clip(0, 1)


def learn_face_check(photos: Iterable[FacePhoto], path: Path, steps: int = STEPS) -> None:
    faces = [_source(photo) for photo in photos]
    if not faces:
        raise GazeError("--face-check needs whole faces: Pointing'04, portraits, or those of `synthesize faces`")
    rng = np.random.default_rng(0)
    torch.manual_seed(0)
    patterns = [
        cv2.resize(draw_pattern(rng), (SOURCE, SOURCE), interpolation=cv2.INTER_AREA) for _ in range(PATTERNS * steps)
    ]
    network, errors = FaceCheckNet(), np.ones(len(patterns))
    optimiser = torch.optim.AdamW(network.parameters(), weight_decay=0.05)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, LEARNING_RATE, steps + 1)
    half = BATCH // 2
    is_face = (torch.arange(BATCH) < half).float()
    for _ in trange(steps, unit="step", disable=None):
        pictures = [
            _photographed(_covered(faces[index], rng), rng.normal(0, rng.choice([10, 10, 60])), rng)
            for index in rng.integers(len(faces), size=half)
        ]
        chosen = rng.choice(len(patterns), half, p=errors / errors.sum())
        pictures += [_photographed(patterns[index], rng.uniform(0, 360), rng) for index in chosen]
        batch = np.array(pictures, np.float32)
        log_odds = network(torch.from_numpy(batch))
        errors[chosen] = EASIEST + log_odds[half:].detach().sigmoid().numpy()
        optimiser.zero_grad()
        functional.binary_cross_entropy_with_logits(log_odds, is_face).backward()
        optimiser.step()
        schedule.step()
    with replacing(path) as scratch:
        scratch.write_bytes(traced(network, {"pictures": batch}, ["log_odds"]).SerializeToString())
