"""From a command's input to frames, and through the pipeline."""

import sys
from collections.abc import Callable, Iterator, Mapping
from dataclasses import fields
from pathlib import Path

import cv2
from tqdm import tqdm

from nico_gaze.attention.result import Result
from nico_gaze.capture import Capture, Frame
from nico_gaze.cli.common.options import Input, Setup
from nico_gaze.defaults import Camera
from nico_gaze.errors import GazeError
from nico_gaze.media import devices, pairing, sources
from nico_gaze.media.bag_files import is_bag
from nico_gaze.media.joints_file import with_joints
from nico_gaze.pipeline import GazePipeline
from nico_gaze.recording.sitting import is_sitting, read_sitting
from nico_gaze.scene.rig import Rig
from nico_gaze.scene.scene import Scene
from nico_gaze.settings import Models

ROS = "ros:"


def is_live(source: str) -> bool:
    return source.startswith(ROS) or devices.is_device(source)


def is_images(source: str) -> bool:
    return not is_live(source) and bool(sources.image_files(Path(source)))


def open_input(given: Input, rig: Rig, scene: Scene | None = None) -> Iterator[Mapping[Camera, Frame]]:
    """Each moment's frames. Poses go to `rig` and objects to `scene` on the way."""
    has_topics = given.input.startswith(ROS) or is_bag(Path(given.input))
    if given.joints and (has_topics or is_live(given.input) or not rig.neck):
        raise GazeError("--joints is for a video or a folder, and needs a workspace with a `neck` section")
    if given.input.startswith(ROS):
        from nico_gaze.nodes.listening import live_frames

        topics = {camera: source.removeprefix(ROS) for camera, source in given.sources.items()}
        return live_frames(topics, given.joint_topic, rig, scene)
    return _from_bag(given, rig, scene) if has_topics else _from_files(given, rig)


def _from_bag(given: Input, rig: Rig, scene: Scene | None) -> Iterator[Mapping[Camera, Frame]]:
    from nico_gaze.media.bags import bag_frames

    if len({Path(source).resolve() for source in given.sources.values()}) > 1:
        raise GazeError(f"{given.sources[Camera.RIGHT]}: for stereo from a bag, give --right the same bag")
    timed = bag_frames(Path(given.input), given.bag_topics, given.joint_topic, rig, scene)
    return pairing.pair_as_live(timed) if len(given.sources) == 2 else ({camera: frame} for camera, frame, _ in timed)


def _from_files(given: Input, rig: Rig) -> Iterator[Mapping[Camera, Frame]]:
    def frames(camera: Camera) -> Iterator[Frame]:
        source, lens = given.sources.get(camera), rig.lenses.get(camera)
        if source is None:
            return iter(())
        if devices.is_device(source):
            return devices.device_frames(source, lens.size if lens else None, given.rate)
        return sources.read_ahead(sources.file_frames(Path(source), given.rate))

    folders = [sources.image_files(Path(source)) for source in given.sources.values()]
    if len(folders) == 2 and all(folders):
        aligned = pairing.align_by_name(*folders)
        left, right = (sources.read_ahead(sources.image_frames(files, given.rate)) for files in aligned)
    else:
        left, right = map(frames, Camera)
    beside = Path(given.input, "joints.csv")
    if rig.neck and (given.joints or beside.is_file()):
        left = with_joints(left, given.joints or beside, rig.neck)
    return pairing.pair_by_time(left, right)


def open_pipeline(setup: Setup, settings: Models, person: Path | None = None, source: str = "") -> GazePipeline:
    cv2.setNumThreads(1)  # the views are too small to share out, and the other cores decode
    options = {option.name: getattr(setup, option.name) for option in fields(Setup)} | vars(settings)
    if is_live(source):
        options["live"] = True
    elif source and is_sitting(Path(source)) and read_sitting(source).had_hands:
        options["hands"] = True
    return GazePipeline.from_files(person=person, **options)


def _print(problem: str) -> None:
    tqdm.write(f"nico-gaze: {problem}", sys.stderr)


def process_input(
    given: Input,
    pipeline: GazePipeline,
    stills: bool,
    say: Callable[[str], object] = _print,
    said: set[str] | None = None,
) -> Iterator[tuple[str, Capture, Result]]:
    """Each moment, with the name of its source. Each problem is said once, and its key is added to `said`."""
    said = set() if said is None else said
    for source, capture, result in _moments(given, pipeline, stills):
        for problem in result.problems:
            if problem.key not in said and problem.is_fault:
                said.add(problem.key)
                say(str(problem))
        yield source, capture, result


def _moments(given: Input, pipeline: GazePipeline, stills: bool) -> Iterator[tuple[str, Capture, Result]]:
    if is_sitting(Path(given.input)):
        if stills or given.joints or len(given.sources) == 2:
            raise GazeError("a sitting has its own cameras, poses and times; leave out --stills, --joints and --right")
        yield from ((Path(given.input).name, *moment) for moment in pipeline.replay(given.input))
        return
    for frames in open_input(given, pipeline.rig, pipeline.scene):
        right = frames.get(Camera.RIGHT)
        if right and pipeline.workspace and not right.lens and Camera.RIGHT not in pipeline.rig.lenses:
            raise GazeError("--right needs --right-camera, or a lab with a right.yaml")
        if stills:
            pipeline.reset()
        with pipeline.frame_lock:
            capture = pipeline.rig.capture(frames, stereo=len(given.sources) == 2)
            result = pipeline.read(capture) if capture else None
        if capture and result:
            yield frames[capture.shots[0].camera].source, capture, result
