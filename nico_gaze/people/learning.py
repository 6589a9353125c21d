"""Learning one person's bias. Their own looks, a prompted look, a hint and a stored profile all feed one belief."""

import math
from collections import deque
from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from nico_gaze.errors import GazeError
from nico_gaze.geometry.arrays import Angles
from nico_gaze.geometry.directions import unit
from nico_gaze.geometry.pose import Pose
from nico_gaze.people.bias import Belief, Evidence
from nico_gaze.people.correction import Correction
from nico_gaze.people.fixations import Fixation
from nico_gaze.people.gaze import PersonGaze
from nico_gaze.people.profile import Profile
from nico_gaze.scene.targets import Targets

MAX_MISS = math.radians(25)  # a prompted look further than this from its target went elsewhere
HINT_TIME = 3.0  # seconds
# The network errs alike whenever somebody looks the same way, so a repeat says little that is new.
SAME_WAY, REMEMBERED_LOOKS = math.radians(5), 24


class Learner:
    def __init__(self, profile: Profile | None = None, keeps_history: bool = False) -> None:
        self._belief = Belief(1 - profile.calibration if profile else 1)
        self.correction = Correction(profile, self._belief.estimate(), True) if profile else Correction()
        self.prompted_looks = 0
        self._fixation: Fixation | None = None
        self._recent: deque[Angles] = deque(maxlen=REMEMBERED_LOOKS)
        self._hint = "", -math.inf
        self._history: list[tuple[float, Evidence]] | None = [] if keeps_history else None

    def notice(self, gaze: PersonGaze, camera: Pose, targets: Targets, stamp: float, learns: bool) -> None:
        """A fixation counts once, and only when it is over, so that it never confirms itself."""
        fixation = self._fixation
        if fixation and fixation.takes(gaze, stamp):
            fixation.add(gaze, camera, targets, stamp)
            return
        self._fixation = Fixation(stamp, stamp, gaze.direction, gaze, camera, targets)
        if fixation and fixation.is_ripe and learns and not fixation.is_spent:
            target, hinted_at = self._hint
            is_hinted = fixation.end > hinted_at and fixation.start < hinted_at + HINT_TIME
            if evidence := fixation.evidence(self._after_profile(fixation), hinted=target if is_hinted else ""):
                self._learn(evidence, fixation.start)

    def hint(self, target: str, stamp: float) -> None:
        self._hint = target, stamp

    def prompt(self, target: str, stamp: float) -> None:
        """They were asked to look at `target`, and do so now."""
        fixation = self._fixation
        if fixation is None or stamp - fixation.end > HINT_TIME / 6:
            raise GazeError("their eyes were shut or hidden, or there is no table result; see /diagnostics")
        position = fixation.targets.position_of(target)
        if position is None:
            raise GazeError(f"`{target}` is neither an object on the table nor `robot`")
        if unit(position - fixation.gaze.origin) @ unit(fixation.total) < math.cos(MAX_MISS):
            raise GazeError(f"they were not looking at `{target}`; ask again")
        evidence = fixation.evidence(self._after_profile(fixation), prompted=target)
        assert evidence
        fixation.is_spent, self.correction = True, replace(self.correction, personalised=True)
        self.prompted_looks += 1
        self._learn(evidence, fixation.start, is_prompted=True)

    def hindsight(self) -> Iterator[tuple[float, Correction]]:
        """Goes on learning, backward through the history: each correction holds from its stamp on."""
        history, self._history = self._history or [], None
        for stamp, evidence in reversed(history):
            yield stamp, self.correction
            self._learn(evidence, stamp)
        yield -math.inf, self.correction

    def _after_profile(self, fixation: Fixation) -> Angles:
        stored = self.correction.stored
        return stored.corrected(fixation.seen) if stored else fixation.seen

    def _learn(self, evidence: Evidence, stamp: float, is_prompted: bool = False) -> None:
        if self._history is not None:
            self._history.append((stamp, evidence))
        repeats = 0
        if self._recent and not is_prompted:
            repeats = np.count_nonzero(np.linalg.norm(np.array(self._recent) - evidence.seen, axis=1) < SAME_WAY)
        self._recent.append(evidence.seen)
        self._belief.update(replace(evidence, novelty=(1 + repeats) ** -1.5))
        self.correction = replace(self.correction, learned=self._belief.estimate())
