"""The participant of a study: whose the code and the profile are, and who cannot be told from them."""

from collections import Counter
from collections.abc import Sequence

from nico_gaze.defaults import as_name
from nico_gaze.errors import GazeError
from nico_gaze.people.gaze import Identity
from nico_gaze.people.life import Status
from nico_gaze.people.person import Person
from nico_gaze.people.primary import PrimaryChoice, is_hidden
from nico_gaze.people.profile import Profile
from nico_gaze.settings import Settings

PASSER_BY = 0.1  # of the longest time as the primary person, under which somebody was only passing


class Participant:
    """What was given at the start goes to the first primary person. Nothing but the user ends a lock."""

    def __init__(self, profile: Profile | None, settings: Settings) -> None:
        self._profile, self._eye_distance = profile, settings.eye_distance
        self._first_code, self._start = as_name(settings.participant), settings.participant_from
        self._is_waiting_to_lock = bool(self._first_code)
        self._choice = PrimaryChoice()
        self._first: Person | None = None  # the first primary person
        self._holder: Person | None = None  # of what was given at the start
        self._primary_frames: Counter[Person] = Counter()  # in the order of their coming
        self.locked: Person | None = None
        self.code = ""

    @property
    def person(self) -> Person | None:
        """Who is primary, or was last."""
        return self.locked or self._choice.person

    def identity(self, person: Person) -> Identity:
        if self.locked is None:
            return Identity.NO_LOCK
        if person is self.locked:
            return Identity.PARTICIPANT
        return Identity.OTHER if person.id in self.locked.companions else Identity.UNCONFIRMED

    def lock(self, person: Person, code: str) -> None:
        self.locked, self.code, self._is_waiting_to_lock = person, code, False
        self._choice.settle_on(person)
        if self._holder is None or code == self._first_code:
            self._first = person
            self._hand_to(person)

    def unlock(self) -> None:
        self.locked, self.code, self._is_waiting_to_lock = None, "", False

    def replace(self, person: Person, by: Person) -> None:
        """They have proved to be one and the same."""
        if self._holder is person:
            self._hand_to(by)
        if self._first is person:
            self._first = by
        if self._choice.person is person:
            self._choice.settle_on(by)
        if person in self._primary_frames:
            self._primary_frames[by] += self._primary_frames.pop(person)

    def choose(self, present: Sequence[Person], seated: Sequence[Person], time: float) -> Person | None:
        """The primary person. Their face may be hidden for a moment, so that no bystander stands in for them."""
        if self.locked:
            return self.locked if self.locked in present or is_hidden(self.locked, present, time) else None
        primary = self._choice.choose(present, seated, time)
        if primary is None or not self._choice.is_settled or time < self._start:
            return primary
        self._count(primary)
        if not self._is_waiting_to_lock:
            self._find_holder(primary, time)
        elif primary.life.status(time) is Status.CONFIRMED:
            self.lock(primary, self._first_code)
        return primary

    def of_recording(self) -> Person:
        """Whom all the frames so far were about."""
        if self.locked:
            return self.locked
        stayed = [person for person in self._stayed() if not person.life.is_picture] or self._stayed()
        if not stayed:
            raise GazeError("nobody was in view")
        if stayed[0] is not max(stayed, key=self._primary_frames.__getitem__):
            raise GazeError(
                f"the people {' and '.join(str(person.id) for person in stayed)} were each primary for long; say who "
                "is meant with --participant, and if they came later, with --participant-from"
            )
        return stayed[0]

    def _stayed(self) -> list[Person]:
        least = PASSER_BY * max(self._primary_frames.values(), default=0)
        return [person for person, frames in self._primary_frames.items() if frames >= least]

    def _count(self, primary: Person) -> None:
        if primary not in self._primary_frames:  # so that a day of visitors does not fill the memory
            self._primary_frames = Counter({person: self._primary_frames[person] for person in self._stayed()[:64]})
        self._primary_frames[primary] += 1

    def _find_holder(self, primary: Person, time: float) -> None:
        """Without a lock, a picture does not count as the first primary person, unless it moves after all."""
        first = self._first = self._first or primary
        holder = self._holder if self._holder and first.life.is_picture else first
        if holder.life.is_picture and holder.life.status(time) is not Status.GONE:
            holder = primary
        self._hand_to(holder)

    def _hand_to(self, person: Person) -> None:
        if person is self._holder:
            return
        if self._holder and (self._profile or self._eye_distance):
            self._holder.take_profile(None)
            self._holder.size.eye_distance = None
        self._holder = person
        if self._profile:
            person.take_profile(self._profile)
        if self._eye_distance:
            person.take_eye_distance(self._eye_distance)
