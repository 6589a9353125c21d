"""The cameras: their lenses, and where they were at an image's stamp."""

import math
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Protocol

import numpy as np

from nico_gaze.capture import CameraPoses, Capture, Corrections, Frame, Shot, Tick
from nico_gaze.defaults import Camera
from nico_gaze.errors import GazeError
from nico_gaze.geometry.lens import Lens, Trust, lens_at_zoom
from nico_gaze.geometry.pose import IDENTITY, Pose
from nico_gaze.geometry.uncertainty import Uncertainty
from nico_gaze.problems import Cause, Problem
from nico_gaze.scene.clock import Clock
from nico_gaze.scene.lenses import lens_of
from nico_gaze.scene.neck import NeckHistory
from nico_gaze.scene.targets import Kind, Target, Targets
from nico_gaze.scene.workspace import ROBOT, Workspace
from nico_gaze.settings import Settings

NOMINAL = Uncertainty(position=0.12)  # another robot's table lies elsewhere before its cameras
SAMPLE_STEP = 61  # pixels


class Transforms(Protocol):
    """TF, live or recorded."""

    def lookup(self, parent: str, child: str, stamp: float, max_age: float) -> Pose | None: ...


class Exposure(Protocol):
    """A `Shot`, or what a later stage still knows of one."""

    @property
    def camera(self) -> Camera: ...
    @property
    def stamp(self) -> float: ...
    @property
    def frame_id(self) -> str: ...


def lens_problems(camera: Camera, lens: Lens) -> Iterator[Problem]:
    if lens.trust is Trust.ASSUMED:
        yield Problem(Cause.GUESSED_LENS, camera, lens.source)
    elif lens.trust is Trust.NOMINAL:
        yield Problem(Cause.NOMINAL_LENS)


def _pose_source(workspace: Workspace | None, wanted: str) -> str:
    has_neck = bool(workspace and workspace.neck)
    has_cameras = bool(workspace and workspace.cameras)
    if (wanted == "neck" and not has_neck) or (wanted == "fixed" and not has_cameras):
        section = "neck" if wanted == "neck" else "cameras"
        raise GazeError(f"pose_source {wanted} needs a workspace with a `{section}` section, and no neck_degrees")
    if wanted != "auto" and workspace:
        return wanted
    if has_neck:
        return "neck"
    return "tf" if workspace and not has_cameras else "fixed"


def _widened(targets: Targets, uncertainty: Uncertainty, cameras: Mapping[Camera, Pose]) -> Targets:
    """An error in a camera's pose cancels for what that camera has placed itself."""
    if uncertainty == Uncertainty() or all(target.by_sight for target in targets.each):
        return targets
    distances = np.linalg.norm(targets.positions - next(iter(cameras.values())).position, axis=1)
    return Targets.of(
        target if target.by_sight else replace(target, doubt=math.hypot(target.doubt, uncertainty.at(distance)))
        for target, distance in zip(targets.each, distances.tolist(), strict=True)
    )


class Rig:
    """Sources feed `neck` with joints, and give it their TF through `follow`."""

    def __init__(self, lenses: Mapping[Camera, Lens], workspace: Workspace | None, settings: Settings) -> None:
        self.lenses, self._settings = dict(lenses), settings
        self.image_sizes: dict[Camera, tuple[int, int]] = {}  # of the cameras that have given an image
        self.calibrated = dict(lenses)  # at the size of each camera's newest image
        self.seen_through = dict(lenses)  # and at its zoom
        self._samples: dict[Camera, bytes] = {}
        self._clock = Clock(settings.clock)
        self._stamp = 0.0  # of the newest frame
        self._transforms: Transforms | None = None
        self._on_jump: Callable[[], None] | None = None
        self.neck: NeckHistory | None = None
        self.neck_to_set_up: NeckHistory | None = None  # while a set-up wants joints that the workspace may not
        self.use(workspace)
        self._frame_names = {Camera.LEFT: settings.left_frame, Camera.RIGHT: settings.right_frame}
        self._cameras_by_frame = {
            name: camera for camera in Camera for name in (camera.frame_id, self._frame_names[camera])
        }

    def use(self, workspace: Workspace | None, lenses: Mapping[Camera, Lens] | None = None) -> None:
        """The neck's readings outlast a change of workspace. What is refused changes nothing."""
        pose_source = _pose_source(workspace, self._settings.pose_source)
        if lenses is not None:
            self._take_lenses(lenses)
        self.pose_source = pose_source
        self.workspace, self.frame_id = workspace, workspace.frame if workspace else ""
        self._fixed = workspace.fixed_poses if workspace else {}
        self.robot_frame = workspace.robot.frame if workspace and workspace.robot else ""
        neck = workspace.neck.kinematics if workspace and workspace.neck and self.pose_source == "neck" else None
        heard = self.neck or self.neck_to_set_up
        if neck and heard and heard.neck.joints == neck.joints:
            self.neck, heard.neck = heard, neck
        else:
            self.neck = NeckHistory(neck) if neck else None
        self._is_nominal = bool(workspace and workspace.nominal and self.pose_source != "tf")
        self.corrections: Corrections = {}
        self._doubted: tuple[Targets, Uncertainty, Targets] | None = None
        self._targets: tuple[Targets, Mapping[Camera, Pose], Targets] | None = None
        self.uncertainty = self._uncertainty_of_files()

    def _take_lenses(self, lenses: Mapping[Camera, Lens]) -> None:
        sized = {camera: lens.resized(self.image_sizes.get(camera, lens.size)) for camera, lens in lenses.items()}
        # In place, because the sources hold `lenses` too.
        self.lenses.update(lenses)
        for camera in self.lenses.keys() - lenses.keys():
            del self.lenses[camera]
        self.calibrated, self.seen_through = self.calibrated | sized, self.seen_through | sized

    @property
    def necks(self) -> list[NeckHistory]:
        """All that want the joints."""
        return [neck for neck in (self.neck, self.neck_to_set_up) if neck]

    def _uncertainty_of_files(self) -> Uncertainty:
        lenses = Uncertainty(zoom=max((lens.focal_sigma for lens in self.lenses.values()), default=0.0))
        if self.workspace is None or self.pose_source == "tf":
            return lenses
        sigma = self.workspace.pose_sigma
        return lenses + (NOMINAL if self._is_nominal else Uncertainty(sigma.position, sigma.orientation))

    def adopt(self, corrections: Corrections) -> None:
        """Those of the newest frame. They also hold for whatever is asked about its cameras."""
        self.corrections = corrections
        for camera, lens in self.calibrated.items():
            self.seen_through[camera] = lens_at_zoom(lens, corrections[camera].zoom if camera in corrections else 1)

    def reset(self) -> None:
        self.use(self.workspace)
        self._clock.reset()
        self._samples.clear()

    def rewind(self) -> None:
        """The input starts again, so its next stamp is believed. The time runs on."""
        self._clock.reset()

    def robot(self, cameras: Mapping[Camera, Pose]) -> Target | None:
        """Its face, which is between the cameras unless the workspace places it. None while its frame is unknown."""
        face = self.workspace.robot if self.workspace else None
        if face is None:
            return Target.of_robot(cameras)
        parent = self.pose_of(face.frame, self._stamp)
        if parent is None:
            return None
        pose = Pose(parent.rotation, parent.apply(np.array(face.position or (0.0, 0.0, 0.0))))
        return Target(ROBOT, Kind.ROBOT, pose, face.size)

    def targets(self, objects: Targets, cameras: Mapping[Camera, Pose], corrections: Corrections) -> Targets:
        """The objects and the robot, each as uncertain as it is from these cameras."""
        uncertainty = self.uncertainty
        if believed := [one.uncertainty for one in corrections.values() if one.uncertainty.is_believed]:
            uncertainty = (uncertainty + max(believed, key=lambda one: one.position)).rounded()
        if self._doubted is None or self._doubted[0] is not objects or self._doubted[1] != uncertainty:
            self._doubted = objects, uncertainty, _widened(objects, uncertainty, cameras)
        objects, last = self._doubted[2], self._targets
        if last is None or last[0] is not objects or last[1] is not cameras or self.robot_frame:
            robot = Targets.of(filter(None, [self.robot(cameras)]))
            last = self._targets = objects, cameras, objects + _widened(robot, uncertainty, cameras)
        return last[2]

    def camera_of(self, frame_id: str) -> Camera | None:
        return self._cameras_by_frame.get(frame_id)

    def follow(self, transforms: Transforms, on_jump: Callable[[], None] | None = None) -> None:
        self._transforms, self._on_jump = transforms, on_jump

    def tick(self, stamp: float, arrival: float | None, is_judged: bool = False) -> Tick | None:
        """The time of a frame, or None if it is to be dropped."""
        tick = self._clock.tick(stamp, arrival, is_judged)
        self._stamp = tick.stamp if tick else self._stamp
        if tick and tick.has_jumped and self._on_jump:
            self._on_jump()
        return tick

    def shot(self, camera: Camera, frame: Frame, time: float = 0.0) -> Shot:
        frame_id = self._frame_names[camera] or frame.frame_id or camera.frame_id
        self._cameras_by_frame[frame_id] = camera
        lens = self.calibrated[camera] = lens_of(frame, self.lenses.get(camera))
        self.image_sizes[camera] = lens.size
        self.adopt(self.corrections)
        return Shot(camera, frame.image, frame.stamp, lens, frame_id, time)

    def capture(
        self, frames: Mapping[Camera, Frame], stereo: bool = False, poses: Mapping[Camera, Pose] | None = None
    ) -> Capture | None:
        """None if it comes too late. `stereo` says that both eyes were expected. `poses` overrule the rig's own."""
        first = next(frames[camera] for camera in Camera if camera in frames)
        tick = self.tick(first.stamp, first.received)
        return self.capture_at(tick, frames, stereo, poses) if tick else None

    def capture_at(
        self, tick: Tick, frames: Mapping[Camera, Frame], stereo: bool, poses: Mapping[Camera, Pose] | None = None
    ) -> Capture:
        """For frames whose time has been judged already."""
        first = next(frames[camera] for camera in Camera if camera in frames)
        shots = [self.shot(camera, frames[camera], tick.time) for camera in Camera if camera in frames]
        if tick.stamp != first.stamp:
            shots = [replace(shot, stamp=tick.stamp + (shot.stamp - first.stamp)) for shot in shots]
        problems = [problem for shot in shots for problem in lens_problems(shot.camera, shot.lens)]
        if stereo and len(shots) == 1:
            problems.append(Problem(Cause.ONE_EYE))
        if first.loss:
            problems.append(Problem(Cause.UNFINISHED, detail=first.loss))
        now = tick.stamp if first.received is None else first.received
        located = self.locate(shots, [tick.host_time, first.stamp]) if poses is None else CameraPoses(poses)
        shots = [self._placed(shot, located.known.get(shot.camera), len(shots) == 2) for shot in shots]
        return Capture(tick, shots, located, now, problems, frames=frames)

    def _placed(self, shot: Shot, pose: Pose | None, is_stereo: bool) -> Shot:
        """Only stereo needs to know of a frozen camera."""
        is_fresh = False
        if is_stereo:
            sample = shot.image[::SAMPLE_STEP, ::SAMPLE_STEP].tobytes()
            is_fresh, self._samples[shot.camera] = self._samples.get(shot.camera, sample) != sample, sample
        return replace(shot, rotation=pose.rotation if pose else None, is_fresh=is_fresh)

    def locate(self, exposures: Sequence[Exposure], other_stamps: Sequence[float] = ()) -> CameraPoses:
        """`other_stamps` are the first exposure's by other clocks, one of which may be the neck's."""
        if self.workspace is None:
            return CameraPoses({}, problems=[Problem(Cause.NO_WORKSPACE)])
        known = self._fixed
        if self.neck:
            stamp = self.neck.nearest([exposures[0].stamp, *other_stamps])
            known = self._from_neck(self.neck, exposures, stamp)
        elif self.pose_source == "tf":
            known = {seen.camera: pose for seen in exposures if (pose := self._from_tf(seen.frame_id, seen.stamp))}
        problems = [self._missing(exposure) for exposure in exposures if exposure.camera not in known]
        if self.robot_frame and self.robot(known) is None:
            problems.append(Problem(Cause.NO_ROBOT, detail=f"from {self.frame_id} to {self.robot_frame}"))
        if self._is_nominal:
            problems.append(Problem(Cause.NOMINAL_POSES))
        return CameraPoses(known, problems)

    def pose_of(self, frame_id: str, stamp: float, located: Pose | None = None) -> Pose | None:
        """Where any named frame was in the workspace's. `located` is a capture's, for when its joints are gone."""
        if frame_id in ("", self.frame_id):
            return IDENTITY
        camera = self._cameras_by_frame.get(frame_id)
        then = self._given(frame_id, camera, stamp) or located
        if camera is None or camera not in self.corrections:
            return then
        corrected, newest = self.corrections[camera], self._given(frame_id, camera, self._stamp)
        if not corrected.uncertainty.is_believed:
            return None
        return corrected.pose @ newest.inverse() @ then if newest and then else corrected.pose

    def _given(self, frame_id: str, camera: Camera | None, stamp: float) -> Pose | None:
        if camera is None or self.pose_source == "tf":
            return self._from_tf(frame_id, stamp)
        cameras = self.neck.camera_poses(stamp, self._settings.max_pose_age) if self.neck else self._fixed
        return cameras.get(camera)

    def _from_neck(self, neck: NeckHistory, exposures: Sequence[Exposure], stamp: float) -> dict[Camera, Pose]:
        """Each camera at its own image's stamp. One without an image is placed at the first's, `stamp`."""
        first, *others = exposures
        poses = neck.camera_poses(stamp, self._settings.max_pose_age)
        for other in others:
            later = neck.camera_poses(stamp + (other.stamp - first.stamp), self._settings.max_pose_age)
            if poses and other.camera in later:
                poses[other.camera] = later[other.camera]
        return poses

    def _from_tf(self, frame_id: str, stamp: float) -> Pose | None:
        if self._transforms is None:
            return None
        return self._transforms.lookup(self.frame_id, frame_id, stamp, self._settings.max_pose_age)

    def _missing(self, exposure: Exposure) -> Problem:
        if self.neck and exposure.camera in self.neck.neck.cameras:
            return Problem(Cause.NO_JOINTS, exposure.camera, " and ".join(self.neck.neck.joints))
        if self.pose_source == "tf":
            return Problem(Cause.NO_TRANSFORM, exposure.camera, f"from {self.frame_id} to {exposure.frame_id}")
        return Problem(Cause.NO_FIXED_POSE, exposure.camera)
