"""Asking for looks at known targets: what `calibrate person` and `validate` share."""

import sys
from collections.abc import Callable
from contextlib import nullcontext, suppress
from dataclasses import dataclass
from itertools import cycle, islice
from pathlib import Path

import numpy as np

from nico_gaze.calibration.trials import AWAY, Cue, Trial, read_cues
from nico_gaze.cli.common.inputs import is_images, is_live, process_input
from nico_gaze.cli.common.options import Input, MaybeFile, check_positive
from nico_gaze.errors import GazeError
from nico_gaze.media.sources import image_files
from nico_gaze.pipeline import GazePipeline
from nico_gaze.scene.workspace import ROBOT

LEAD_IN = 2.0  # seconds before the first prompt


@dataclass(kw_only=True)
class Cues:
    """What is looked at."""

    targets: tuple[str, ...] = ()
    """In order: to prompt for, or one for each image"""
    looks: MaybeFile = None
    """A CSV file with target, and with image or with start_s and length_s"""
    seconds: float = 3
    """For each prompted look"""

    def __post_init__(self) -> None:
        check_positive(seconds=self.seconds)
        if self.targets and self.looks:
            raise GazeError("give either --targets or --looks")

    def for_source(self, source: str, known: list[str], count: int) -> list[Cue]:
        if self.looks:
            return read_cues(self.looks)
        if is_live(source):
            shuffled = np.random.default_rng().permutation(known).tolist()
            targets = enumerate(self.targets or islice(cycle(shuffled), count))
            return [Cue(target=id, start_s=LEAD_IN + n * self.seconds, length_s=self.seconds) for n, id in targets]
        images = image_files(Path(source))
        if not images or len(images) != len(self.targets):
            raise GazeError(f"{source}: say what was looked at, with --looks or with one of --targets for each image")
        return [Cue(target=id, image=image.name) for id, image in zip(self.targets, images, strict=True)]


def _by_sight(pipeline: GazePipeline) -> list[str]:
    things = (*pipeline.workspace.tagged_objects, *pipeline.workspace.named_objects) if pipeline.workspace else ()
    return [thing.group or thing.id for thing in things]


def run_trials(
    given: Input, cues: Cues, pipeline: GazePipeline, count: int, record: Callable[[Trial], None] | None = None
) -> list[Trial]:
    known = list(dict.fromkeys([*pipeline.scene.objects.names, *_by_sight(pipeline), ROBOT]))
    trials = [Trial(cue) for cue in cues.for_source(given.input, known, count)]
    if unknown := {trial.cue.target for trial in trials} - {*known, AWAY}:
        raise GazeError(f"the workspace has no object `{min(unknown)}`; the targets are {', '.join(known)}")
    live, stills = is_live(given.input), all(trial.cue.image for trial in trials) and is_images(given.input)
    unprompted, end = list(trials), max(trial.cue.start_s + trial.cue.length_s for trial in trials)
    with suppress(KeyboardInterrupt) if live else nullcontext():
        for source, _, result in process_input(given, pipeline, stills):
            elapsed = result.time
            if not stills and elapsed > end:
                break
            if live and unprompted and elapsed >= unprompted[0].cue.start_s:
                print(f"\aPlease look at: {unprompted.pop(0).cue.target}", file=sys.stderr, flush=True)
            for trial in trials:
                if trial.cue.covers(source, elapsed) and trial.add(result) and record:
                    record(trial)
    trials = trials[: len(trials) - len(unprompted)] if live else trials
    if missed := [trial.cue.target for trial in trials if not trial.results]:
        print(f"No usable eyes with a table result were seen in the looks at: {', '.join(missed)}.")
    if len(missed) == len(trials):
        raise GazeError("no look was seen; check the set-up with `nico-gaze run --overlay`")
    if not stills and len({seen.id for trial in trials for seen in trial.people}) > 1:
        raise GazeError("the primary person changed or left part-way; repeat it with one person who stays in view")
    return trials
