"""The marks of a sitting's trials, and its notes, placed among its frames."""

import re
from collections import Counter
from collections.abc import Callable, Mapping
from time import monotonic
from typing import Literal

from nico_gaze.defaults import as_name
from nico_gaze.errors import GazeError
from nico_gaze.recording.controls import as_note
from nico_gaze.recording.disk import Disk
from nico_gaze.recording.layout import NOTES, TRIALS, Note, TrialMark
from nico_gaze.recording.status import GoingTrial
from nico_gaze.scene.clock import SAME_CLOCK

Labels = Mapping[str, str]


def _named(labels: Labels) -> dict[str, str]:
    named = {as_name(name): as_name(value) for name, value in labels.items()}
    if "" in named:
        raise GazeError("each label of a trial needs a name")
    if len({name.casefold() for name in named}) < len(labels):
        raise GazeError(f"two of a trial's labels differ only in case or spaces: {', '.join(labels)}")
    return named


class TrialLog:
    """A mark has the moment `now` of the clock that also times the frames' coming.

    Without such a clock, as for a file that is read as fast as it can be, `now` is None. A trial then holds just the
    frames that were given between its start and its end.
    """

    def __init__(self, disk: Disk, code: Callable[[], str]) -> None:
        """`code` gives that of the lock."""
        self._disk, self._code = disk, code
        self._unseen = 0  # how many more of the newest trial's frames lack the participant than show them
        self._going: TrialMark | None = None
        self._going_since = 0.0  # by the monotonic clock
        self._unplaced: list[tuple[TrialMark | Note, float | None]] = []
        self._frame: tuple[float, float | None] | None = None  # the newest one's time, and the clock's reading at it
        self._frame_at_start: object = None  # of the newest trial
        self._frame_end = 0.0
        self._last_mark = -float("inf")
        self._participants: set[str] = set()  # who have had a trial
        self._highest: Counter[str] = Counter()  # of each participant's trials' numbers
        self._notes: list[Note] = []
        self.finished = 0

    @property
    def is_empty(self) -> bool:
        return not (self._going or self._participants or self.notes)

    @property
    def going(self) -> GoingTrial | None:
        if (mark := self._going) is None:
            return None
        return GoingTrial(mark.trial, mark.target, dict(mark.labels), monotonic() - self._going_since)

    @property
    def next_number(self) -> int:
        """A study may count trials without a lock as any participant's."""
        code = self.participant
        return 1 + max((number for own, number in self._highest.items() if not code or own in (code, "")), default=0)

    @property
    def notes(self) -> list[Note]:
        return self._notes + [mark for mark, _ in self._unplaced if isinstance(mark, Note)]

    @property
    def participant(self) -> str:
        return self._code()

    @property
    def was_mostly_unseen(self) -> bool:
        """Also if no frame came at all."""
        return self._unseen > 0 or self._frame_at_start is self._frame

    @property
    def has_had_one(self) -> bool:
        """Of the present participant. Trials before the first lock are theirs."""
        return self.participant in self._participants or self._participants == {""}

    def see_frame(self, time: float, end: float, now: float | None, shows_participant: bool) -> None:
        self._unseen += -1 if shows_participant else 1
        self._frame, self._frame_end = (time, now), end
        for mark, then in self._unplaced:
            self._write(mark, time if then is None or now is None else time + (then - now))
        self._unplaced = []

    def start(self, name: str, target: str, labels: Labels, now: float | None) -> None:
        """One that still goes on stays unfinished."""
        if not (name := as_name(name)):
            raise GazeError("a trial needs a name, such as its number")
        mark = TrialMark(mark="start", time=0, trial=name, target=as_name(target), labels=_named(labels))
        self._add(mark, now)
        self._going, self._going_since, self._unseen = mark, monotonic(), 0
        self._frame_at_start = self._frame

    def end(self, kind: Literal["end", "abort"], name: str, labels: Labels, now: float | None) -> None:
        """An empty `name` means whichever is going on."""
        if self._going is None:
            raise GazeError("no trial is going on in this recording")
        if as_name(name) not in ("", self._going.trial):
            raise GazeError(f"trial `{name}` was cut off by trial `{self._going.trial}`, perhaps of another program")
        self._add(TrialMark(mark=kind, time=0, trial=self._going.trial, labels=_named(labels)), now)
        self._going = None
        self._participants.add(self.participant)
        self.finished += kind == "end"

    def note(self, text: str, now: float | None) -> None:
        trial = self._going.trial if self._going else ""
        self._add(Note(time=self._frame_end, text=as_note(text), trial=trial), now)

    def close(self, now: float | None) -> None:
        if self._going is not None:
            self.end("abort", "", {}, now)
        for mark, _ in self._unplaced:
            self._write(mark, self._frame_end)

    def _add(self, mark: TrialMark | Note, now: float | None) -> None:
        mark = mark.model_copy(update={"participant": self.participant})
        if re.fullmatch("[0-9]{1,18}", mark.trial):
            self._highest[mark.participant] = max(self._highest[mark.participant], int(mark.trial))
        is_start = isinstance(mark, TrialMark) and mark.mark == "start"
        if self._unplaced or self._frame is None or (now is None and is_start):
            self._unplaced.append((mark, now))
            return
        time, then = self._frame
        if now is None or then is None:
            self._write(mark, self._frame_end)
        else:
            self._write(mark, time + max(now - then, -SAME_CLOCK))  # the clock may have jumped back, as in a loop

    def _write(self, mark: TrialMark | Note, time: float) -> None:
        self._last_mark = max(time, self._last_mark)
        mark = mark.model_copy(update={"time": round(self._last_mark, 6)})
        self._disk.append(NOTES if isinstance(mark, Note) else TRIALS, mark.as_bytes())
        if isinstance(mark, Note):
            self._notes.append(mark)
