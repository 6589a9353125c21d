"""The places that one person has looked at, as the network read them.

The network errs alike whenever somebody looks the same way, so a return shows even while their bias is unknown.
"""

import math
from collections.abc import Container
from dataclasses import dataclass

import numpy as np

from nico_gaze.geometry.arrays import Angles, Numbers, Vector, Vectors
from nico_gaze.geometry.directions import unit
from nico_gaze.people.likelihood import Reading, student

MOST_PLACES = 32
REPEATABILITY = 0.6  # the standard deviation between two looks at one thing, over the gaze's sigma
SAME_HEAD = math.radians(12)  # with the head turned further, the network errs in another way
REACH = math.radians(22)  # from a place to a thing that may have been looked at there


@dataclass
class Place:
    slot: int  # its column among a hypothesis's labels
    point: Vector
    head: Angles
    returns: int = 0
    hinted: str = ""  # the target that the robot had named when they last looked here


class Places:
    """The one that was visited longest ago comes first."""

    def __init__(self) -> None:
        self._keep([])

    def densities(self, reading: Reading) -> Numbers:
        """Of this gaze, had it returned to each place."""
        return student(reading.angles_to(self._points).T, np.diag(np.square(REPEATABILITY * reading.sigma)))[0]

    def with_same_head(self, reading: Reading) -> Numbers:
        return np.array([math.dist(place.head, reading.head) < SAME_HEAD for place in self.each], bool)

    def near(self, things: Vectors, eyes: Vector) -> Numbers:
        """The slots of the places at which a look at one of the things may have been read."""
        return self.slots[(unit(self._points - eyes) @ unit(things - eyes).T > math.cos(REACH)).any(1)]

    def add(self, reading: Reading) -> Place:
        kept = self.each[1 - MOST_PLACES :]
        slot = min(set(range(MOST_PLACES)) - {place.slot for place in kept})
        self._keep([*kept, Place(slot, reading.point, reading.head)])
        return self.each[-1]

    def revisit(self, place: Place) -> None:
        place.returns += 1
        self._keep([*(other for other in self.each if other is not place), place])

    def forget(self, slots: Container[int]) -> None:
        self._keep([place for place in self.each if place.slot not in slots])

    def _keep(self, places: list[Place]) -> None:
        self.each = places
        self.slots = np.array([place.slot for place in places], int)
        self.is_return = np.ones(len(places))  # a look at each would be one; not so while a first visit goes on
        if places and not places[-1].returns:
            self.is_return[-1] = 0
        self._points = np.reshape([place.point for place in places], (-1, 3))
