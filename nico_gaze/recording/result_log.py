"""A sitting's results, timed from its own first frame."""

import json
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from typing import Any

from nico_gaze.attention.events import Event
from nico_gaze.attention.result import Result
from nico_gaze.media.results import Record, Records, event_record
from nico_gaze.recording.disk import Disk
from nico_gaze.recording.layout import RESULTS
from nico_gaze.recording.ongoing import Ongoing
from nico_gaze.scene.clock import USUAL_PERIOD

SLOWEST_PERIOD = 0.25  # seconds; a longer step between two frames is a pause
SHORTEST_STALL = 0.5  # seconds; less may be an image that was held up on its way
LEAST_STEP = 0.001  # seconds between two frames


class ResultLog:
    """The newest line is held back until the next, because it takes the ends of all that goes on if no more come."""

    def __init__(self, disk: Disk) -> None:
        self._disk = disk
        self._earlier: Sequence[Event] = ()  # than the first frame
        self._records: Records | None = None
        self._held: Record | None = None
        self._origin = 0.0
        self._lead: float | None = None  # of the clock over the pipeline's time
        self._put_in = 0.0  # seconds, for stalls
        self._period = USUAL_PERIOD

    def add(self, result: Result, now: float | None, made_with: Mapping[str, Any]) -> Result:
        """Gives the result with the sitting's times. `now` is the reading of the trials' clock at its moment."""
        self._count_stall(result.time, now)
        if self._records is None:
            self._records, self._origin = Records(False, dict(made_with)), result.time
        events, self._earlier = self._in_own_time([*self._earlier, *result.events]), ()
        result = replace(result, tick=replace(result.tick, time=result.time - self._origin), events=events)
        if self._held:
            step = result.time - self._held["time"]
            self._period = step if step <= SLOWEST_PERIOD else self._period
        self._write_held()
        self._held = self._records.next("", result)
        return result

    @property
    def end(self) -> float:
        """Of the newest frame."""
        return self._held["time"] + self._period if self._held else 0.0

    @property
    def origin(self) -> float | None:
        """The pipeline's time at the sitting's 0; None before the first frame."""
        return self._origin if self._held else None

    def add_events(self, events: Sequence[Event]) -> None:
        """That come with no frame: the starts of what goes on already, and the ends when the frames stop."""
        if self._held is None:
            self._earlier = [*self._earlier, *events]
        elif events:
            self._held.setdefault("events", []).extend(map(event_record, self._in_own_time(events)))

    def close(self, ongoing: Ongoing) -> None:
        if self._held:
            self.add_events(ongoing.ends(self._origin + self.end, self._held["stamp"] + self._period))
        self._write_held()

    def _count_stall(self, time: float, now: float | None) -> None:
        """A camera may stop, and go on with its old stamps. The trials go on meanwhile, and so must our time.

        If its frames then catch up, they were only held up, and the time that was put in is taken out again.
        """
        if now is None:
            return
        lead = now - time
        change = 0.0 if self._lead is None else lead - self._lead
        if change > SHORTEST_STALL:
            self._origin, self._put_in = self._origin - change, self._put_in + change
        elif self._put_in and self._held:
            step = time - self._origin - self._held["time"]
            taken_out = max(min(-change, self._put_in, step - LEAST_STEP), 0.0)
            self._origin, self._put_in = self._origin + taken_out, self._put_in - taken_out
            lead -= change + taken_out  # so that only a new low counts, and jitter does not wear the stall away
        self._lead = lead

    def _in_own_time(self, events: Iterable[Event]) -> list[Event]:
        """What happened before the first frame is put there."""
        shifted = []
        for event in events:
            early = max(self._origin - event.time, 0.0)
            shifted.append(replace(event, time=max(event.time - self._origin, 0.0), stamp=event.stamp + early))
        return shifted

    def _write_held(self) -> None:
        if self._held:
            self._disk.append(RESULTS, json.dumps(self._held, separators=(",", ":")).encode() + b"\n")
