"""Which targets have come, gone or moved."""

from dataclasses import dataclass

import numpy as np

from nico_gaze.geometry.arrays import Numbers, Vectors
from nico_gaze.scene.targets import NO_TARGETS, Targets


@dataclass(frozen=True)
class Moves:
    stays: Numbers  # for each earlier target, whether it is still in its place
    indices: Numbers  # and if so, its index now
    points: Vectors  # where a target has come or gone


class MoveDetector:
    """A target has moved once it is further from where it came to rest than its own size and doubt explain."""

    def __init__(self) -> None:
        self.targets = NO_TARGETS
        self._rests = NO_TARGETS.positions

    def update(self, targets: Targets) -> Moves | None:
        earlier, self.targets = self.targets, targets
        if targets is earlier:
            return None
        has_same_ids = targets.ids == earlier.ids
        if has_same_ids:
            indices = np.arange(len(targets.ids))
        else:
            now = {id: index for index, id in enumerate(targets.ids)}
            indices = np.array([now.get(id, -1) for id in earlier.ids], int)
        stays = indices >= 0
        squared_moves = np.square(targets.positions[indices[stays]] - self._rests[stays]).sum(1)
        stays[stays] = squared_moves <= 2 * np.einsum("nii->n", targets.spreads[indices[stays]])
        if has_same_ids and stays.all():
            return None
        left, rests = self._rests[~stays], targets.positions.copy()
        rests[indices[stays]] = self._rests[stays]
        self._rests = rests
        return Moves(stays, indices, np.vstack([left, np.delete(rests, indices[stays], 0)]))
