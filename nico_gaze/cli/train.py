"""`nico-gaze train`."""

import math
from dataclasses import dataclass, replace
from pathlib import Path

from nico_gaze.cli.common.options import MaybeYaml, check_positive, check_suffix
from nico_gaze.cli.common.training import TrainingOptions
from nico_gaze.datasets import read_eye_set
from nico_gaze.drawing.learning import write_curves
from nico_gaze.errors import GazeError
from nico_gaze.perception.gaze.card import Doubt
from nico_gaze.training.export import export, export_closure
from nico_gaze.training.faces.photos import read_faces
from nico_gaze.training.models.closurenet import ClosureNet
from nico_gaze.training.trainer import train
from nico_gaze.yaml_files import read_yaml


@dataclass(kw_only=True)
class Command:
    training: TrainingOptions
    output: Path
    """The model (.onnx); a checkpoint (.pt) and the curves (.png) are kept beside it"""
    hold_out: int | None = None
    """Leave every N-th real person out, for `evaluate`"""
    doubt: MaybeYaml = None
    """The sigmas' calibration, from `cross-validate`"""
    unseen_sigma: float = 2.0
    """Without --doubt: the error on new real people, in degrees, which is added to sigma"""
    face_shape: bool = False
    """Instead, learn the average face (.json) from rendered faces"""
    appearance: bool = False
    """Instead, learn to tell faces apart (.npz) from Pointing'04, portraits and rendered faces"""
    face_check: bool = False
    """Instead, learn to tell faces from lettering and patterns (.onnx), from the same"""
    closure: bool = False
    """Instead, learn to tell shut or covered eyes from open ones (.onnx)"""

    def run(self) -> None:
        check_suffix(self.output, ".json" if self.face_shape else ".npz" if self.appearance else ".onnx")
        check_positive(hold_out=self.hold_out)
        plan = self.training.plan()
        if self.face_shape:
            from nico_gaze.perception.model_files import fetch_models
            from nico_gaze.training.face_shape import learn_face_shape

            learn_face_shape(self.training.data[0], fetch_models()).write(self.output)
            return
        if self.appearance:
            from nico_gaze.training.faces.appearance import flat_faces, learn_describer

            learn_describer(flat_faces(read_faces(self.training.data))).write(self.output)
            return
        if self.face_check:
            from nico_gaze.training.faces.face_check import STEPS, learn_face_check

            learn_face_check(read_faces(self.training.data), self.output, self.training.recipe.steps or STEPS)
            return

        floor = math.radians(self.unseen_sigma)
        doubt = read_yaml(self.doubt, Doubt) if self.doubt else Doubt(floor=(floor, floor))
        samples = [sample for folder in self.training.data for sample in read_eye_set(folder)]
        if self.hold_out:
            real_people = sorted({sample.person for sample in samples if sample.real})
            held_out = set(real_people[self.hold_out - 1 :: self.hold_out])
            samples = [sample for sample in samples if sample.person not in held_out]
        if not samples:
            raise GazeError("--hold-out leaves nobody to train on")
        if self.closure:
            plan = replace(plan, model="closurenet")
        network, progress = train(samples, plan, self.output.with_suffix(".pt"))
        write_curves(self.output.with_suffix(".png"), progress.curves)
        if isinstance(network, ClosureNet):
            export_closure(network, self.output, progress.people, samples)
        else:
            export(network, self.output, progress.people, doubt, samples)
        print(
            f"{self.output}: trained on {len(samples)} samples of {len({sample.person for sample in samples})} people"
        )
