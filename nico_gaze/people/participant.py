"""The participant of a study: the primary person, with the code and the profile that were given for them."""

from collections.abc import Collection

from nico_gaze.people.person import Person
from nico_gaze.people.primary import PrimaryChoice
from nico_gaze.people.profile import Profile
from nico_gaze.scene.workspace import Seat
from nico_gaze.settings import Settings


class Participant:
    """What was given at the start goes to the first primary person. It moves on only if that proves to be a poster."""

    def __init__(self, profile: Profile | None, settings: Settings) -> None:
        self._profile, self._code, self._eye_distance = profile, settings.participant, settings.eye_distance
        self._choice = PrimaryChoice()
        self._holder: Person | None = None

    @property
    def person(self) -> Person | None:
        return self._choice.person

    def lock(self, person: Person, code: str) -> None:
        """An empty code lets the primary person change again."""
        if self._choice.person:
            self._choice.person.code = ""
        person.code, self._code = code, ""
        self._choice.lock(person if code else None)

    def choose(self, present: Collection[Person], seat: Seat | None, time: float) -> Person | None:
        holder = self._holder
        if holder in present and holder and not holder.is_credible and any(other.is_credible for other in present):
            holder.code, self._holder = "", None
            holder.take_profile(None)
            self._choice.lock(None)
        primary = self._choice.choose(present, seat, time)
        if primary and self._holder is None:
            self._holder = primary
            if self._profile:
                primary.take_profile(self._profile)
            if self._eye_distance:
                primary.take_eye_distance(self._eye_distance)
            if self._code:
                primary.code = self._code
                self._choice.lock(primary)
        return primary
