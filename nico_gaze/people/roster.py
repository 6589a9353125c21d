"""Who is who at each moment: the people in view, the primary one first, and the participant's lock."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace

from nico_gaze.errors import GazeError
from nico_gaze.people.gaze import Identity, PersonGaze, without_eyes
from nico_gaze.people.participant import Participant
from nico_gaze.people.person import Person
from nico_gaze.people.primary import is_hidden
from nico_gaze.people.profile import Profile
from nico_gaze.people.stereo import Group
from nico_gaze.people.tracker import PeopleTracker
from nico_gaze.problems import Cause, Problem
from nico_gaze.scene.workspace import Seat
from nico_gaze.settings import Settings

STILL_FOR_LONG = 10.0  # seconds; a fixation cross is shown for less
CONFIRMING = 1.0  # seconds for which each time in `confirm_at` holds


@dataclass(frozen=True)
class Earlier:
    """Who a newcomer has proved to be."""

    id: int
    identity: Identity
    code: str


def identity_problems(people: Sequence[PersonGaze]) -> Iterator[Problem]:
    if unconfirmed := [str(gaze.id) for gaze in people if gaze.identity is Identity.UNCONFIRMED]:
        yield Problem(Cause.UNCONFIRMED, detail=" or ".join(unconfirmed))


class Roster:
    def __init__(self, tracker: PeopleTracker, profile: Profile | None, settings: Settings) -> None:
        self._tracker, self._settings = tracker, settings
        self.participant = Participant(profile, settings)
        self.earlier: dict[int, Earlier] = {}  # by the newcomer's id, for a second pass
        self._present: list[Person] = []
        self._seated: list[Person] = []
        self._time = 0.0

    def join_the_recognised(self, faces: Sequence[Group]) -> None:
        """Of two who prove to be one, the locked participant keeps their id, and else the earlier does."""
        for newcomer, earlier in filter(None, map(self._tracker.recognised, faces)):
            if newcomer is self.participant.locked:
                self._merge(earlier, newcomer)
            else:
                self._merge(newcomer, earlier)

    def update(self, present: list[Person], seat: Seat | None, time: float) -> dict[Person, PersonGaze]:
        """The primary person comes first. A face that has never moved, beside one that has, is left out."""
        self._present, self._time = present, time
        self._seated = [person for person in present if seat is None or seat.holds(person.last.origin)]
        if any(0 <= time - moment < CONFIRMING for moment in self._settings.confirm_at):
            with suppress(GazeError):  # they then stay unconfirmed, which the results say
                self.confirm()
        primary = self.participant.choose(self._present, self._seated, time)
        self._tracker.forget_the_gone(time, but=self.participant.locked)
        others = [person for person in self._present if person is not primary and not person.life.is_still]
        others.sort(key=lambda person: person.distance)
        return {person: self._gaze_of(person, primary) for person in ([primary, *others] if primary else others)}

    def problems(self, people: Mapping[Person, PersonGaze]) -> Iterator[Problem]:
        yield from identity_problems(list(people.values()))
        if any(person not in people for person in self._present):
            yield Problem(Cause.PICTURE)
        locked = self.participant.locked
        if locked and locked in people and locked.life.is_still and locked.life.movement.watched > STILL_FOR_LONG:
            yield Problem(Cause.STILL_PARTICIPANT)

    def person(self, id: int) -> Person:
        """0 is the primary person, or whoever was that last."""
        found = next((one for one in self._tracker.known if one.id == id), None) if id else self.participant.person
        if found is None:
            raise GazeError(f"nobody has the id {id}" if id else "nobody is in view")
        return found

    def lock(self, code: str, id: int) -> Person:
        """The participant's own code confirms somebody who is unconfirmed."""
        person = self.person(id) if id else self._meant_by(code)
        if code == self.participant.code and self.participant.identity(person) is Identity.UNCONFIRMED:
            participant = self.confirm(person.id)
            participant.tracks = set(person.tracks)  # the face that was locked before may have been another's
            return participant
        self.participant.lock(person, code)
        return person

    def confirm(self, id: int = 0) -> Person:
        locked = self.participant.locked
        if locked is None:
            raise GazeError("no participant is locked")
        person = self.person(id) if id else self._meant_by(self.participant.code)
        if self.participant.identity(person) is Identity.OTHER:
            raise GazeError(f"person {person.id} has been seen beside the participant, so is somebody else")
        if person is not locked:
            self._merge(person, locked)
        return locked

    def _meant_by(self, code: str) -> Person:
        """For a call without an id. It is never somebody who has gone, nor a bystander who stands in for them."""
        participant, current = self.participant, self.participant.person
        if current and (current in self._seated or is_hidden(current, self._present, self._time)):
            return current
        if current and current is participant.locked and current in self._present:
            return current
        candidates = self._seated
        if participant.locked and code == participant.code:
            candidates = [one for one in candidates if participant.identity(one) is Identity.UNCONFIRMED]
        if len(candidates) > 1:
            raise GazeError(f"it could be person {' or '.join(str(one.id) for one in candidates)}; give the id")
        if not candidates:
            raise GazeError("nobody is in view who could be the participant")
        return candidates[0]

    def _merge(self, newcomer: Person, earlier: Person) -> None:
        self._tracker.merge(newcomer, earlier)
        self.participant.replace(newcomer, earlier)
        self._present = [earlier if person is newcomer else person for person in self._present]
        self._seated = [earlier if person is newcomer else person for person in self._seated]
        if self._settings.second_pass:
            self.earlier[newcomer.id] = Earlier(earlier.id, self.participant.identity(earlier), self._code_of(earlier))

    def _code_of(self, person: Person) -> str:
        return self.participant.code if person is self.participant.locked else ""

    def _gaze_of(self, person: Person, primary: Person | None) -> PersonGaze:
        gaze = person.last if person in self._present else without_eyes(person.last)
        if person is primary and not self.participant.locked:
            return gaze
        identity = self.participant.identity(person)
        return replace(gaze, primary=person is primary, participant=self._code_of(person), identity=identity)
