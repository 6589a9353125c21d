"""Who is who from one moment to the next."""

import itertools
from collections.abc import Mapping, Sequence

from nico_gaze.defaults import Camera
from nico_gaze.geometry.assignment import best_pairs
from nico_gaze.geometry.pose import Pose
from nico_gaze.people.person import Person
from nico_gaze.people.stereo import Group, match_faces, measure
from nico_gaze.people.two_views import StereoFit
from nico_gaze.perception.faces.recognition import MOST_REMEMBERED, RECALL
from nico_gaze.perception.gaze.sighting import Sighting


class PeopleTracker:
    def __init__(self, keeps_history: bool = False) -> None:
        self._ids, self._keeps_history = itertools.count(1), keeps_history
        self.reset()

    def reset(self) -> None:
        self.known: list[Person] = []
        self._stereo = StereoFit()

    def forget_places(self) -> None:
        """Keep who is who when the results change their frame."""
        for person in self.known:
            person.forget_place()

    def stereo_fits(self, time: float) -> bool:
        return self._stereo.holds(time)

    def update(self, sightings: Sequence[Sighting], cameras: Mapping[Camera, Pose], time: float) -> list[Person]:
        """The people in view, each with a new `last`."""
        groups = self._identify(match_faces(sightings), time)
        believed = {person: person.agreement.believed(group, time) for person, group in groups.items()}
        pairs = {person: measure(*group) for person, group in groups.items() if len(group) == 2}
        measurements = {person: pair for person, pair in pairs.items() if person.agreement.holds}
        if pairs:
            self._stereo.note(any(pair.possible for pair in pairs.values()), bool(measurements), time)
        for person, group in groups.items():
            measurement = measurements.get(person)
            person.notice(group, measurement or (None if self._stereo.holds(time) else pairs.get(person)), time)
            fits = measurement.possible if measurement else bool(believed[person]) and self._stereo.holds(time)
            person.read(believed[person] if fits else group[:1], cameras[group[0].camera], fits)

        somebody_lives = any(person.life.is_shown for person in self.known)
        for person in groups:
            is_impossible = person in measurements and not measurements[person].possible
            person.is_credible = not (is_impossible or (somebody_lives and person.life.is_doubted))
        return list(groups)

    def _identify(self, groups: list[Group], time: float) -> dict[Person, Group]:
        self.known = [person for person in self.known if time - person.last_seen < RECALL]
        returns = best_pairs(groups, self.known, lambda group, person: person.unlikeness(group, time), limit=1)
        identified = {self.known[person]: groups[group] for group, person in returns.items()}
        for index, group in enumerate(groups):
            if index not in returns:
                self.known = sorted(self.known, key=lambda person: person.last_seen)[1 - MOST_REMEMBERED :]
                identified[Person(next(self._ids), self._keeps_history)] = group
        self.known += [person for person in identified if person not in self.known]
        return identified
