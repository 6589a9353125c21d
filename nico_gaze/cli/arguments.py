"""Arguments that several commands share."""

from argparse import ArgumentParser, ArgumentTypeError, Namespace
from pathlib import Path

from nico_gaze.defaults import JOINT_TOPIC
from nico_gaze.perception.backends import CHOICES, DESCRIPTIONS, Backends


def positive(text: str) -> int:
    if not text.isdigit() or int(text) < 1:
        raise ArgumentTypeError(f"`{text}` is not a whole number above 0")
    return int(text)


def add_models_folder(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--models",
        type=Path,
        metavar="FOLDER",
        help="the face models' folder (default: $NICO_GAZE_MODELS, or your cache)",
    )


def add_backends(parser: ArgumentParser) -> None:
    group = parser.add_argument_group("models (default: the preset's)")
    for name, meaning in DESCRIPTIONS.items():
        choices = [choice for choice in CHOICES.get(name, ()) if choice] or None
        metavar = None if choices else "NAME_OR_FILE" if name == "gaze_model" else "FILE"
        group.add_argument(f"--{name.replace('_', '-')}", choices=choices, metavar=metavar, help=meaning)
    add_models_folder(parser)


def backends_of(options: Namespace) -> Backends:
    return Backends(
        models=options.models, **{name: value for name in DESCRIPTIONS if (value := getattr(options, name))}
    )


def add_setup_files(parser: ArgumentParser, required: bool = False) -> None:
    parser.add_argument("--camera", type=Path, required=required, metavar="YAML", help="the (left) camera's lens")
    parser.add_argument("--right-camera", type=Path, metavar="YAML", help="the right camera's lens")
    parser.add_argument(
        "--workspace",
        type=Path,
        required=required,
        metavar="YAML",
        help="the table, its objects and the cameras' poses",
    )


def add_still_neck(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--neck-degrees", type=float, nargs=2, metavar=("YAW", "PITCH"), help="the joints of a neck that stands still"
    )


def add_person(parser: ArgumentParser) -> None:
    parser.add_argument("--person", type=Path, metavar="YAML", help="a profile for the first primary person")


def add_inputs(parser: ArgumentParser, stereo: bool = True, optional: bool = False) -> None:
    kinds = "an image, a folder, a quoted pattern, a video, a bag, a device (/dev/video0), or ros:TOPIC"
    parser.add_argument("input", nargs="?" if optional else None, metavar="INPUT", help=kinds)  # type: ignore[arg-type]
    parser.set_defaults(right=None, right_topic=None)
    if stereo:
        parser.add_argument("--right", metavar="INPUT", help="the right camera's input; for a bag, the same bag")
        parser.add_argument("--right-topic", default="/nico/vision/right", help="in a bag (default: %(default)s)")
    parser.add_argument("--topic", help="a bag's image topic (default: /nico/vision/left, or the only one)")
    parser.add_argument("--joint-topic", default=JOINT_TOPIC, help="with ros: (default: %(default)s)")
    parser.add_argument("--rate", type=positive, default=30, help="images a second in a folder or from a device (30)")
