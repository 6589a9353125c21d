"""Publishes one camera, video or folder, or with `right_source` two."""

from launch.actions import OpaqueFunction
from launch_ros.actions import Node

from launch import LaunchContext, LaunchDescription
from nico_gaze.defaults import Camera
from nico_gaze.nodes import environment
from nico_gaze.nodes.launching import declare_arguments, given_values, start
from nico_gaze.nodes.parameters import CAMERA, LIFECYCLE


def _nodes(context: LaunchContext) -> list[Node]:
    eye, values = context.launch_configurations["eye"], given_values(context, CAMERA | LIFECYCLE)
    if eye == "right":
        values = {"topic": Camera.RIGHT.topic, "frame_id": Camera.RIGHT.frame_id} | values
    need = environment.TWO_CAMERAS if "right_source" in values else environment.CAMERA
    return [start(context, "gaze_camera", values, need, name=f"gaze_camera_{eye}")]


def generate_launch_description() -> LaunchDescription:
    return LaunchDescription([*declare_arguments(CAMERA | LIFECYCLE), OpaqueFunction(function=_nodes)])
