"""A person's profile in ROS: from a file at the start, or from looks that a behaviour asks for."""

import time
from collections import deque

from nico_gaze import advice
from nico_gaze.attention.stage import target_position
from nico_gaze.calibration.person import MAX_MISS, KnownLook, describe, fit_profile
from nico_gaze.errors import GazeError
from nico_gaze.nodes.base import GazeNode
from nico_gaze.nodes.live_objects import objects_of
from nico_gaze.perception.gaze_stage import GazeFrame, GazeStage
from nico_gaze.perception.profile import Profile
from nico_gaze.srv import CalibratePerson
from nico_gaze.yaml_files import as_yaml, parse_yaml, read_yaml

LOOK = 0.5  # seconds
MAX_LOOKS = 30


class Personalisation:
    def __init__(self, node: GazeNode, stage: GazeStage) -> None:
        self._node, self._stage, self._objects = node, stage, node.shared(objects_of)
        if path := node.setting("person_file"):
            stage.personalise(read_yaml(path, Profile), source=path)
        self._recent: deque[tuple[float, GazeFrame]] = deque(maxlen=120)
        self._person = 0
        self._looks: list[KnownLook] = []
        node.create_service(CalibratePerson, "gaze/calibrate_person", self._on_request)

    def notice(self) -> None:
        self._recent.append((time.monotonic(), self._stage.unpersonalised))
        self._node.health.report("profile", advice.PROFILE_LAPSED if self._stage.profile_lapsed else None)

    def _on_request(self, request: CalibratePerson.Request, _: CalibratePerson.Response) -> CalibratePerson.Response:
        try:
            profile, message = self._change(request)
        except GazeError as error:
            return CalibratePerson.Response(message=str(error))
        text = as_yaml(profile) if profile else ""
        return CalibratePerson.Response(
            success=True, message=message, id=self._person, looks=len(self._looks), profile=text
        )

    def _change(self, request: CalibratePerson.Request) -> tuple[Profile | None, str]:
        if not request.target and not request.profile:
            self._stage.personalise(None)
            self._person, self._looks = 0, []
            return None, "No profile applies."
        frames = [frame for heard, frame in self._recent.copy() if time.monotonic() - heard < LOOK and frame.people]
        if not frames:
            raise GazeError("nobody is in view")
        person = frames[-1].people[0].id
        if request.profile:
            looks, message = list[KnownLook](), "The profile applies."
            profile = parse_yaml(request.profile.encode(), Profile, "the profile")
        else:
            earlier = self._looks[-MAX_LOOKS + 1 :] if person == self._person else []
            looks = [*earlier, self._look(frames, person, request.target)]
            profile = fit_profile(looks, self._stage.model.fingerprint)
            message = " ".join(describe(looks, profile))
        self._stage.personalise(profile, person)
        self._person, self._looks = person, looks
        return profile, message

    def _look(self, frames: list[GazeFrame], person: int, target: str) -> KnownLook:
        sightings = []
        for frame in frames:
            gaze = frame.people[0]
            if (position := target_position(target, frame, self._objects.current)) is None:
                raise GazeError(f"`{target}` is neither an object on the table nor `robot`")
            if gaze.id == person and gaze.eyes_usable and gaze.calibration_fits and frame.located:
                sightings.append((gaze, frame.viewpoint, position))
        if len(sightings) < len(frames) / 2:
            raise GazeError("their eyes were shut or hidden, or there is no table result; see /diagnostics")
        if (look := KnownLook.of(sightings)).miss() >= MAX_MISS:
            raise GazeError(f"they were not looking at `{target}`; ask again")
        return look
