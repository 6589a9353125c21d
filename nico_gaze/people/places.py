"""The places that one person has looked at, as the network read them.

The network errs alike whenever somebody looks the same way, so a return shows even while their bias is unknown.
"""

import math
from collections.abc import Container

import numpy as np

from nico_gaze.geometry.arrays import Numbers, Vector
from nico_gaze.geometry.directions import unit
from nico_gaze.people.hypotheses import UNJUDGED, UNLISTED
from nico_gaze.people.likelihood import REACH, Reading, student
from nico_gaze.scene.targets import Targets

MOST_PLACES = 32
REPEATABILITY = 0.6  # the standard deviation between two looks at one thing, over the gaze's sigma


class Place:
    """A hypothesis labels it with the number of one of its options: a target in the position that it had then."""

    def __init__(self, slot: int, reading: Reading) -> None:
        self.slot = slot  # its column among a hypothesis's labels
        self.point = reading.point
        self.was_revisited = False
        self.cued = 1.0  # the odds that a hint or a grasp has given one of its options
        self._options: list[tuple[str, Vector]] = []
        self._indices: list[int] = []  # of each option among the present targets; UNLISTED if it has gone
        # The targets near it that are no option yet, or that are back after being displaced.
        self.arrivals: list[int] = []
        self._displaced: set[int] = set()  # the options that were away when another arrived, and may have lost to it

    def follow(self, targets: Targets, eyes: Vector) -> None:
        """A target that comes back to where it was is the same option again."""
        self._indices = [targets.index_at(*option, otherwise=UNLISTED) for option in self._options]
        is_near = unit(targets.positions - eyes + 1e-9) @ unit(self.point - eyes) > math.cos(REACH)
        weighed = {index for label, index in enumerate(self._indices) if label not in self._displaced}
        self.arrivals = sorted(set(np.flatnonzero(is_near).tolist()) - weighed)

    def labels_for(self, reading: Reading) -> Numbers:
        """The label of each candidate, which becomes an option if it is none yet, and a last for something unlisted."""
        labels = {index: label for label, index in enumerate(self._indices)}
        for index in reading.candidates.tolist():
            if index not in labels:
                labels[index] = len(self._options)
                self._options.append((reading.targets.ids[index], reading.targets.positions[index]))
                self._indices.append(index)
        away = {label for label, index in enumerate(self._indices) if index == UNLISTED}
        self._displaced = away if self.arrivals else away & self._displaced
        self.arrivals = []
        return np.array([*map(labels.__getitem__, reading.candidates.tolist()), UNLISTED])

    def indices_of(self, labels: Numbers) -> Numbers:
        """Among the present targets. The two negative labels index from the end, and stay as they are."""
        return np.array([*self._indices, UNJUDGED, UNLISTED])[labels]


class Places:
    """The one that was visited longest ago comes first."""

    def __init__(self) -> None:
        self._keep([])

    def densities(self, reading: Reading) -> Numbers:
        """Of this gaze, had it returned to each place."""
        return student(reading.angles_to(self._points).T, np.diag(np.square(REPEATABILITY * reading.sigma)))[0]

    def add(self, reading: Reading) -> Place:
        kept = self.each[1 - MOST_PLACES :]
        slot = min(set(range(MOST_PLACES)) - {place.slot for place in kept})
        self._keep([*kept, Place(slot, reading)])
        return self.each[-1]

    def revisit(self, place: Place) -> None:
        place.was_revisited = True
        self._keep([*(other for other in self.each if other is not place), place])

    def forget(self, places: Container[Place]) -> None:
        self._keep([place for place in self.each if place not in places])

    def _keep(self, places: list[Place]) -> None:
        self.each = places
        self.is_return = np.ones(len(places))  # whether a look at each would be one; not while a first visit goes on
        if places and not places[-1].was_revisited:
            self.is_return[-1] = 0
        self._points = np.reshape([place.point for place in places], (-1, 3))
