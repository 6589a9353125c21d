"""Read gaze from an image, a folder, a video, a camera or a bag."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from nico_gaze.cli.arguments import add_backends, add_inputs, add_person, add_setup_files, add_still_neck


def add_arguments(parser: ArgumentParser) -> None:
    add_inputs(parser)
    add_setup_files(parser)
    add_still_neck(parser)
    add_person(parser)
    add_backends(parser)
    parser.add_argument("--stills", action="store_true", help="treat each image alone")
    parser.add_argument(
        "--output", type=Path, metavar="FILE", help=".jsonl or .csv (default: JSON Lines on the terminal)"
    )
    parser.add_argument("--overlay", type=Path, metavar="FILE", help="a video (.mp4, .avi) or pictures (.png, .jpg)")
    parser.add_argument(
        "--summary", type=Path, metavar="FOLDER", help="looks, time per object, a timeline and a heat map"
    )


def execute(options: Namespace) -> None:
    from nico_gaze.cli.recording import process_recording

    process_recording(options)
