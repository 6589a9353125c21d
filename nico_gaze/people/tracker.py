"""Who is who from one moment to the next. Each camera's face stage recognises faces; here its tracks become people."""

import itertools
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace

from nico_gaze.defaults import Camera
from nico_gaze.geometry.assignment import best_pairs
from nico_gaze.geometry.pose import Pose
from nico_gaze.people.person import Person, track_of
from nico_gaze.people.stereo import Group
from nico_gaze.people.verdict import Verdict
from nico_gaze.perception.faces.recognition import MOST_REMEMBERED, RECALL
from nico_gaze.perception.gaze.sighting import Sighting

SAME_PLACE = 0.25  # metres within which the other camera's track continues a person


class PeopleTracker:
    def __init__(self, keeps_history: bool = False) -> None:
        self._ids, self._keeps_history = itertools.count(1), keeps_history
        self.reset()

    def reset(self) -> None:
        self.known: list[Person] = []

    def forget_places(self) -> None:
        """Keep who is who when the results change their frame, or time jumps."""
        for person in self.known:
            person.forget_place()

    def update(
        self, faces: Sequence[Group], cameras: Mapping[Camera, Pose], time: float, verdict: Verdict
    ) -> list[Person]:
        """The people in view, each with a new `last`."""
        groups = self._identify(faces, time)
        for (person, group), finding in zip(groups.items(), verdict.judge(list(groups.values())), strict=True):
            person.notice(group, finding.measurement, time)
            person.read(finding.sightings, cameras[group[0].camera], finding.fits)
            person.life.notice(person.last, finding.is_possible, time)
            if finding.is_possible:
                self._give_track(group[1], person)
        for person, other in itertools.permutations(groups, 2):
            person.meet(other)
        return list(groups)

    def recognised(self, face: Group) -> tuple[Person, Person] | None:
        """A newcomer, and the earlier person whom the deciding camera has now found them to be."""
        first = face[0]
        if not first.former_track:
            return None
        newcomer, earlier = self._owner(replace(first, track=first.former_track)), self._owner(first)
        if newcomer and earlier is None:
            self._move_track(first, newcomer)
        if newcomer is None or earlier is None or newcomer is earlier or newcomer.id in earlier.companions:
            return None
        return newcomer, earlier

    def forget_the_gone(self, time: float, but: Person | None) -> None:
        remembered = [person for person in self.known if time - person.life.last_seen < RECALL]
        if len(remembered) > MOST_REMEMBERED:
            remembered = sorted(remembered, key=lambda person: person.life.last_seen)[-MOST_REMEMBERED:]
        self.known = [*remembered, but] if but and but not in remembered else remembered

    def merge(self, newcomer: Person, earlier: Person) -> None:
        """The newcomer has proved to be somebody who was here before."""
        self.known.remove(newcomer)
        earlier.take_over(newcomer)
        for other in self.known:
            if other.id in newcomer.companions and other is not earlier:
                earlier.meet(other)
                other.meet(earlier)

    def _identify(self, groups: Sequence[Group], time: float) -> dict[Person, Group]:
        """One camera decides, the left if it sees them, so that two cameras do not double the mistakes."""
        claims: dict[Person, list[Group]] = defaultdict(list)
        for group in groups:
            if owner := self._owner(group[0]):
                claims[owner].append(group)
        identified = {person: max(theirs, key=person.claim_of) for person, theirs in claims.items()}
        unknown = [group for group in groups if not self._is_seen_in(identified, group)]
        absent = [person for person in self.known if person not in identified] if unknown else []
        handed_over = best_pairs(unknown, absent, lambda group, one: one.distance_to(group, time), SAME_PLACE)
        for index, group in enumerate(unknown):
            person = absent[handed_over[index]] if index in handed_over else self._new_person()
            self._move_track(group[0], person)
            identified[person] = group
        return identified

    def _is_seen_in(self, identified: Mapping[Person, Group], group: Group) -> bool:
        """Also where the two cameras' sightings of one face have failed to match: those are not two people."""
        owner = self._owner(group[0])
        theirs = identified.get(owner) if owner else None
        return theirs is not None and (theirs is group or all(seen.camera != group[0].camera for seen in theirs))

    def _new_person(self) -> Person:
        self.known.append(Person(next(self._ids), self._keeps_history))
        return self.known[-1]

    def _owner(self, sighting: Sighting) -> Person | None:
        track = track_of(sighting)
        return next((person for person in self.known if track in person.tracks), None)

    def _give_track(self, sighting: Sighting, person: Person) -> None:
        """The second camera's. If both cameras know it as somebody who was beside them, the pair is a mismatch."""
        owner = self._owner(sighting)
        if not (owner and owner.id in person.companions and len({camera for camera, _ in owner.tracks}) > 1):
            self._move_track(sighting, person)

    def _move_track(self, sighting: Sighting, person: Person) -> None:
        if owner := self._owner(sighting):
            owner.tracks.remove(track_of(sighting))
        person.tracks.add(track_of(sighting))
