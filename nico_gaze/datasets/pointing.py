"""Pointing'04: people who stare at markers on a room's walls. `person01120-30+15.jpg` is 30° down and 15° aside."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from nico_gaze.datasets.sample import EyeSample
from nico_gaze.datasets.whole_faces import Photo, samples_of
from nico_gaze.geometry.arrays import Vector
from nico_gaze.geometry.directions import direction_from_angles
from nico_gaze.geometry.lens import Lens

NAME = re.compile(r"personn?e?(?P<person>\d\d)(?P<sitting>\d)\d\d(?P<tilt>[+-]\d+)(?P<pan>[+-]\d+)\.jpg", re.IGNORECASE)
# The set gives no calibration. At this focal length, its people sit about 2 m from the camera.
LENS = Lens((384, 288), (1600.0, 1600.0), (191.5, 143.5))
TILTS, PANS = (-60, 30), (-75, 75)  # beyond these, the camera sees no eyes


@dataclass(frozen=True)
class Stare:
    path: Path
    person: str
    sitting: int
    tilt: int  # degrees up
    pan: int  # degrees toward image left

    @property
    def direction(self) -> Vector:
        """In the camera's optical frame."""
        return direction_from_angles(np.radians([-self.pan, self.tilt]))


def find_stares(folder: Path) -> list[Stare]:
    stares = [
        Stare(path, f"pointing04/{match['person']}", int(match["sitting"]), int(match["tilt"]), int(match["pan"]))
        for path in sorted(folder.rglob("*"))
        if (match := NAME.fullmatch(path.name))
    ]
    return [stare for stare in stares if TILTS[0] <= stare.tilt <= TILTS[1] and PANS[0] <= stare.pan <= PANS[1]]


def read_pointing(folder: Path) -> Iterator[EyeSample]:
    return samples_of([Photo(stare.path, stare.person, stare.direction, LENS) for stare in find_stares(folder)])
