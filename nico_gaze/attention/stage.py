"""The attention stage: from gaze rays and probabilities to table points, looks and events."""

import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace

from nico_gaze.attention.events import Event
from nico_gaze.attention.hands.stage import HandStage
from nico_gaze.attention.history import History
from nico_gaze.attention.joint import JointAttention, head_axis
from nico_gaze.attention.looking_back import in_frame, look_at
from nico_gaze.attention.presence import Presence
from nico_gaze.attention.result import PersonResult, Result
from nico_gaze.attention.selection import Selector
from nico_gaze.attention.table import point_on, project_on_table
from nico_gaze.capture import Tick
from nico_gaze.defaults import Camera
from nico_gaze.geometry.pose import Pose
from nico_gaze.people.gaze import PersonGaze
from nico_gaze.people.observer import judge_alone
from nico_gaze.people.stage import Gazes
from nico_gaze.people.surroundings import NO_WORKSPACE, NOWHERE, Surroundings
from nico_gaze.scene.aiming import Aim
from nico_gaze.scene.hands import Hand
from nico_gaze.scene.rig import Rig
from nico_gaze.scene.targets import NO_TARGETS, Targets
from nico_gaze.settings import Settings

GRACE = 0.3  # seconds for which a person who drops out of view keeps their target
LONGEST_PERIOD = 2.0  # seconds between two frames, beyond which a look does not go on


class AttentionStage:
    def __init__(self, rig: Rig, settings: Settings) -> None:
        self._rig, self._settings = rig, settings
        self._selectors: dict[int, Selector] = {}
        self._presence = Presence()
        self.hands = HandStage(rig, settings)
        self.joint = JointAttention()
        self.history = History(settings, lambda: rig.workspace.listed_names if rig.workspace else ())
        self._primary: int | None = None
        self._tick = Tick(0.0, -math.inf, 0.0)  # the newest
        self._cameras: Mapping[Camera, Pose] = {}  # at that tick, in the workspace's frame
        self._newest: Result | None = None  # that showed where people are

    def finish(self) -> list[Event]:
        """End all that goes on, and start afresh."""
        self._primary = None
        looks = self.joint.enrich(self._end(list(self._selectors)))
        return self._stamped(looks + self.hands.finish() + self._presence.finish())

    def attend(
        self,
        gazes: Gazes,
        objects: Targets,
        unnamed: Targets = NO_TARGETS,
        around: Surroundings | None = None,
        hands: Sequence[Hand] = (),
    ) -> Result:
        """`around` is for a moment that the rig has left behind."""
        ended = self.finish() if gazes.has_jumped else []  # by the old stamps, so that no look ends before it began
        objects, unnamed = (objects, unnamed) if gazes.located else (NO_TARGETS, NO_TARGETS)
        around = around or self._surroundings(gazes, objects)
        fixed = around.targets
        self._cameras = gazes.cameras if gazes.located else {}
        self.joint.watch_robot(head_axis(self._rig, self._cameras, fixed), fixed, gazes.tick)
        events = self._comings_and_goings(gazes, fixed)

        people, looks = [], []
        for gaze in gazes.people:
            if fixed.each and gaze.calibration_fits:
                people.append(self._attend_person(gaze, gazes, around.for_person(gaze.id, gazes.people, unnamed)))
                looks += self._selectors[gaze.id].take_events()
            else:
                people.append(PersonResult(**vars(gaze)))
        events += self.joint.enrich(looks)
        meant, gestures = self.hands.attend(hands, gazes, around, unnamed)
        if people:
            self._primary = people[0].id if people[0].primary else None
        faces = {gaze.id: gaze.origin for gaze in gazes.people if gaze.calibration_fits}
        result = Result(
            tick=gazes.tick,
            frame_id=gazes.frame_id,
            located=gazes.located,
            cameras=gazes.cameras,
            people=people,
            problems=gazes.problems,
            corrections=gazes.corrections,
            scene=objects,
            targets=fixed.with_faces(faces) if len(faces) > 1 else fixed,
            attended=self._selectors[self._primary].answer.target if self._primary in self._selectors else None,
            events=ended + self._stamped(events + gestures),
            robot_target=self.joint.robot_target,
            unnamed=unnamed,
            hands=meant,
        )
        if result.located and people:
            self._newest = result
        self.history.see(result)
        return result

    def look_at(
        self, target: str, keep_face: bool, objects: Targets, frame_id: str = "", now: float | None = None
    ) -> Aim:
        """Without a `frame_id`, it is the neck's angles that are wanted. `now` is for a head that has moved on."""
        aim = look_at(target, keep_face, self._rig, objects, self._newest, needs_angles=not frame_id)
        stamps = [self._tick.stamp] if now is None else [now, self._tick.stamp]
        return in_frame(aim, frame_id or aim.frame_id, self._rig, self._cameras, stamps)

    def _stamped(self, events: Iterable[Event]) -> list[Event]:
        return [replace(event, stamp=self._tick.stamp_at(event.time)) for event in events]

    def _surroundings(self, gazes: Gazes, objects: Targets) -> Surroundings:
        if gazes.located:
            return Surroundings.of(self._rig, gazes.cameras, objects, gazes.corrections)
        return NOWHERE if self._rig.workspace else NO_WORKSPACE

    def _comings_and_goings(self, gazes: Gazes, targets: Targets) -> list[Event]:
        ends = self._end(self._lapsed(gazes) if targets.each else list(self._selectors))
        events = self.joint.enrich(ends) if ends else []
        ids, self._tick = [gaze.id for gaze in gazes.people], gazes.tick
        return events + self._presence.leavers(ids, gazes.time) + self._presence.arrivals(ids, gazes.time)

    def _lapsed(self, gazes: Gazes) -> list[int]:
        """The people whose looks cannot go on."""
        if gazes.time - self._tick.time > LONGEST_PERIOD:
            return list(self._selectors)
        fits = {gaze.id: gaze.calibration_fits for gaze in gazes.people}

        def goes_on(id: int, last_seen: float) -> bool:
            if id in fits and last_seen == self._tick.time:  # a slow camera is no drop-out
                return fits[id]
            return fits.get(id, True) and gazes.time - last_seen <= GRACE

        return [id for id, selector in self._selectors.items() if not goes_on(id, selector.last_seen)]

    def _end(self, ids: Iterable[int]) -> list[Event]:
        events = []
        for id in ids:
            selector = self._selectors.pop(id)
            selector.end()
            events += selector.take_events()
        return events

    def _attend_person(self, gaze: PersonGaze, gazes: Gazes, around: Surroundings) -> PersonResult:
        if gaze.id not in self._selectors:
            self._selectors[gaze.id] = Selector(gaze.id, self._settings)
        selector, workspace, targets = self._selectors[gaze.id], self._rig.workspace, around.targets
        point, covariance, target_point = None, None, None
        if gaze.shows_a_look and gaze.probabilities.keys() != targets.answers:
            # There is no workspace, or the estimate is a lab's own, or its process has not heard of these targets.
            gaze = replace(gaze, probabilities=judge_alone(gaze, gazes.viewpoint, around))
        selector.see(gaze, gazes.time, targets.answers)
        if gaze.eyes_usable and workspace:
            point, covariance = project_on_table(gaze, workspace.table)
        if gaze.eyes_usable and selector.answer.target in targets.ids:
            target = targets.each[targets.ids.index(selector.answer.target)]
            target_point = point_on(gaze, target) if target.is_flat else None
        fields = dict(vars(gaze))
        fields["probabilities"] = selector.probabilities  # a blink keeps the last ones
        return PersonResult(
            **fields,
            state=selector.answer.state,
            attended=selector.answer.target,
            probability=selector.probabilities.get(selector.answer.target, 0.0),
            dwell=selector.dwell,
            table_point=point,
            table_covariance=covariance,
            target_point=target_point,
        )
