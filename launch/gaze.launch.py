"""Reads NICO's eyes and publishes gaze/*. `--show-args` lists the arguments."""

from typing import Any

import yaml
from launch.actions import OpaqueFunction, Shutdown
from launch.events.process import ProcessExited
from launch_ros.actions import Node

from launch import LaunchContext, LaunchDescription
from nico_gaze.defaults import WORKSPACE_FRAME, Camera
from nico_gaze.errors import GazeError
from nico_gaze.labs import is_to_be_made, workspace_file
from nico_gaze.nodes import environment
from nico_gaze.nodes.launching import FLAG, SHARE, declare_arguments, end_launch, given_values, is_on, start
from nico_gaze.nodes.parameters import CAMERA, PIPELINE, Parameter

STAGES = ("undistort", "face", "head_pose", "estimator", "attention")
LAYOUT = {
    "separate_processes": Parameter(False, "Run each stage as its own node"),
    "stages": Parameter(",".join(STAGES), "Which stages run on this host; fewer than all implies separate_processes"),
    "tags": Parameter("auto", "Find tagged_objects; auto: if the workspace has any", choices=("auto", *FLAG)),
    "rviz": Parameter(False, "Open rviz with the prepared view"),
}
EYES = {
    "source": Parameter("", "A device or a video to read the one camera, or the left, from; empty: use the topics"),
    "right_source": Parameter("", "The same for the right camera; it implies camera:=stereo"),
    **{name: CAMERA[name] for name in ("width", "height", "zoom", "pan", "tilt", "rate", "loop")},
}


def _workspace(context: LaunchContext) -> dict[str, Any]:
    """Empty if it cannot be read; the pipeline then says what is wrong."""
    files = given_values(context, PIPELINE)
    try:
        path = workspace_file(files.get("lab"), files.get("workspace_file"))
        return dict(yaml.safe_load(path.expanduser().read_bytes())) if path else {}
    except (GazeError, OSError, yaml.YAMLError, TypeError, ValueError, RecursionError):
        return {}


def _rviz(context: LaunchContext) -> Node:
    arguments = context.launch_configurations
    camera = "right" if arguments["camera"] == "right" else "left"
    frame = arguments[f"{camera}_frame"] or Camera(camera).frame_id
    if arguments["workspace_file"] or arguments["lab"]:
        frame = str(_workspace(context).get("frame", WORKSPACE_FRAME)).strip()
    return Node(
        package="rviz2",
        executable="rviz2",
        namespace=arguments["namespace"] or None,
        arguments=["-d", str(SHARE / "config/gaze.rviz"), "-f", frame],
        parameters=[{"use_sim_time": is_on(context, "use_sim_time")}],
        env=environment.tuned(context.environment, SHARE, environment.STAGE),
    )


def _cameras(context: LaunchContext, pipeline: dict[str, Any]) -> Node:
    """The camera node, publishing where the pipeline listens."""
    first = "right" if pipeline.get("camera") == "right" else "left"
    values = given_values(context, EYES)
    values |= {
        "topic": context.launch_configurations[f"{first}_topic"],
        "frame_id": Camera(first).frame_id,
        "eye": first,
    }
    values |= {
        name: pipeline[name]
        for name in ("lab", "right_topic", "camera_file", "right_camera_file", "autostart")
        if name in pipeline
    }
    if first == "right" and "right_camera_file" in values:
        values["camera_file"] = values["right_camera_file"]
    need = environment.TWO_CAMERAS if "right_source" in values else environment.CAMERA
    return start(context, "gaze_camera", values, need)


def _clear_and_end(event: ProcessExited, context: LaunchContext) -> Node | Shutdown | None:
    """A node that was killed could not clear its target, so another one does."""
    if event.returncode >= 0 or context.is_shutdown:
        return end_launch(event, context)
    return start(context, "gaze_clear", {}, on_exit=lambda _, later: end_launch(event, later))


def _executables(context: LaunchContext) -> list[str]:
    stages = {stage.strip() for stage in context.launch_configurations["stages"].split(",")}
    if not stages <= set(STAGES):
        raise GazeError(f"stages: choose from {', '.join(STAGES)}")
    names = sorted(stages) if is_on(context, "separate_processes") or stages != set(STAGES) else ["pipeline"]
    has_objects_to_find = any(map(_workspace(context).get, ("tagged_objects", "named_objects")))
    needs_lookout = has_objects_to_find or is_on(context, "tags") or is_on(context, "console")  # which may add some
    if "face" in names and (needs_lookout or is_on(context, "hands")):
        names.append("tags")
    return [f"gaze_{name}" for name in names]


def _nodes(context: LaunchContext) -> list[Node]:
    arguments, pipeline = context.launch_configurations, given_values(context, PIPELINE)
    if arguments["right_source"]:
        if not arguments["source"]:
            raise GazeError("right_source needs source too; for the right eye alone, give source and camera:=right")
        pipeline["camera"] = "stereo"
    if is_on(context, "console") and "lab" in pipeline and is_to_be_made(pipeline["lab"]):
        pipeline["new_lab"] = pipeline.pop("lab")
    if arguments["tags"].lower() == "false":
        pipeline["find_tags"] = False
    nodes = []
    for executable in _executables(context):
        announces = executable in ("gaze_pipeline", "gaze_attention")
        nodes.append(start(context, executable, pipeline, on_exit=_clear_and_end if announces else end_launch))
    if arguments["source"]:
        nodes.append(_cameras(context, pipeline))
    if is_on(context, "rviz"):
        nodes.append(_rviz(context))
    return nodes


def generate_launch_description() -> LaunchDescription:
    return LaunchDescription([*declare_arguments(PIPELINE | EYES | LAYOUT), OpaqueFunction(function=_nodes)])
