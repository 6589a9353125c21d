"""The one verdict on whether a person gets a table result.

The cameras' uncertainty must be small enough, and the face must come out as a face can be. The second catches what is
wrong from the first frame on, and so changes no background: swapped eyes, or an image that is upside down.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass

from nico_gaze.people.stereo import Group, Measurement, measure, show_one_moment
from nico_gaze.problems import Cause, Problem

LASTING = 0.5  # seconds of impossible pairs, after which they are no accident
OUT_OF_STEP = 3.0  # seconds after a possible pair, in which a head may just have moved between its two images
LEAST_UP, MOST_SIDEWAYS = -0.1, 0.87  # of a head's axes; nobody at a table hangs upside down or lies on their side


@dataclass(frozen=True)
class Finding:
    sightings: Group  # to read the gaze from
    fits: bool
    measurement: Measurement | None = None
    is_possible: bool | None = None  # of the face's size, where two views of one moment have measured it


class Verdict:
    def __init__(self) -> None:
        self._possible_at = -math.inf
        self._mismatch: tuple[float, float] | None = None  # from when until when all pairs have been impossible
        self._eye_distance = 0.0  # as the last of those had it
        self.begin(0.0, is_located=False, is_believed=True)

    def begin(self, time: float, is_located: bool, is_believed: bool) -> None:
        """For a new frame. `is_believed` is about the cameras' uncertainty."""
        self._time, self._is_located, self._is_believed = time, is_located, is_believed
        self.problems: list[Problem] = []

    def judge(self, faces: Sequence[Group]) -> list[Finding]:
        pairs = [measure(*face) if len(face) == 2 else None for face in faces]
        agree = [len(face) == 1 or show_one_moment(*face) for face in faces]
        self._weigh([(pair, agrees) for pair, agrees in zip(pairs, agree, strict=True) if pair])
        findings = list(map(self._finding, faces, pairs, agree))
        if not all(agree):
            self.problems.append(Problem(Cause.EYES_DISAGREE))
        if self._mismatch and findings and not any(finding.fits for finding in findings):
            detail = f" (the eyes come out {1000 * self._eye_distance:.0f} mm apart)"
            self.problems.append(Problem(Cause.WRONG_ZOOM, detail=detail))
        return findings

    def _weigh(self, pairs: Sequence[tuple[Measurement, bool]]) -> None:
        """Keep a stereo mismatch when one camera drops out, unless it was brief."""
        if self._mismatch:
            first, last = self._mismatch
            if last - first < LASTING <= self._time - last:
                self._mismatch = None
        if any(pair.possible for pair, _ in pairs):
            self._possible_at, self._mismatch = self._time, None
        elif pairs and (any(agrees for _, agrees in pairs) or self._time - self._possible_at >= OUT_OF_STEP):
            self._mismatch = self._mismatch[0] if self._mismatch else self._time, self._time
            self._eye_distance = pairs[0][0].eye_distance

    def _finding(self, face: Group, pair: Measurement | None, agrees: bool) -> Finding:
        left = face[0]
        _, sideways, up = left.head.rotation[2].tolist()
        is_upright = not self._is_located or (up > LEAST_UP and abs(sideways) < MOST_SIDEWAYS)
        if self._is_believed and not is_upright:
            self.problems.append(Problem(Cause.NOT_UPRIGHT))
        is_sound = self._is_believed and is_upright
        if pair and agrees:
            return Finding(face if pair.possible else (left,), is_sound and pair.possible, pair, pair.possible)
        # Results carry the left image's time, so it stands alone against the right, unless it may be frozen.
        fits = is_sound and self._mismatch is None and (agrees or left.is_fresh)
        return Finding((left,), fits, pair if self._mismatch else None)
