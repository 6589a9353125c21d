"""The average face, in metres, as the mesh reports it."""

import json
from dataclasses import dataclass
from functools import cache, cached_property
from pathlib import Path

import numpy as np

from nico_gaze.geometry.arrays import Numbers, Vector, Vectors

WEIGHTS_FOLDER = Path(__file__).parents[2] / "weights"
EYE_DISTANCE = 0.063  # between the pupils of the average face


@dataclass(frozen=True)
class FaceShape:
    points: Vectors  # in the head frame: x forward, y left, z up, from between the eyeball centres
    weights: Numbers  # summing to one; larger for landmarks that vary less
    ahead: Vector  # where relaxed eyes point: a little above x, which is square to the face's plane

    def spread(self, points: Vectors) -> float:
        """A face's size, whichever way it is turned."""
        offsets: Numbers = points - self.weights @ points
        return float((self.weights @ (offsets * offsets)).sum() ** 0.5)

    @cached_property
    def size(self) -> float:
        return self.spread(self.points)

    def write(self, path: Path) -> None:
        content = {name: getattr(self, name).round(7).tolist() for name in ("ahead", "points", "weights")}
        path.write_text(json.dumps({"version": 1, **content}) + "\n")


@cache
def average_face() -> FaceShape:
    content = json.loads((WEIGHTS_FOLDER / "face_shape.json").read_text())
    weights = np.array(content["weights"])
    return FaceShape(np.array(content["points"]), weights / weights.sum(), np.array(content["ahead"]))
