"""From the hands that were seen to what they mean."""

import math
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from nico_gaze.attention.events import Event
from nico_gaze.attention.hands.gestures import read_gestures
from nico_gaze.attention.hands.owners import is_robots, owner_odds, owners
from nico_gaze.attention.hands.track import HandTrack
from nico_gaze.people.stage import Gazes
from nico_gaze.people.surroundings import Surroundings
from nico_gaze.scene.hands import Hand, HandResult
from nico_gaze.scene.rig import Rig
from nico_gaze.scene.targets import Targets
from nico_gaze.scene.workspace import ROBOT
from nico_gaze.settings import Settings

GRACE = 0.35  # seconds for which a hand that is not seen keeps its gesture
UP_ON_TABLE, UP_IN_PICTURE = np.array([0.0, 0.0, 1.0]), np.array([0.0, -1.0, 0.0])
STALE = 1.5  # seconds, beyond which a look is of another moment, as when the camera has stopped


class HandStage:
    """A look at the hands is judged once. The frames between two looks repeat its results."""

    def __init__(self, rig: Rig, settings: Settings) -> None:
        self._rig, self._settings = rig, settings
        self._tracks: dict[int, HandTrack] = {}
        self._results: dict[int, HandResult] = {}
        self._judged: Sequence[Hand] | None = None
        self._arrived: dict[int, float] = {}  # when each hand's newest look was judged
        self._in_last_look: set[int] = set()
        self._time = -math.inf  # of the frame before

    def forget(self) -> None:
        """The next frame ends every gesture, as another workspace must."""
        self._arrived = dict.fromkeys(self._arrived, -math.inf)

    def finish(self) -> list[Event]:
        self._time = -math.inf
        return self._end(list(self._tracks))

    def attend(
        self, hands: Sequence[Hand], gazes: Gazes, around: Surroundings, unnamed: Targets
    ) -> tuple[list[HandResult], list[Event]]:
        events = self._end([id for id, result in self._results.items() if self._is_over(result, gazes, around)])
        if hands is not self._judged:
            fresh = self._of_people(hands, gazes, around) if self._is_placed(gazes) else []
            self._in_last_look = {hand.id for hand in fresh}
            if fresh:
                events += self._judge(fresh, gazes, replace(around, targets=around.targets + unnamed))
        self._judged, self._time = hands, gazes.time
        in_view = {person.id for person in gazes.people}
        results = self._results.values()
        return [hand if hand.person in in_view else replace(hand, person=None) for hand in results], events

    def _is_placed(self, gazes: Gazes) -> bool:
        """Whether the results are in the frame that hands are found in."""
        return gazes.located or self._rig.workspace is None

    def _is_over(self, hand: HandResult, gazes: Gazes, around: Surroundings) -> bool:
        """A hand that a slow look is still to come for has more time than one that a look has missed."""
        patience = STALE if hand.id in self._in_last_look else GRACE
        is_void = hand.target not in around.targets.answers or not self._is_placed(gazes)
        return is_void or gazes.time - self._arrived[hand.id] > patience

    def _of_people(self, hands: Sequence[Hand], gazes: Gazes, around: Surroundings) -> list[Hand]:
        robot = around.targets.position_of(ROBOT) if gazes.located else None
        fresh = [hand for hand in hands if abs(gazes.stamp - hand.stamp) < STALE]
        return [hand for hand in fresh if robot is None or not is_robots(hand, robot)]

    def _judge(self, hands: Sequence[Hand], gazes: Gazes, around: Surroundings) -> list[Event]:
        table = self._rig.workspace.table if self._rig.workspace else None
        people = [person for person in gazes.people if person.calibration_fits]
        for hand in hands:
            time = gazes.tick.time_at(hand.stamp)
            if hand.id not in self._tracks:
                self._tracks[hand.id] = HandTrack(hand, time - (gazes.time - self._time))
            track = self._tracks[hand.id]
            track.path.see(hand, time)
            gestures = read_gestures(hand, track.path, around, table)
            track.see(hand, gestures, owner_odds(hand, people, UP_ON_TABLE if table else UP_IN_PICTURE), time)
            self._arrived[hand.id] = gazes.time
        persons, events = owners({hand.id: self._tracks[hand.id].owner_odds for hand in hands}), []
        for hand in hands:
            result, own = self._tracks[hand.id].answer(persons.get(hand.id), self._settings.min_probability)
            self._results[hand.id] = result
            events += own
        return events

    def _end(self, ids: Sequence[int]) -> list[Event]:
        events = []
        for id in ids:
            track = self._tracks.pop(id)
            del self._results[id], self._arrived[id]
            events += track.end(track.time)
        return events
