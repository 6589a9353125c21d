"""The options of `nico-gaze study`."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Annotated

from tyro.conf import Positional, Suppress, UseAppendAction, arg

from nico_gaze.analysis.options import Analysis
from nico_gaze.analysis.tables import OUTPUT
from nico_gaze.cli.common.options import MaybeFolder, Setup
from nico_gaze.defaults import JOINT_TOPIC, Camera
from nico_gaze.settings import Settings


@dataclass(frozen=True, kw_only=True)
class _Options(Analysis):
    """Which trials are excluded, and the time course's bins."""

    by: Suppress[tuple[str, ...]] = ()  # the command's own `by` can be repeated


@dataclass(kw_only=True)
class StudyOptions:
    trials: Positional[Annotated[Path, arg(metavar="FOLDER_OR_TABLE")]]
    """A folder of recorded sittings, or a CSV file with participant, recording, trial, start_s, length_s and target"""
    output: MaybeFolder = None
    """For the tables and the report; by default FOLDER/analysis, or TABLE_analysis beside the table"""
    by: Annotated[UseAppendAction[list[list[str]]], arg(metavar="COLUMN [COLUMN ...]")] = field(default_factory=list)
    """Labels or columns of the trials, such as condition, whose groups are compared"""
    analysis: _Options
    setup: Setup
    settings: Settings
    reread: bool = False
    """Read each sitting's video anew, instead of taking the results that were recorded"""
    one_pass: bool = False
    """Give what the robot knew live, without the second pass"""
    markers: str = ""
    """A bag's topic of Strings, which start the trials that have no start_s"""
    tier: str = ""
    """The tier of looks in a coder's ELAN files, or the subject or category in BORIS's"""
    topic: str | None = None
    """A bag's image topic; by default /nico/vision/left, or the only one"""
    right_topic: str = Camera.RIGHT.topic
    """The right camera's topic in a bag"""
    joint_topic: str = JOINT_TOPIC
    """The neck's joints in a bag"""
    rate: float = 30
    """Images a second in a folder"""
    jobs: int | None = None
    """Recordings at a time; by default one for each core"""
    shard: str | None = None
    """I/N only reads every N-th recording from the I-th, for a job array"""

    @property
    def folder(self) -> Path:
        if self.output:
            return self.output
        return self.trials / OUTPUT if self.trials.is_dir() else self.trials.with_name(f"{self.trials.stem}_analysis")
