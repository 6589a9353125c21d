"""`gaze/calibrate_person`: a profile from looks that a behaviour asks for."""

import time
from collections import deque
from collections.abc import Callable

from nico_gaze.calibration.person import MAX_MISS, KnownLook, describe, fit_profile
from nico_gaze.errors import GazeError
from nico_gaze.geometry.arrays import Vector
from nico_gaze.nodes.base import GazeNode, Part
from nico_gaze.people.profile import Profile
from nico_gaze.people.stage import Gazes, PeopleStage
from nico_gaze.scene.targets import Target
from nico_gaze.scene.workspace import ROBOT
from nico_gaze.srv import CalibratePerson
from nico_gaze.yaml_files import as_yaml, parse_yaml

LOOK = 0.5  # seconds
MAX_LOOKS, MAX_PEOPLE = 30, 16


class Personalisation(Part):
    def __init__(self, node: GazeNode, people: PeopleStage, position_of: Callable[[str], Vector | None]) -> None:
        """`position_of` places an object by its id."""
        super().__init__(node)
        self._people, self._position_of = people, position_of
        self._recent: deque[tuple[float, Gazes]] = deque(maxlen=120)
        self._looks: dict[int, list[KnownLook]] = {}  # by person
        self._primary = 0
        self.serve(CalibratePerson, "gaze/calibrate_person", self._on_request)

    def notice(self, gazes: Gazes) -> None:
        if gazes.people:
            self._primary = gazes.people[0].id
            self._recent.append((time.monotonic(), gazes))

    def _on_request(self, request: CalibratePerson.Request, _: CalibratePerson.Response) -> CalibratePerson.Response:
        person = self._primary
        try:
            profile, looks, message = self._profile_for(person, request)
            self._people.give_profile(person, profile)
        except GazeError as error:
            return CalibratePerson.Response(message=str(error))
        self._looks = dict(list(self._looks.items())[-MAX_PEOPLE:]) | {person: looks}
        if profile is None:
            return CalibratePerson.Response(success=True, message=message)
        text = as_yaml(profile)
        return CalibratePerson.Response(success=True, message=message, id=person, looks=len(looks), profile=text)

    def _profile_for(
        self, person: int, request: CalibratePerson.Request
    ) -> tuple[Profile | None, list[KnownLook], str]:
        if not request.target and not request.profile:
            return None, [], "No profile applies."
        moments = [gazes for heard, gazes in self._recent.copy() if time.monotonic() - heard < LOOK]
        if not moments:
            raise GazeError("nobody is in view")
        if request.profile:
            return parse_yaml(request.profile.encode(), Profile, "the profile"), [], "The profile applies."
        looks = [*self._looks.get(person, []), self._look(moments, person, request.target)][-MAX_LOOKS:]
        profile = fit_profile(looks, self._people.model.fingerprint)
        return profile, looks, " ".join(describe(looks, profile))

    def _look(self, moments: list[Gazes], person: int, target: str) -> KnownLook:
        sightings = []
        for gazes in moments:
            gaze = gazes.people[0]
            position = Target.of_robot(gazes.cameras).position if target == ROBOT else self._position_of(target)
            if position is None:
                raise GazeError(f"`{target}` is neither an object on the table nor `robot`")
            if gaze.id == person and gaze.eyes_usable and gaze.calibration_fits and gazes.located:
                sightings.append((gaze, gazes.viewpoint, position))
        if len(sightings) < len(moments) / 2:
            raise GazeError("their eyes were shut or hidden, or there is no table result; see /diagnostics")
        look = KnownLook.of(sightings)
        if look.miss() >= MAX_MISS:
            raise GazeError(f"they were not looking at `{target}`; ask again")
        return look
