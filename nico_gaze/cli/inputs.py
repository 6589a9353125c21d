"""From a command's INPUT to frames, and through the pipeline."""

import sys
from argparse import Namespace
from collections.abc import Iterator, Mapping
from pathlib import Path

import cv2
from tqdm import tqdm

from nico_gaze import advice
from nico_gaze.attention.stage import Result
from nico_gaze.cli.arguments import backends_of
from nico_gaze.defaults import MAX_POSE_AGE
from nico_gaze.errors import GazeError
from nico_gaze.geometry.lens import Lens
from nico_gaze.geometry.neck import NeckHistory
from nico_gaze.media import devices, sources
from nico_gaze.media.frames import Frame
from nico_gaze.media.joint_table import with_joints
from nico_gaze.pipeline import GazePipeline

ROS = "ros:"


def is_live(source: str) -> bool:
    return source.startswith(ROS) or devices.is_device(source)


def is_images(source: str) -> bool:
    return not is_live(source) and bool(sources.image_files(Path(source)))


def _is_bag(path: Path) -> bool:
    return path.suffix.lower() in (".bag", ".db3", ".mcap") or (path / "metadata.yaml").is_file()


def open_inputs(options: Namespace, lenses: Mapping[str, Lens], neck: NeckHistory | None) -> Iterator[dict[str, Frame]]:
    """The frames by camera. The neck's joints go into `neck` on the way."""
    named = {camera: source for camera, source in (("left", options.input), ("right", options.right)) if source}
    path = Path(options.input)
    if options.input.startswith(ROS):
        from nico_gaze.nodes.listening import live_frames

        timed = live_frames(
            {name: source.removeprefix(ROS) for name, source in named.items()}, neck, options.joint_topic
        )
    elif _is_bag(path):
        from nico_gaze.media.bags import bag_frames

        if Path(options.right or path).resolve() != path.resolve():
            raise GazeError(f"{options.right}: for stereo from a bag, give --right the same bag")
        topics = {"left": options.topic, "right": options.right_topic}
        timed = bag_frames(path, {name: topics[name] for name in named}, neck)
    else:
        return _in_order(named, lenses, neck, options.rate)
    return sources.pair_by_time(timed) if options.right else ({camera: frame} for camera, frame, _ in timed)


def _in_order(
    named: Mapping[str, str], lenses: Mapping[str, Lens], neck: NeckHistory | None, rate: float
) -> Iterator[dict[str, Frame]]:
    def frames(camera: str) -> Iterator[Frame]:
        if camera not in named:
            return iter(())
        if devices.is_device(named[camera]):
            return devices.device_frames(named[camera], lenses[camera].size if camera in lenses else None, rate)
        return sources.read_ahead(sources.file_frames(Path(named[camera]), rate))

    left, right = frames("left"), frames("right")
    counts = [len(sources.image_files(Path(source))) for source in named.values()]
    if counts[0] != counts[-1]:
        raise GazeError(
            f"{named['right']}: has {counts[1]} images and {named['left']} has {counts[0]}, so they cannot be paired"
        )
    if neck and (table := Path(named["left"], "joints.csv")).is_file():
        left = with_joints(left, table, neck)
    return sources.pair_in_order(left, right)


def open_pipeline(options: Namespace) -> GazePipeline:
    cv2.setNumThreads(1)  # the views are too small to share out, and the other cores decode
    files = options.camera, options.workspace, options.right_camera, options.person
    return GazePipeline.from_files(*files, options.neck_degrees, **vars(backends_of(options)))


def process_inputs(options: Namespace, pipeline: GazePipeline, stills: bool) -> Iterator[tuple[str, Frame, Result]]:
    workspace = pipeline.workspace
    neck = NeckHistory(workspace.neck.kinematics) if workspace and workspace.neck else None
    from_files, said = set(pipeline.lenses), set()

    def say_once(kind: str, message: str) -> None:
        if kind not in said:
            said.add(kind)
            tqdm.write(f"nico-gaze: {message}", sys.stderr)

    for frames in open_inputs(options, pipeline.lenses, neck):
        camera, first = next(iter(frames.items()))
        pipeline.lenses |= {name: frame.lens for name, frame in frames.items() if frame.lens and name not in from_files}
        if "right" in frames and "right" not in pipeline.lenses:
            raise GazeError("--right needs --right-camera")
        if stills:
            pipeline.reset()
        left, right = (frames[name].image if name in frames else None for name in ("left", "right"))
        result = pipeline.process(
            left, first.stamp, right, neck.camera_poses(first.stamp, MAX_POSE_AGE) if neck else None
        )

        if camera not in pipeline.lenses:
            withheld = ", and giving no table result" if workspace else ""
            say_once("lens", f"no --camera given: assuming an ordinary webcam (70° across the diagonal){withheld}")
        elif workspace and not result.located:
            source = "the neck's joints, or --neck-degrees" if neck else f"a pose for the {camera} camera"
            say_once("pose", f"{options.workspace}: no table result without {source}")
        elif workspace and any(name not in result.cameras for name in frames):
            say_once("pose", f"{options.workspace}: no pose for the right camera, so only the left is used")
        if pipeline.gaze.profile_lapsed:
            say_once("profile", advice.PROFILE_LAPSED)
        for kind, message in advice.face_problems(result).items():
            say_once(kind, message)
        yield camera, first, result
