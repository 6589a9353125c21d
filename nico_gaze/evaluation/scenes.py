"""Scoring the whole pipeline on table scenes, each image alone."""

import json
import math
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np

from nico_gaze.attention.result import PersonResult
from nico_gaze.evaluation.eyes import Figures, Prediction, mean_degrees
from nico_gaze.geometry.directions import angle_between, unit
from nico_gaze.geometry.rays import miss_at_height
from nico_gaze.media.sources import read_image
from nico_gaze.pipeline import GazePipeline
from nico_gaze.settings import Models

Truth = dict[str, Any]


def scene_folders(folder: Path) -> list[Path]:
    return [path.parent for pattern in ("truth.jsonl", "*/truth.jsonl") for path in sorted(folder.glob(pattern))]


def read_truth(scene: Path) -> list[Truth]:
    return [json.loads(line) for line in (scene / "truth.jsonl").read_text().splitlines() if line.strip()]


def true_target(truth: Truth) -> str | None:
    return None if truth["looking_at"] == "away" else truth["looking_at"]


def _run(scene: Path, stereo: bool, models: Models, only_listed: bool) -> Iterator[tuple[Truth, PersonResult | None]]:
    right_camera = scene / "right.yaml" if stereo else None
    pipeline = GazePipeline.from_files(scene / "left.yaml", scene / "workspace.yaml", right_camera, **vars(models))
    if only_listed and pipeline.workspace:
        pipeline.change_workspace(pipeline.workspace.model_copy(update={"only_listed": True}))
    neck = pipeline.workspace.neck if pipeline.workspace else None
    for truth in read_truth(scene):
        pipeline.reset()
        right = read_image(scene / "right" / truth["image"]) if stereo else None
        poses = neck.kinematics.camera_poses(np.array(truth["joints"])) if neck else None
        people = pipeline.process(read_image(scene / "left" / truth["image"]), 0.0, right, poses).people
        yield truth | {"sample": f"{scene.name}/{truth['image']}"}, people[0] if people else None


def _miss(truth: Truth, person: PersonResult | None) -> float:
    return miss_at_height(person.origin, person.direction, np.array(truth["target"])) if person else math.inf


def score_scenes(pairs: list[tuple[Truth, PersonResult | None]]) -> Figures:
    """A frame without an estimate counts as a wrong target, 90° and an infinite miss."""
    found = [(truth, person) for truth, person in pairs if person]
    right = [person.attended == true_target(truth) for truth, person in found]
    figures: Figures = {"frames": len(pairs), "found": len(found), "right_target": round(sum(right) / len(pairs), 3)}
    if named := [(hit, person.probability) for hit, (_, person) in zip(right, found, strict=True) if person.attended]:
        figures["named_targets_right"], figures["their_mean_probability"] = np.mean(named, 0).round(3).tolist()
    if table := [(truth, person) for truth, person in pairs if truth["looking_at"] not in ("robot", "away")]:
        angles = [angle_between(unit(t["direction"]), p.direction) if p else math.pi / 2 for t, p in table]
        figures["table_mean_deg"] = mean_degrees(np.array(angles))
        figures["table_median_cm"] = round(100 * float(np.median([_miss(*pair) for pair in table])), 1)
    origins = [math.dist(truth["origin"], person.origin) if person else math.inf for truth, person in pairs]
    return figures | {"origin_median_cm": round(100 * float(np.median(origins)), 1)}


def evaluate_scenes(scenes: list[Path], models: Models, only_listed: bool = False) -> tuple[Figures, list[Prediction]]:
    figures: Figures = {}
    for stereo in (False, True) if all((scene / "right").is_dir() for scene in scenes) else (False,):
        pairs = [pair for scene in scenes for pair in _run(scene, stereo, models, only_listed)]
        figures["stereo" if stereo else "left_camera"] = score_scenes(pairs)
    return figures, [(truth["sample"], person.yaw, person.pitch, person.sigma) for truth, person in pairs if person]
