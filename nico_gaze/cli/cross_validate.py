"""Train and score a model fold by fold. Run it again to go on where it stopped."""

import json
from argparse import ArgumentParser, Namespace
from dataclasses import replace
from pathlib import Path

from nico_gaze.cli.arguments import positive
from nico_gaze.cli.training_arguments import add_training_arguments, plan_of
from nico_gaze.errors import GazeError


def add_arguments(parser: ArgumentParser) -> None:
    add_training_arguments(parser)
    parser.add_argument("--output", type=Path, required=True, metavar="FOLDER", help="for the folds and figures")
    parser.add_argument("--test", nargs="+", type=Path, default=[], metavar="FOLDER", help="score on these as well")
    count = parser.add_mutually_exclusive_group()
    count.add_argument("--folds", type=positive, default=4, metavar="K", help="(default: %(default)s)")
    count.add_argument("--leave-one-out", action="store_true", help="a fold for each person")
    parser.add_argument("--only", nargs="+", type=int, metavar="FOLD", help="run these folds, counted from 0")
    parser.add_argument("--export", action="store_true", help="also write each fold's model, such as fold0.onnx")
    parser.add_argument(
        "--mix-people", action="store_true", help="split by image, as some papers do; this flatters the model"
    )


def execute(options: Namespace) -> None:
    from nico_gaze.files import replacing
    from nico_gaze.training.cross_validation import assign_folds, cross_validate, export_folds
    from nico_gaze.training.sets import read_eye_set

    plan = plan_of(options)
    sets = {str(folder): read_eye_set(folder) for folder in dict.fromkeys(options.data + options.test)}
    if options.mix_people:
        sets = {name: [replace(s, person=f"{s.person}/{s.name}") for s in samples] for name, samples in sets.items()}
    folds = assign_folds(list(sets.values()), None if options.leave_one_out else options.folds)
    numbers = sorted(set(folds.values()))
    if not set(options.only or ()) <= set(numbers):
        raise GazeError(f"--only: the folds are 0 to {numbers[-1]}")
    training = [sample for folder in options.data for sample in sets[str(folder)]]
    figures = cross_validate(training, sets, folds, options.only or numbers, plan, options.output)
    if options.export:
        export_folds(training, options.only or numbers, options.output)
    report = json.dumps({"split_by": "image" if options.mix_people else "person"} | figures, indent=2)
    with replacing(options.output / "figures.json") as scratch:
        scratch.write_text(report)
    print(report)
