"""Which gestures in saved results are the participant's, and when their hands could be seen."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field

from nico_gaze.analysis.gestures import TimedGesture
from nico_gaze.analysis.participant import Followed
from nico_gaze.analysis.stays import Span, Stay
from nico_gaze.defaults import as_name
from nico_gaze.media.saved_results import SavedFrame

LOOKING_DOWN = 1.0  # seconds within which all faces leave the view when the robot looks at the table


@dataclass
class Hands:
    """What a recording shows of the participant's hands."""

    were_on: bool = False
    unwatched: list[Span] = field(default_factory=list)  # hands were off, or no object had a place
    gestures: list[TimedGesture] = field(default_factory=list)  # theirs, in the order of their starts
    doubtful: list[TimedGesture] = field(default_factory=list)  # that may be theirs
    targets: set[str] = field(default_factory=set)  # all that any hand could have meant

    def see(self, frame: SavedFrame) -> None:
        is_watched = frame.hands is not None and bool(frame.objects)
        was_watched = not self.unwatched or self.unwatched[-1][1] < math.inf
        if was_watched and not is_watched:
            self.unwatched.append((frame.time, math.inf))
        elif is_watched and not was_watched:
            self.unwatched[-1] = self.unwatched[-1][0], frame.time
        if frame.hands is not None:
            self.were_on = True
            self.targets.update(as_name(name) for hand in frame.hands for name in hand.probabilities if name)

    def sort_out(self, gestures: Sequence[TimedGesture], followed: Followed, stays: Sequence[Stay]) -> None:
        for gesture in gestures:
            owner = gesture.person or _sole_person(gesture, stays)
            shows_nobody = not stays and not followed.doubts
            if shows_nobody or followed.is_participant(owner, gesture.start):
                self.gestures.append(gesture)
            elif owner not in followed.others and owner not in followed.spans:
                self.doubtful.append(gesture)


def _sole_person(gesture: TimedGesture, stays: Sequence[Stay]) -> int:
    """For a hand without an owner and no face in view: who was primary last, or else is first. 0 if it is unclear."""
    if any(_overlaps(stay, gesture) for stay in stays):
        return 0
    earlier = [stay for stay in stays if stay.start <= gesture.start]
    last = next((stay for stay in (*reversed(earlier), *stays) if stay.is_primary), None)
    if last is None or any(stay.end > last.end + LOOKING_DOWN for stay in earlier):
        return 0
    return last.id


def _overlaps(stay: Stay, gesture: TimedGesture) -> bool:
    """A face that comes into view as the gesture ends, or goes as it starts, says little about the hand."""
    start, end = stay.seen
    return start <= (gesture.start + gesture.end) / 2 < end
