"""The example behaviour, beside a pipeline that is running already."""

from launch.actions import OpaqueFunction
from launch_ros.actions import Node

from launch import LaunchContext, LaunchDescription
from nico_gaze.nodes.launching import declare_arguments, given_values, start
from nico_gaze.nodes.parameters import EXAMPLE, LIFECYCLE


def _nodes(context: LaunchContext) -> list[Node]:
    return [start(context, "gaze_example", given_values(context, EXAMPLE | LIFECYCLE))]


def generate_launch_description() -> LaunchDescription:
    return LaunchDescription([*declare_arguments(EXAMPLE | LIFECYCLE), OpaqueFunction(function=_nodes)])
