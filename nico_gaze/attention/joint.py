"""Joint attention: what the robot looks at, and who follows whom."""

import math
from collections import deque
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from nico_gaze.attention.events import Event, EventKind
from nico_gaze.capture import Tick
from nico_gaze.defaults import Camera, as_name
from nico_gaze.geometry.directions import unit
from nico_gaze.geometry.pose import Pose
from nico_gaze.scene.targets import Kind, Target, Targets
from nico_gaze.scene.workspace import ROBOT

AIMED = math.radians(7)  # between the head's axis and a target
RESTING = 0.25  # seconds for which the head must stay on a target; one that it sweeps past is no look
EYE_CONTACT = {
    EventKind.LOOK_STARTED: EventKind.EYE_CONTACT_STARTED,
    EventKind.LOOK_ENDED: EventKind.EYE_CONTACT_ENDED,
}


class _Look(NamedTuple):
    target: str
    onset: float


def _aimed_at(cameras: Mapping[Camera, Pose], targets: Targets) -> str:
    axis = unit(sum(camera.rotation[:, 2] for camera in cameras.values()))
    offsets = targets.positions - Target.of_robot(cameras).position
    cosines = offsets @ axis / (np.linalg.norm(offsets, axis=1) + 1e-6)
    nearest = targets.each[int(cosines.argmax())]
    return nearest.name if cosines.max() > math.cos(AIMED) and nearest.kind is Kind.OBJECT else ""


class JointAttention:
    def __init__(self) -> None:
        self._told: deque[tuple[str, float | None]] = deque(maxlen=1)  # from another thread
        self._is_told = False
        self._robot = self._head = _Look("", -math.inf)
        self._looks: dict[int, _Look] = {}
        self._shared: dict[int, _Look] = {}

    @property
    def robot_target(self) -> str:
        return self._robot.target

    def tell(self, target: str, stamp: float | None) -> None:
        self._told.append((as_name(target), stamp))

    def watch_robot(self, cameras: Mapping[Camera, Pose] | None, targets: Targets, tick: Tick) -> None:
        """`cameras` are None unless they are on a neck, whose pose is known. What the robot is told comes first."""
        if self._told:
            target, stamp = self._told.pop()
            self._is_told = bool(target)
            if target != self._robot.target:
                self._robot = _Look(target, tick.time if stamp is None else tick.time_at(stamp))
        aimed_at = _aimed_at(cameras, targets) if cameras else ""
        if aimed_at != self._head.target:
            self._head = _Look(aimed_at, tick.time)
        has_settled = not aimed_at or tick.time - self._head.onset >= RESTING
        if not self._is_told and has_settled and aimed_at != self._robot.target:
            self._robot = self._head

    def enrich(self, looks: Sequence[Event]) -> list[Event]:
        """The starts and ends of looks, with the eye contact and the shared attention that they make."""
        events = []
        for event in looks:
            if event.kind is EventKind.LOOK_STARTED:
                self._looks[event.person] = _Look(event.target, event.time)
            else:
                del self._looks[event.person]
                events += self._part(event.person, event.time)
            events.append(event)
            if event.target == ROBOT:
                events.append(replace(event, kind=EYE_CONTACT[event.kind]))
        for person, look in self._looks.items():
            if look.target != self._robot.target:
                events += self._part(person, self._robot.onset)
            elif person not in self._shared:
                onset, lead = max(look.onset, self._robot.onset), look.onset - self._robot.onset
                self._shared[person] = _Look(look.target, onset)
                leader = "robot" if lead >= 0 else "person"
                events.append(Event(EventKind.SHARED_ATTENTION_STARTED, person, look.target, onset, leader, abs(lead)))
        return events

    def _part(self, person: int, time: float) -> list[Event]:
        shared = self._shared.pop(person, None)
        return (
            [Event(EventKind.SHARED_ATTENTION_ENDED, person, shared.target, max(time, shared.onset))] if shared else []
        )
