"""Watching one person: each frame is judged by the belief about them, and each finished fixation teaches it."""

import math
from collections import deque
from dataclasses import dataclass

from nico_gaze.errors import GazeError
from nico_gaze.geometry.directions import unit
from nico_gaze.geometry.pose import Pose
from nico_gaze.people.belief import Belief
from nico_gaze.people.bias import Bias
from nico_gaze.people.fixations import LIDS_RISE, WHOLE_BLINK
from nico_gaze.people.gaze import PersonGaze, Probabilities, sight_frame
from nico_gaze.people.likelihood import REACH, Reading
from nico_gaze.people.places import Place
from nico_gaze.people.profile import Profile
from nico_gaze.people.surroundings import Surroundings

SHORTEST_FIXATION = 0.2  # seconds
HINT_TIME = 3.0  # seconds
RELEASE_TIME = 2.0  # seconds after which a hand on the same object makes a new grasp
EYES_LEAD = 0.5  # seconds before a grasp is known, at which the eyes are on its object


@dataclass(frozen=True)
class _Fixation:
    """A fixation, by its newest frame."""

    reading: Reading
    time: float
    hinted: str

    @property
    def number(self) -> int:
        return self.reading.gaze.fixation.number

    @property
    def start(self) -> float:
        return self.time - self.reading.gaze.fixation.length


class Observer:
    def __init__(self, profile: Profile | None = None, keeps_history: bool = False) -> None:
        self._start = Bias.of_profile(profile)
        self._belief = Belief(self._start)
        self._has_profile = profile is not None
        self.prompted_looks = 0
        self._prompted: tuple[int, str] | None = None  # the last prompt's fixation and target
        self._rest: _Fixation | None = None
        self._time = -math.inf
        self._hint = "", -math.inf
        self._grasped: dict[str, float] = {}  # when their hands were last on each object
        self._learned: deque[tuple[_Fixation, Place]] = deque(maxlen=4)  # the last few
        self._guiding: tuple[int, str] | None = None  # the fixation that has led a hand, while it goes on
        self._history: list[_Fixation] | None = [] if keeps_history else None

    @property
    def bias(self) -> Bias:
        return self._belief.bias

    def judge(self, gaze: PersonGaze, camera: Pose, around: Surroundings, time: float, learns: bool) -> PersonGaze:
        """The gaze without the person's bias, and with the probability of each target."""
        sight, probabilities = sight_frame(gaze.origin, camera), {}
        if around.targets.each and gaze.calibration_fits and gaze.shows_a_look:
            reading = Reading(gaze, sight, around)
            self._notice(_Fixation(reading, time, self._hinted(gaze, time)), learns)
            probabilities = around.targets.by_name(self._belief.probabilities(reading))
        if learns:
            self._notice_grasp(around.grasped, time)
        self._time = time
        personalised = self._has_profile or self.prompted_looks > 0
        return self.bias.apply(gaze, sight, probabilities=probabilities, personalised=personalised, as_read=gaze)

    def forget_looks(self) -> None:
        """What was learned through another lens holds that lens's error. A profile that was given stays."""
        self._belief, self._rest = Belief(self._start), None
        self.prompted_looks, self._prompted = 0, None
        self._learned.clear()

    def hint(self, target: str, time: float) -> None:
        """It counts when the next fixation is over, so that it does not tip the look that a study may be measuring."""
        self._hint = target, time

    def prompt(self, target: str, time: float) -> None:
        """They were asked to look at `target`, and do so now."""
        if self._rest is None or time - self._rest.time > WHOLE_BLINK + LIDS_RISE:
            raise GazeError("their eyes were shut or hidden, or there is no table result; see /diagnostics")
        reading = self._rest.reading
        position = reading.targets.position_of(target)
        if position is None:
            raise GazeError(f"`{target}` is neither an object on the table nor `robot`")
        if unit(position - reading.gaze.origin) @ reading.gaze.direction < math.cos(REACH):
            raise GazeError(f"they were not looking at `{target}`; ask again")
        look = reading.gaze.fixation.number, target
        if look != self._prompted:  # asking again during one look adds no evidence
            self._belief.prompt(reading, target)
            self._prompted = look
            self.prompted_looks += 1

    def rewind(self) -> None:
        """Goes on learning, backward through the history, so that the recording's start is judged with all of it."""
        history, self._history = self._history or [], None
        for rest in reversed(history):
            self._belief.learn(rest.reading, rest.hinted)
        self._rest, self._hint = None, ("", -math.inf)
        self._grasped, self._guiding = {}, None
        self._learned.clear()

    def _hinted(self, gaze: PersonGaze, time: float) -> str:
        target, hinted_at = self._hint
        return target if time - gaze.fixation.length < hinted_at + HINT_TIME else ""

    def _notice_grasp(self, targets: frozenset[str], time: float) -> None:
        """People look at a thing as they take hold of it, and not while they keep it."""
        new = [target for target in targets if time - self._grasped.get(target, -math.inf) > RELEASE_TIME]
        self._grasped |= dict.fromkeys(targets, time)
        if len(new) != 1:
            return
        (target,), then = new, time - EYES_LEAD
        if self._rest and self._rest.start <= then <= self._rest.time:
            self._guiding = self._rest.number, target
        for rest, place in self._learned:
            if rest.start <= then <= rest.time:
                self._belief.grasp(place, rest.reading, target)

    def _notice(self, rest: _Fixation, learns: bool) -> None:
        """A fixation counts once, and only when it is over, so that it never confirms itself."""
        last, self._rest = self._rest, rest
        if not learns or last is None or last.number == rest.number:
            return
        period = rest.time - self._time  # for which its last frame stands
        if last.reading.gaze.fixation.length + period >= SHORTEST_FIXATION:
            place = self._belief.learn(last.reading, last.hinted)
            self._learned.append((last, place))
            if self._guiding and self._guiding[0] == last.number:
                self._belief.grasp(place, last.reading, self._guiding[1])
            if self._history is not None:
                self._history.append(last)


def judge_alone(gaze: PersonGaze, camera: Pose, around: Surroundings) -> Probabilities:
    """For a gaze about whose person nothing is learned. Its own sigmas are then the whole doubt."""
    reading = Reading(gaze, sight_frame(gaze.origin, camera), around)
    return around.targets.by_name(Belief(Bias.within(reading.sigma)).probabilities(reading))
