"""Measure the lenses, the eyes' poses, the table, its objects, or one person."""

from argparse import ArgumentParser, ArgumentTypeError, Namespace
from importlib import import_module
from pathlib import Path

from nico_gaze.cli.arguments import add_backends, add_inputs, add_setup_files, add_still_neck, positive

STEPS = {
    "board": "Make a printable board at true scale.",
    "lens": "One camera's lens, from views of the board or from NICO-software's JSON file.",
    "stereo": "The pose between the eyes, from boards that both see.",
    "table": "The cameras' pose, or the whole neck, from a board lying on the table.",
    "objects": "Place objects by clicking them in an image or in rviz.",
    "person": "One person's profile, from 1 to 9 looks at known targets.",
}


def _corners(text: str) -> tuple[int, int]:
    columns, cross, rows = text.lower().partition("x")
    if not cross:
        raise ArgumentTypeError("expected the inner corners as COLUMNSxROWS, such as 9x6")
    return positive(columns), positive(rows)


def add_cues(parser: ArgumentParser) -> None:
    add_inputs(parser)
    add_setup_files(parser, required=True)
    add_still_neck(parser)
    add_backends(parser)
    cues = parser.add_mutually_exclusive_group()
    cues.add_argument("--targets", nargs="+", metavar="ID", help="in order: to prompt for, or one for each image")
    cues.add_argument("--looks", type=Path, metavar="CSV", help="target, with image or with start_s and length_s")
    parser.add_argument("--seconds", type=positive, default=3, help="for each prompted look (default: %(default)s)")


def add_arguments(parser: ArgumentParser) -> None:
    group = parser.add_subparsers(dest="step", required=True, metavar="STEP")
    steps = {name: group.add_parser(name, help=meaning, description=meaning) for name, meaning in STEPS.items()}
    for name in ("board", "lens", "stereo", "table"):
        steps[name].add_argument("--board", type=_corners, default=(9, 6), help="inner corners (default: 9x6)")
        steps[name].add_argument("--square", type=float, default=0.024, help="metres (default: %(default)s)")
        steps[name].add_argument(
            "--charuco", nargs="?", const="5X5_100", metavar="DICTIONARY", help="a ChArUco board (default: 5X5_100)"
        )
    for name in ("lens", "stereo", "table", "objects"):
        add_inputs(steps[name], stereo=name == "stereo", optional=name == "objects")
    for name in ("stereo", "table", "objects"):
        add_setup_files(steps[name], required=True)
        steps[name].add_argument("--output", type=Path, metavar="YAML", help="(default: the workspace itself)")
    add_cues(steps["person"])
    for name in ("lens", "person"):
        steps[name].add_argument("--output", type=Path, required=True, metavar="YAML")
    steps["board"].add_argument("--output", type=Path, default=Path("board.pdf"), metavar="PDF")

    lens, table, objects = steps["lens"], steps["table"], steps["objects"]
    lens.add_argument("--model", choices=("equidistant", "plumb_bob"), default="equidistant")
    lens.add_argument("--size", type=_corners, metavar="WxH", help="the resolution to ask of a device")
    lens.add_argument("--entry", nargs="+", default=[], metavar="WORD", help="chooses a lens in NICO-software's file")
    table.add_argument(
        "--at", type=float, nargs=2, metavar=("X", "Y"), help="the board's centre (default: the table's)"
    )
    table.add_argument("--thickness", type=float, default=0.0, help="of the board, in metres (default: 0)")
    table.add_argument("--fixed", action="store_true", help="the head never moves: replace `neck` with `cameras`")
    objects.add_argument(
        "--ids", nargs="+", required=True, metavar="ID[=COLUMN,ROW]", help="in the order of the clicks"
    )
    objects.add_argument("--rviz", action="store_true", help="take the clicks from rviz's Publish Point tool")


def execute(options: Namespace) -> None:
    module = {"objects": "object_placing", "person": "known_looks"}.get(options.step, "board_steps")
    getattr(import_module(f"nico_gaze.cli.{module}"), f"calibrate_{options.step}")(options)
