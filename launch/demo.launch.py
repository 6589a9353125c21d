"""Plays a rendered clip through the pipeline, with rviz."""

from launch.actions import IncludeLaunchDescription, OpaqueFunction
from launch.launch_description_sources import PythonLaunchDescriptionSource
from launch_ros.actions import Node

from launch import LaunchContext, LaunchDescription
from nico_gaze.nodes.environment import TWO_CAMERAS
from nico_gaze.nodes.launching import SHARE, declare_arguments, given_values, start
from nico_gaze.nodes.parameters import DEMO, Parameter

# A namespace of its own keeps the clip away from a robot's programs.
GRAPH = {
    "namespace": "demo",
    "left_topic": "left",
    "right_topic": "right",
    "camera": "stereo",
    "camera_file": str(SHARE / "demo/left.yaml"),
    "right_camera_file": str(SHARE / "demo/right.yaml"),
    "workspace_file": str(SHARE / "demo/workspace.yaml"),
}
ARGUMENTS = {"overlay_file": DEMO["overlay_file"], "rviz": Parameter(True, "Open rviz with the prepared view")}


def _player(context: LaunchContext) -> list[Node]:
    return [start(context, "gaze_demo", given_values(context, DEMO), TWO_CAMERAS)]


def generate_launch_description() -> LaunchDescription:
    pipeline = PythonLaunchDescriptionSource(str(SHARE / "launch/gaze.launch.py"))
    return LaunchDescription(
        [
            *declare_arguments(ARGUMENTS),
            IncludeLaunchDescription(pipeline, launch_arguments=GRAPH.items()),
            OpaqueFunction(function=_player),
        ]
    )
