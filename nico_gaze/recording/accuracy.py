"""One check of accuracy, from prompted looks."""

import math
from dataclasses import replace
from statistics import fmean, median

from nico_gaze.attention.result import Result
from nico_gaze.calibration.trials import Cue, Trial, check_one_person, precision, score_as_read
from nico_gaze.errors import GazeError
from nico_gaze.recording.layout import Check, CheckedLook

LONGEST_LOOK = 30.0  # seconds
MOST_LOOKS = 100


def check_look_time(seconds: float) -> None:
    if not 0 < seconds <= LONGEST_LOOK:
        raise GazeError(f"a prompted look must last above 0 and up to {LONGEST_LOOK:g} s, not {seconds}")


def _figure(value: float) -> float | None:
    return round(value, 3) if math.isfinite(value) else None


def _mean(values: list[float | None]) -> float | None:
    known = [value for value in values if value is not None]
    return round(fmean(known), 3) if known else None


def _median_miss(trials: list[Trial]) -> float | None:
    """A ray that never reaches the table has an infinite miss, which a median can count and a mean cannot."""
    misses = [miss for _, _, miss in map(score_as_read, trials) if not math.isnan(miss)]
    return _figure(median(misses)) if misses else None


def _checked(trial: Trial) -> CheckedLook:
    is_right, degrees, miss = score_as_read(trial)
    rms, sd = precision(trial)
    return CheckedLook(
        target=trial.cue.target,
        time=round(trial.cue.start_s, 6),
        seen=bool(trial.results),
        right=is_right,
        accuracy_deg=_figure(degrees),
        accuracy_cm=_figure(miss),
        precision_rms_deg=_figure(rms),
        precision_sd_deg=_figure(sd),
    )


class AccuracyCheck:
    """Its times are the pipeline's."""

    def __init__(self) -> None:
        self._trials: list[Trial] = []
        self._awaits_frame = False
        self.is_look_over = False

    @property
    def people(self) -> set[int]:
        """Whose looks were seen."""
        return {person.id for trial in self._trials for person in trial.people}

    def prompt(self, target: str, time: float, seconds: float) -> None:
        """The look starts with the next frame. `time` stands for that if none comes."""
        check_look_time(seconds)
        if len(self._trials) >= MOST_LOOKS:
            raise GazeError(f"a check has up to {MOST_LOOKS} looks; finish this one")
        self._trials.append(Trial(Cue(target=target, start_s=time, length_s=seconds)))
        self._awaits_frame, self.is_look_over = True, False

    def see(self, result: Result) -> None:
        """A prompt ends the look before it."""
        if not self._trials:
            return
        trial = self._trials[-1]
        if self._awaits_frame:
            trial.cue, self._awaits_frame = trial.cue.model_copy(update={"start_s": result.time}), False
        if trial.cue.covers("", result.time):
            trial.add(replace(result, views=()))  # which would keep their pictures in memory
        self.is_look_over = result.time - trial.cue.start_s >= trial.cue.length_s

    def finish(self, name: str, participant: str) -> Check:
        trials = self._trials
        if not trials:
            raise GazeError("no look has been prompted since the last check or trial")
        check_one_person(trials)
        looks = list(map(_checked, trials))
        return Check(
            time=looks[0].time,
            name=name,
            participant=participant,
            right_share=round(fmean(look.right for look in looks), 3),
            accuracy_deg=_mean([look.accuracy_deg for look in looks]),
            accuracy_cm=_median_miss(trials),
            precision_rms_deg=_mean([look.precision_rms_deg for look in looks]),
            precision_sd_deg=_mean([look.precision_sd_deg for look in looks]),
            looks=looks,
        )
