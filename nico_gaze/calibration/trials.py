"""Looks at known targets: when they happen, and how well the pipeline read them."""

import math
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
from pydantic import ConfigDict, Field, ValidationError

from nico_gaze.attention.result import PersonResult, Result
from nico_gaze.calibration.person import KnownLook
from nico_gaze.errors import GazeError
from nico_gaze.geometry.arrays import Numbers, Vector
from nico_gaze.geometry.directions import angle_between, unit
from nico_gaze.geometry.rays import miss_at_height
from nico_gaze.media.csv_files import read_csv
from nico_gaze.scene.workspace import ROBOT
from nico_gaze.yaml_files import Section, first_problem

SETTLING = 0.4  # share of a timed look that passes before it counts
AWAY = "away"  # a look at none of the targets, unless an object has this id


class Cue(Section):
    """A look is one image, or a stretch of time from the first frame."""

    model_config = ConfigDict(extra="ignore")
    target: str = Field(min_length=1)
    image: str = ""
    start_s: float = 0.0
    length_s: float = Field(default=0.0, ge=0)

    def covers(self, source: str, seconds: float) -> bool:
        if self.image:
            return source == self.image
        return SETTLING * self.length_s <= seconds - self.start_s < self.length_s


def read_cues(path: Path) -> list[Cue]:
    try:
        cues = [Cue.model_validate(row) for row in read_csv(path, "target")]
    except ValidationError as error:
        raise GazeError(f"{path}: {first_problem(error)}") from error
    if not cues or not all(cue.image or {"start_s", "length_s"} <= cue.model_fields_set for cue in cues):
        raise GazeError(f"{path}: each row needs a `target`, and either an `image` or a `start_s` and a `length_s`")
    return cues


@dataclass
class Trial:
    cue: Cue
    position: Vector | None = None  # of the target
    results: list[Result] = field(default_factory=list)  # of the frames with a table result and usable eyes

    def add(self, result: Result) -> bool:
        """Whether it shows a look at a known place."""
        person, position = result.primary, result.targets.position_of(self.cue.target)
        is_usable = person and result.located and person.eyes_are_read and person.calibration_fits
        if not is_usable or (position is None and self.cue.target != AWAY):
            return False
        self.results.append(result)
        self.position = position
        return position is not None

    @property
    def people(self) -> list[PersonResult]:
        return [result.people[0] for result in self.results]

    @property
    def look(self) -> KnownLook:
        return KnownLook.of([(r.people[0], r.viewpoint, np.asarray(self.position)) for r in self.results])


def _score(trial: Trial, answer: str | None, aim: Callable[[Vector], Vector]) -> tuple[bool, float, float]:
    if trial.position is None:
        return answer is None, math.nan, math.nan
    origin, target = np.median([person.origin for person in trial.people], 0), np.asarray(trial.position)
    direction = unit(aim(origin))
    is_below = trial.cue.target != ROBOT and target[2] < origin[2]  # no ray comes down on a target above the eyes
    miss = 100 * miss_at_height(origin, direction, target) if is_below else math.nan
    return answer == trial.cue.target, math.degrees(angle_between(direction, unit(target - origin))), miss


def check_one_person(trials: Sequence[Trial]) -> None:
    if len({person.id for trial in trials for person in trial.people}) > 1:
        raise GazeError("the primary person changed or left part-way; repeat it with one person who stays in view")


def precision(trial: Trial) -> tuple[float, float]:
    """In degrees: the root mean square from each frame's direction to the next, and that about their median."""
    directions = np.array([person.direction for person in trial.people])
    if len(directions) < 2:
        return math.nan, math.nan
    steps = angle_between(directions[:-1], directions[1:])
    offsets = angle_between(directions, unit(np.median(directions, 0)))
    return math.degrees(_root_mean_square(steps)), math.degrees(_root_mean_square(offsets))


def _root_mean_square(angles: Numbers) -> float:
    return math.sqrt(float(np.square(angles).mean()))


def score_as_read(trial: Trial) -> tuple[bool, float, float]:
    """Whether the target was right, and the miss in degrees and in centimetres."""
    if not trial.results:
        return False, math.nan, math.nan
    said = Counter(person.attended for person in trial.people).most_common(1)[0][0]
    return _score(trial, said, lambda _: np.median([person.direction for person in trial.people], 0))


def _always(centre: Vector, trial: Trial) -> tuple[bool, float, float]:
    nearest = min(trial.results[0].objects, key=lambda thing: math.dist(thing.position, centre), default=None)
    return _score(trial, nearest.id if nearest else None, lambda origin: centre - origin)


def score_trials(trials: Sequence[Trial], centre: Vector) -> dict[str, tuple[float, float, float]]:
    """The right-target rate, the mean degrees and the median centimetres. An unseen look is a wrong target."""
    methods = {
        "nico_gaze": [score_as_read(trial) for trial in trials],
        "always the table's centre": [_always(centre, trial) for trial in trials if trial.results],
    }
    figures = {}
    for name, rows in methods.items():
        right, degrees, misses = np.array(rows).T
        degrees, misses = (values[~np.isnan(values)].tolist() or [math.nan] for values in (degrees, misses))
        figures[name] = right.mean(), float(np.mean(degrees)), float(np.median(misses))
    return figures
