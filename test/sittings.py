"""Recording invented gazes, through the real attention stage and recorder."""

from dataclasses import replace

from studies import POINTS, WORKSPACE
from support import gaze_at, tick

from nico_gaze.people.gaze import Identity
from nico_gaze.people.stage import Gazes
from nico_gaze.recording.recorder import Recorder
from nico_gaze.stages import Stage, Stages, Work

RATE = 20
FIRST_STAMP = 1000


class Lab:
    """Its clock stands at the newest frame's stamp, plus `delay`."""

    def __init__(self, has_clock=True):
        self.stages = Stages({}, WORKSPACE, stages={Stage.ATTENTION})
        self.frames, self.delay, self.code = 0, 0.0, ""
        self.person = 1  # the id of whoever is shown
        self.lag = 0.0  # of the stamps behind the clock
        self.recorder = Recorder(self.stages, lambda: self.stages.made_with, self.now if has_clock else lambda: None)

    def now(self):
        return FIRST_STAMP + (self.frames - 1) / RATE + self.lag + self.delay

    def look(self, target, seconds, miss=lambda frame: (0, 0, 0)):
        """`gone` shows nobody."""
        for _ in range(round(seconds * RATE)):
            people = []
            if target != "gone":
                gaze = gaze_at(
                    [sum(pair) for pair in zip(POINTS[target], miss(self.frames), strict=True)], id=self.person
                )
                identity = Identity.PARTICIPANT if self.code else Identity.NO_LOCK
                people.append(replace(gaze, participant=self.code, identity=identity))
            now = tick(self.frames / RATE, FIRST_STAMP)
            gazes = Gazes(now, "table", True, WORKSPACE.fixed_poses, people, ())
            self.recorder.see(self.stages.run(Work(now, now.stamp, gazes=gazes)).result, None, now.stamp + self.lag)
            self.frames += 1
