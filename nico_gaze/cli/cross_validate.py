"""`nico-gaze cross-validate`."""

import json
from dataclasses import dataclass, replace
from pathlib import Path

from nico_gaze.cli.common.options import check_positive
from nico_gaze.cli.common.training import TrainingOptions
from nico_gaze.datasets import read_eye_set
from nico_gaze.errors import GazeError
from nico_gaze.files import replacing
from nico_gaze.training.cross_validation import assign_folds, cross_validate, export_folds


@dataclass(kw_only=True)
class Command:
    training: TrainingOptions
    output: Path
    """A folder for the folds, figures.json and doubt.yaml"""
    test: tuple[Path, ...] = ()
    """Score on these data sets as well"""
    folds: int = 4
    leave_one_out: bool = False
    """A fold for each person, whatever --folds says"""
    only: tuple[int, ...] = ()
    """Run these folds, counted from 0"""
    export: bool = False
    """Also write each fold's model, such as fold0.onnx"""
    mix_people: bool = False
    """Split by image, as some papers do; this flatters the model"""

    def run(self) -> None:
        check_positive(folds=self.folds)
        plan = self.training.plan()
        sets = {str(folder): read_eye_set(folder) for folder in dict.fromkeys(self.training.data + self.test)}
        if self.mix_people:
            sets = {
                name: [replace(s, person=f"{s.person}/{s.name}") for s in samples] for name, samples in sets.items()
            }
        folds = assign_folds(list(sets.values()), None if self.leave_one_out else self.folds)
        numbers = sorted(set(folds.values()))
        if not set(self.only) <= set(numbers):
            raise GazeError(f"--only: the folds are 0 to {numbers[-1]}")
        training = [sample for folder in self.training.data for sample in sets[str(folder)]]
        figures = cross_validate(training, sets, folds, self.only or numbers, plan, self.output)
        if self.export:
            export_folds(training, self.only or numbers, self.output)
        report = json.dumps({"split_by": "image" if self.mix_people else "person"} | figures, indent=2)
        with replacing(self.output / "figures.json") as scratch:
            scratch.write_text(report)
        print(report)
