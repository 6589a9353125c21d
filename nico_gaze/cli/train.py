"""Train a gaze network. Run it again to go on where it stopped."""

import math
from argparse import ArgumentParser, Namespace
from pathlib import Path

from nico_gaze.cli.arguments import positive
from nico_gaze.cli.training_arguments import add_training_arguments, plan_of
from nico_gaze.errors import GazeError


def add_arguments(parser: ArgumentParser) -> None:
    add_training_arguments(parser)
    parser.add_argument(
        "--output",
        type=Path,
        required=True,
        metavar="FILE",
        help="the model (.onnx); a checkpoint (.pt) and the curves (.png) are kept beside it",
    )
    parser.add_argument(
        "--hold-out", type=positive, metavar="N", help="leave every N-th real person out, for `evaluate`"
    )
    doubt = parser.add_mutually_exclusive_group()
    doubt.add_argument("--doubt", type=Path, metavar="YAML", help="the sigmas' calibration, from `cross-validate`")
    doubt.add_argument(
        "--unseen-sigma",
        type=float,
        default=2.0,
        metavar="DEGREES",
        help="without --doubt: the error on new real people, added to sigma (default: %(default)s)",
    )
    parser.add_argument(
        "--face-shape", action="store_true", help="instead, learn the average face (.json) from rendered faces"
    )


def execute(options: Namespace) -> None:
    if options.output.suffix != (suffix := ".json" if options.face_shape else ".onnx"):
        raise GazeError(f"{options.output}: must end in {suffix}")
    if options.face_shape:
        from nico_gaze.perception.model_files import fetch_models
        from nico_gaze.training.face_shape import learn_face_shape

        learn_face_shape(options.data[0], fetch_models()).write(options.output)
        return

    from nico_gaze.drawing.learning import write_curves
    from nico_gaze.perception.model_card import Doubt
    from nico_gaze.training.export import export
    from nico_gaze.training.sets import read_eye_set
    from nico_gaze.training.trainer import train
    from nico_gaze.yaml_files import read_yaml

    plan = plan_of(options)
    floor = math.radians(options.unseen_sigma)
    doubt = read_yaml(options.doubt, Doubt) if options.doubt else Doubt(floor=(floor, floor))
    samples = [sample for folder in options.data for sample in read_eye_set(folder)]
    if options.hold_out:
        real_people = sorted({sample.person for sample in samples if sample.real})
        held_out = set(real_people[options.hold_out - 1 :: options.hold_out])
        samples = [sample for sample in samples if sample.person not in held_out]
    if not samples:
        raise GazeError("--hold-out leaves nobody to train on")
    network, progress = train(samples, plan, options.output.with_suffix(".pt"))
    write_curves(options.output.with_suffix(".png"), progress.curves)
    export(network, options.output, progress.people, doubt, samples)
    print(f"{options.output}: trained on {len(samples)} samples of {len({sample.person for sample in samples})} people")
