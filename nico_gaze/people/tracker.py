"""Who is who from one moment to the next, and who comes first."""

import itertools
from collections.abc import Mapping, Sequence

from nico_gaze.defaults import Camera
from nico_gaze.geometry.assignment import best_pairs
from nico_gaze.geometry.pose import Pose
from nico_gaze.people.gaze import PersonGaze
from nico_gaze.people.person import Person
from nico_gaze.people.profile import Profile
from nico_gaze.people.stereo import Group, match_faces, measure
from nico_gaze.perception.faces.tracker import MEMORY
from nico_gaze.perception.gaze.sighting import Sighting

PRIMARY_ADVANTAGE = 0.8  # another person must be this much nearer to become the primary one


class PeopleTracker:
    def __init__(self, first_profile: Profile | None = None) -> None:
        """`first_profile` goes to the first primary person, and again after each `reset`."""
        self._ids = itertools.count(1)
        self._first_profile = first_profile
        self.reset()

    def reset(self) -> None:
        self._people: list[Person] = []
        self._primary: Person | None = None
        self._unclaimed_profile = self._first_profile
        self._stereo_fits = True
        self.profile_lapsed = False  # whether somebody has left with a profile since one was last given

    def give_profile(self, id: int, profile: Profile | None) -> None:
        """It stays with them for as long as they are tracked. Other people's stay as they are."""
        self.profile_lapsed, self._unclaimed_profile = False, None
        for person in self._people:
            if person.id == id:
                person.profile = profile

    def forget_places(self) -> None:
        """Keep who is who when the results change their frame."""
        for person in self._people:
            person.forget_place()

    def update(self, sightings: Sequence[Sighting], cameras: Mapping[Camera, Pose], stamp: float) -> list[PersonGaze]:
        """The people in view, the primary one first."""
        self._forget_leavers(stamp)
        groups = self._identify(match_faces(sightings))
        measurements = {person: measure(*group) for person, group in groups.items() if len(group) == 2}
        if measurements:
            self._stereo_fits = any(measurement.possible for measurement in measurements.values())
        for person, group in groups.items():
            person.notice(group, measurements.get(person), stamp)

        gazes = []
        for person in self._rank(groups):
            fits = measurements[person].possible if person in measurements else self._stereo_fits
            group = groups[person] if fits else groups[person][:1]
            gazes.append(person.gaze(group, cameras[group[0].camera], fits))
        return gazes

    def _forget_leavers(self, stamp: float) -> None:
        stayers = [person for person in self._people if 0 <= stamp - person.last_seen < MEMORY]
        if any(person.profile and person not in stayers for person in self._people):
            self.profile_lapsed = True
        self._people = stayers

    def _identify(self, groups: list[Group]) -> dict[Person, Group]:
        known = best_pairs(groups, self._people, lambda group, person: person.unlikeness(group), limit=1)
        newcomers = {Person(next(self._ids)): group for index, group in enumerate(groups) if index not in known}
        identified = {self._people[person]: groups[group] for group, person in known.items()}
        self._people = [*self._people, *newcomers]
        return identified | newcomers

    def _rank(self, groups: Mapping[Person, Group]) -> list[Person]:
        def remoteness(person: Person) -> float:
            return person.distance(groups[person]) * (PRIMARY_ADVANTAGE if person is self._primary else 1)

        ranked = sorted(groups, key=remoteness) if len(groups) > 1 else list(groups)
        if ranked:
            self._primary = ranked[0]
            if self._unclaimed_profile:
                self._primary.profile, self._unclaimed_profile = self._unclaimed_profile, None
        return ranked
