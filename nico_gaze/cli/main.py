"""The `nico-gaze` command."""

import os
import sys
import warnings
from collections.abc import Mapping, Sequence
from importlib import import_module
from typing import Any

from nico_gaze.errors import GazeError

# Each is the class `Command` in the module of its name. Only the chosen one is imported.
COMMANDS = {
    "sheet": "Make the page to print, with which a lab is set up.",
    "setup": "Measure the lenses and the cameras' poses from the sheet on the table, and write a lab folder.",
    "check": "Say how far a lab has drifted, from a look at the sheet. It changes nothing.",
    "run": "Read gaze from an image, a folder, a video, a camera or a bag.",
    "console": "Serve a page on which an experimenter sets up, watches and records a study.",
    "record": "Start or stop recording the pipeline that runs in ROS, add a note, or check its accuracy.",
    "study": "Turn a study's recordings into tables and a report. Run it again to go on where it stopped.",
    "referent": "Say which object somebody meant in a span of saved results, or in each word of a transcript.",
    "export": "Write saved results for review in Rerun, or for ELAN.",
    "calibrate": "Measure the lenses, the eyes' poses, the table, its objects, or one person.",
    "validate": "Measure the accuracy in your own lab, from looks at known targets.",
    "evaluate": "Measure accuracy on a data set of eyes, on Pointing'04, on table scenes or on head poses.",
    "tags": "Make a printable PDF of the ArUco tags that a workspace's `tagged_objects` name.",
    "models": "List, fetch or verify the models, so that a robot can work offline.",
    "doctor": "Check the install, and any files that you name.",
    "synthesize": "Render labelled people. Run it again to go on where it stopped.",
    "train": "Train a gaze network. Run it again to go on where it stopped.",
    "cross-validate": "Train and score a model fold by fold. Run it again to go on where it stopped.",
    "heat-maps": "Draw each DeeSCo branch's heat map, and their mixture, for a few samples.",
}
CALIBRATION_STEPS = {
    "board": "Make a printable board at true scale.",
    "lens": "One camera's lens, from views of the board or from NICO-software's JSON file.",
    "stereo": "The pose between the eyes, from boards that both see.",
    "table": "The cameras' pose, or the whole neck, from a board lying on the table.",
    "objects": "Place objects by clicking them in an image or in rviz.",
    "person": "One person's profile, from 1 to 9 looks at known targets.",
}
EXTRAS = {"torch": "train", "onnx": "train", "onnxscript": "train", "bpy": "synthesis", "rerun": "review"}


def _choose(program: str, choices: Mapping[str, str], arguments: Sequence[str]) -> str:
    if arguments and arguments[0] in choices:
        return arguments[0]
    asked = bool(arguments) and arguments[0] in ("-h", "--help")
    lines = [f"usage: {program} COMMAND [--help]", "", *(f"  {name:16}{meaning}" for name, meaning in choices.items())]
    print("\n".join(lines), file=sys.stdout if asked else sys.stderr)
    sys.exit(0 if asked else 2)


def _parse(arguments: Sequence[str]) -> Any:
    import tyro

    words = [_choose("nico-gaze", COMMANDS, arguments)]
    meaning = COMMANDS[words[0]]
    if words == ["calibrate"]:
        words.append(_choose("nico-gaze calibrate", CALIBRATION_STEPS, arguments[1:]))
        meaning = CALIBRATION_STEPS[words[1]]
    module = import_module(".".join(["nico_gaze.cli", *words]).replace("-", "_"))
    return tyro.cli(
        module.Command,
        prog=" ".join(["nico-gaze", *words]),
        description=meaning,
        args=arguments[len(words) :],
        config=(tyro.conf.OmitArgPrefixes, tyro.conf.DisallowNone, tyro.conf.PositionalMetavarFromFieldName),
    )


def main(arguments: list[str] | None = None) -> None:
    # Our own errors say what these libraries would print.
    warnings.filterwarnings("ignore", "Image size .* could be decompression bomb")
    os.environ.setdefault("OPENCV_LOG_LEVEL", "SILENT")
    os.environ.setdefault("OPENCV_FFMPEG_LOGLEVEL", "-8")
    try:
        _parse(sys.argv[1:] if arguments is None else arguments).run()
    except GazeError as error:
        sys.exit(f"nico-gaze: {error}")
    except BrokenPipeError:
        os._exit(141)
    except OSError as error:
        sys.exit(f"nico-gaze: {error.filename}: {error.strerror}" if error.filename else f"nico-gaze: {error}")
    except ModuleNotFoundError as error:
        if error.name in ("rclpy", "nico_gaze.nodes"):
            sys.exit("nico-gaze: this needs ROS 2; source build/activate first")
        how = (
            f"pip install '.[{EXTRAS[error.name]}]'"
            if error.name in EXTRAS
            else "pip install -r requirements/runtime.txt"
        )
        note = " (Blender needs Python 3.11 or 3.13)" if error.name == "bpy" else ""
        sys.exit(f"nico-gaze: {error.name} is not installed; in the checkout, run: {how}{note}")
    except KeyboardInterrupt:
        sys.exit(130)
