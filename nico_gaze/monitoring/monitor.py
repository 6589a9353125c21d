"""What a pipeline has made lately, kept for whoever asks from another thread."""

import math
import threading
import time
from collections import deque
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace

from nico_gaze.attention.result import Result
from nico_gaze.capture import Capture, Shot
from nico_gaze.defaults import Camera
from nico_gaze.problems import Problem
from nico_gaze.scene.rig import SAMPLE_STEP

STALE = 1.0  # seconds after which a result no longer stands for the present
LOOKS_SPAN = 30.0  # seconds
RATE_SPAN = 3.0  # seconds over which the frames are counted
PROBLEM_SPAN = 3.0  # seconds for which a problem of one frame stays, so that it can be read


@dataclass(frozen=True)
class RecentLook:
    """Of the primary person."""

    target: str
    start: float
    end: float


@dataclass(frozen=True)
class Snapshot:
    """Its times are seconds from now, so none is above 0. Once the frames have stopped, it has no result."""

    result: Result | None
    capture: Capture | None
    age: float  # of the newest result; infinite before the first
    rate: float | None  # results a second, once they have come for long enough to tell
    unchanged: Mapping[Camera, float]  # seconds for which each camera has repeated one picture
    problems: Sequence[Problem]
    looks: Sequence[RecentLook]


class Monitor:
    """`see` draws and copies nothing, so it costs a frame next to no time."""

    def __init__(self, clock: Callable[[], float] = time.monotonic) -> None:
        self._clock, self._lock = clock, threading.Lock()
        self._result: Result | None = None
        self._capture: Capture | None = None
        self._seen = self._pictured = self._running_since = -math.inf
        self._arrivals: deque[float] = deque()
        self._samples: dict[Camera, tuple[bytes, float]] = {}  # of each camera's picture, and when it first came
        self._problems: dict[str, tuple[Problem, float]] = {}
        self._looks: deque[RecentLook] = deque()

    def see(self, result: Result, capture: Capture | None) -> None:
        now = self._clock()
        with self._lock:
            if now - self._seen > STALE:
                self._running_since = now
            self._note_look(result, now)
            self._result, self._seen = result, now
            self._arrivals.append(now)
            while now - self._arrivals[0] > RATE_SPAN:
                self._arrivals.popleft()
            self._problems.update((problem.key, (problem, now)) for problem in result.problems)
            self._problems = {key: kept for key, kept in self._problems.items() if now - kept[1] < PROBLEM_SPAN}
            if capture:
                self._capture, self._pictured = capture, now
                self._samples = {shot.camera: self._sample_of(shot, now) for shot in capture.shots}

    def forget_problems(self) -> None:
        """For when their cause has just been changed."""
        with self._lock:
            self._problems = {}

    def snapshot(self) -> Snapshot:
        with self._lock:
            now = self._clock()
            looks = [RecentLook(look.target, look.start - now, look.end - now) for look in self._looks]
            looks = [replace(look, start=max(look.start, -LOOKS_SPAN)) for look in looks if look.end > -LOOKS_SPAN]
            age = now - self._seen
            if age > STALE:
                return Snapshot(None, None, age, None, {}, [], looks)
            return Snapshot(
                self._result,
                self._capture if now - self._pictured <= STALE else None,
                age,
                self._rate(),
                {camera: self._pictured - since for camera, (_, since) in self._samples.items()},
                [problem for problem, _ in self._problems.values()],
                looks,
            )

    def _rate(self) -> float | None:
        if self._seen - self._running_since < RATE_SPAN:
            return None
        return (len(self._arrivals) - 1) / (self._seen - self._arrivals[0])

    def _sample_of(self, shot: Shot, now: float) -> tuple[bytes, float]:
        sample, earlier = shot.image[::SAMPLE_STEP, ::SAMPLE_STEP].tobytes(), self._samples.get(shot.camera)
        return earlier if earlier and earlier[0] == sample else (sample, now)

    def _note_look(self, result: Result, now: float) -> None:
        while self._looks and now - self._looks[0].end > LOOKS_SPAN:
            self._looks.popleft()
        if not result.attended:
            return
        last = self._looks[-1] if self._looks else None
        if last and last.target == result.attended and last.end == self._seen and now - self._seen <= STALE:
            self._looks[-1] = replace(last, end=now)
        else:
            self._looks.append(RecentLook(result.attended, now, now))
