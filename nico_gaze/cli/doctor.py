"""`nico-gaze doctor`."""

import importlib
import os
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from nico_gaze.cli.common.options import Setup
from nico_gaze.defaults import Camera
from nico_gaze.errors import GazeError
from nico_gaze.problems import Cause, Problem
from nico_gaze.settings import Models, Settings

Finding = tuple[str, str]  # "ok" or "warning", and the detail; a failure raises

LIBRARIES = ("numpy", "cv2", "scipy", "yaml", "pydantic", "ai_edge_litert", "rosbags", "matplotlib", "natsort", "av")
ROS_MODULES = ("rclpy", "nico_gaze.msg", "tf2_ros", "launch_ros")


def _missing(modules: tuple[str, ...]) -> list[str]:
    missing = []
    for name in modules:
        try:
            importlib.import_module(name)
        except ImportError:
            missing.append(name)
    return missing


def _libraries() -> Finding:
    if missing := _missing(LIBRARIES):
        raise GazeError(f"cannot import {', '.join(missing)}; run `pip install -r requirements/runtime.txt`")
    return "ok", ", ".join(f"{name} {importlib.import_module(name).__version__}" for name in LIBRARIES[:3])


def _ros() -> Finding:
    missing = _missing(ROS_MODULES)
    if "rclpy" in missing:
        return "warning", "not sourced; the command line and Python API work without it"
    if missing:
        return "warning", f"cannot import {', '.join(missing)}; source a full ROS install and this package's build"
    from nico_gaze.nodes.environment import PROFILE_VARIABLES

    if not any(map(os.environ.get, PROFILE_VARIABLES)):
        return "warning", "no Fast DDS profile in this shell; source build/activate before starting a camera driver"
    return "ok", os.environ.get("ROS_DISTRO", "")


def _pipeline(backends: Models) -> Finding:
    import numpy as np

    from nico_gaze.perception.model_files import model_states
    from nico_gaze.pipeline import GazePipeline

    for path, state in model_states(Path(backends.models) if backends.models else None).items():
        if state != "ok" and backends.chosen("face_model") == "mesh":
            raise GazeError(f"{path}: {state}; run `nico-gaze models fetch`")
    start = time.perf_counter()
    GazePipeline.from_files(**vars(backends)).process(np.zeros((480, 640, 3), np.uint8), 0.0)
    return "ok", f"verified, loaded and run in {time.perf_counter() - start:.1f} s"


def _camera(path: Path) -> Finding:
    from nico_gaze.geometry.camera_file import read_lens
    from nico_gaze.scene.rig import lens_problems

    lens = read_lens(path)
    for problem in lens_problems(Camera.LEFT, lens):
        return "warning", str(problem)
    return "ok", f"{lens.model}, {lens.size[0]}x{lens.size[1]}"


def _workspace(path: Path, cameras: Sequence[Camera]) -> Finding:
    """`cameras` are those that have a lens."""
    import numpy as np

    from nico_gaze.scene.workspace import read_workspace

    workspace = read_workspace(path)
    poses = workspace.neck.kinematics.camera_poses(np.zeros(2)) if workspace.neck else workspace.fixed_poses
    doubts = [str(Problem(Cause.NOMINAL_POSES))] if workspace.nominal else []
    doubts += [
        f"`{thing.id}` is off the table"
        for thing in workspace.objects
        if not thing.frame and not workspace.table.holds(np.array(thing.position))
    ]
    doubts += [f"the {name} camera is below the table top" for name, pose in poses.items() if pose.position[2] <= 0]
    doubts += [
        f"the {name} camera is not upright; its orientation must be the optical frame's (z forward, y down)"
        for name, pose in poses.items()
        if pose.rotation[2, 1] > -0.1
    ]
    if len(poses) == 2 and poses[Camera.LEFT].inverse().apply(poses[Camera.RIGHT].position)[0] <= 0:
        doubts.append("the right camera is not to the right of the left one")
    if not poses:
        doubts.append("no `cameras` or `neck`, so the cameras' poses must come from TF")
    else:
        doubts += [str(Problem(Cause.NO_FIXED_POSE, camera)) for camera in cameras if camera not in poses]
    if (face := workspace.robot) and face.position and not face.frame and face.position[2] <= 0:
        doubts.append("the robot's face is below the table top")
    objects = len(workspace.objects) + len(workspace.tagged_objects) + len(workspace.named_objects)
    return ("warning", "; ".join(doubts)) if doubts else ("ok", f"{objects} objects, {len(poses)} cameras")


def _view(setup: Setup) -> Finding:
    """Which objects the robot can look at without losing the face of somebody in the seat."""
    from nico_gaze.geometry.camera_file import read_lenses
    from nico_gaze.monitoring.seat_view import seat_of
    from nico_gaze.scene.aiming import Aimer
    from nico_gaze.scene.rig import Rig
    from nico_gaze.scene.scene import Scene
    from nico_gaze.scene.workspace import read_workspace

    workspace = read_workspace(setup.needed()[1])
    if workspace.neck is None or not workspace.objects:
        return "ok", "no neck to turn, or no objects to turn it to"
    rig, seat = Rig(read_lenses(setup.camera, setup.right_camera), workspace, Settings()), seat_of(workspace)
    verdicts: dict[str, list[str]] = {}
    for thing in Scene(rig, Settings()).objects.each:
        aim = Aimer(rig).aim(thing.position, seat.eyes, keep_face=True)
        verdict = "seen together with the seat" if aim.target_in_view else "never seen together with the seat"
        if aim.reached or not aim.face_in_view:
            verdict = "looked at with the seat in view" if aim.face_in_view else "never seen together with the seat"
        verdicts.setdefault(verdict, []).append(thing.id)
    detail = "; ".join(f"{verdict}: {', '.join(ids)}" for verdict, ids in verdicts.items())
    return "warning" if "never seen together with the seat" in verdicts else "ok", detail


@dataclass(kw_only=True)
class Command:
    setup: Setup
    backends: Models

    def run(self) -> None:
        checks: dict[str, Callable[[], Finding]] = {
            "libraries": _libraries,
            "ROS 2": _ros,
            "models": partial(_pipeline, self.backends),
        }
        lenses = {Camera.LEFT: self.setup.camera, Camera.RIGHT: self.setup.right_camera}
        for camera, path in lenses.items():
            if path:
                checks["camera" if camera is Camera.LEFT else "right camera"] = partial(_camera, path)
        if self.setup.workspace:
            checks["workspace"] = partial(_workspace, self.setup.workspace, [one for one in lenses if lenses[one]])
        if self.setup.camera and self.setup.workspace:
            checks["view"] = partial(_view, self.setup)
        failures = 0
        for name, run in checks.items():
            try:
                verdict, detail = run()
            except (GazeError, ImportError) as error:
                verdict, detail, failures = "FAILED", str(error), failures + 1
            print(f"{verdict:8} {name}: {detail}")
        if failures:
            raise GazeError(f"{failures} of {len(checks)} checks failed")
