"""Whether a wait saw enough to say that somebody did not look."""

from collections import defaultdict
from collections.abc import Set

from nico_gaze.attention.result import PersonResult
from nico_gaze.attention.selection import State

LONGEST_FRAME = 0.3  # seconds that one result stands for; a look can fit into a longer gap
SHORTEST_OUTAGE = 1.0  # seconds without an image, from which the camera has failed
SHORTEST_AMBIGUOUS_LOOK = 0.3  # seconds; the answer is ambiguous for less than this at every change of target
POSSIBLE = 0.2  # the probability from which an ambiguous look may be at a wanted target

NO_IMAGE = "no image came"
UNREADABLE = {
    State.AMBIGUOUS: "it could not be told which target they looked at",
    State.EYES_HIDDEN: "their eyes were shut or hidden",
    State.UNKNOWN: "the cameras' poses or lenses could not be believed",
}


class Coverage:
    def __init__(self, targets: Set[str], dwell: float) -> None:
        """No `targets` means any."""
        self._targets, self._dwell = targets, dwell
        self._readable = 0.0  # seconds in which a look at a target would have been named
        self._unreadable: dict[str, float] = defaultdict(float)  # the other seconds, by their cause
        self._ambiguous = 0.0  # seconds for which they may have been looking at a target
        self._hidden_look = ""  # why one whole look may have been missed

    def add_gap(self, seconds: float) -> None:
        """The time between two results, or between a result and either end of the wait."""
        if seconds > max(self._dwell, SHORTEST_OUTAGE):
            self._hidden_look = f"{NO_IMAGE} for {seconds:.1f} s"

    def add_frame(self, person: PersonResult | None, absent: Set[str], seconds: float) -> None:
        """`absent` are the wanted targets that were not there."""
        seconds = min(seconds, LONGEST_FRAME)
        if person is None:
            self._unreadable["the person was away, or not known to be the participant"] += seconds
        elif person.state in UNREADABLE:
            self._unreadable[UNREADABLE[person.state]] += seconds
        elif absent:
            self._unreadable[f"`{min(absent)}` was not seen"] += seconds
        else:
            self._readable += seconds

        self._ambiguous = self._ambiguous + seconds if person and self._may_be_looking(person) else 0.0
        if self._ambiguous >= max(self._dwell, SHORTEST_AMBIGUOUS_LOOK):
            self._hidden_look = "one look was ambiguous, and may have been at the target"

    def shortfall(self, length: float) -> str:
        """Why a wait of `length` seconds may have missed a look. Empty if it saw enough."""
        if self._readable >= length / 2:
            return self._hidden_look
        causes = {NO_IMAGE: length - self._readable - sum(self._unreadable.values()), **self._unreadable}
        cause = max(causes, key=causes.__getitem__)
        return f"for {causes[cause]:.1f} of {length:g} s, {cause}"

    def _may_be_looking(self, person: PersonResult) -> bool:
        if person.state is not State.AMBIGUOUS:
            return False
        return not self._targets or sum(person.probabilities.get(name, 0) for name in self._targets) >= POSSIBLE
