"""Plays a rendered clip through the pipeline, with rviz."""

from launch.actions import IncludeLaunchDescription, OpaqueFunction
from launch.launch_description_sources import PythonLaunchDescriptionSource
from launch_ros.actions import Node

from launch import LaunchContext, LaunchDescription
from nico_gaze.labs import lab_files
from nico_gaze.nodes.environment import TWO_CAMERAS
from nico_gaze.nodes.launching import SHARE, declare_arguments, given_values, start
from nico_gaze.nodes.parameters import DEMO, HANDS, Parameter

# A namespace of its own keeps the clip away from a robot's programs.
GRAPH = {"namespace": "demo", "left_topic": "left", "right_topic": "right"}
ARGUMENTS = {
    "lab": DEMO["lab"],
    "overlay_file": DEMO["overlay_file"],
    **HANDS,
    "rviz": Parameter(True, "Open rviz with the prepared view"),
}


def _pipeline(context: LaunchContext) -> list[IncludeLaunchDescription]:
    lab = given_values(context, ARGUMENTS).get("lab") or str(SHARE / "demo")
    arguments = GRAPH | {"lab": lab, "camera": "stereo" if lab_files(lab).right_camera else "left"}
    source = PythonLaunchDescriptionSource(str(SHARE / "launch/gaze.launch.py"))
    return [IncludeLaunchDescription(source, launch_arguments=arguments.items())]


def _player(context: LaunchContext) -> list[Node]:
    return [start(context, "gaze_demo", given_values(context, DEMO), TWO_CAMERAS)]


def generate_launch_description() -> LaunchDescription:
    return LaunchDescription(
        [
            *declare_arguments(ARGUMENTS),
            OpaqueFunction(function=_pipeline),
            OpaqueFunction(function=_player),
        ]
    )
