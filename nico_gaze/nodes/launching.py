"""What the launch files share. They run under ROS's own Python, which cannot see our environment's packages."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from launch.actions import DeclareLaunchArgument, Shutdown
from launch.events.process import ProcessExited
from launch_ros.actions import Node
from launch_ros.parameter_descriptions import ParameterValue
from launch_ros.substitutions import FindPackageShare

from launch import LaunchContext
from nico_gaze.errors import GazeError
from nico_gaze.nodes.environment import STAGE, Need, tuned
from nico_gaze.nodes.parameters import Parameter, is_quoted

SHARE = Path(FindPackageShare("nico_gaze").find("nico_gaze"))
FLAG = ["true", "false", "True", "False"]
COMMON = {
    "namespace": Parameter("", "Of the nodes and their gaze/ topics"),
    "params_file": Parameter("", "A ROS parameter file; arguments that differ from their default win over it"),
    "use_sim_time": Parameter(False, "Follow /clock"),
}


def _text(value: object) -> str:
    return str(value).lower() if isinstance(value, bool) else str(value)


def declare_arguments(table: Mapping[str, Parameter]) -> list[DeclareLaunchArgument]:
    return [
        DeclareLaunchArgument(
            name,
            default_value=_text(parameter.default),
            description=f"{parameter.description}.",
            choices=FLAG if isinstance(parameter.default, bool) else list(parameter.choices) or None,
        )
        for name, parameter in {**table, **COMMON}.items()
    ]


def is_on(context: LaunchContext, name: str) -> bool:
    return context.launch_configurations[name].lower() == "true"


def given_values(context: LaunchContext, table: Mapping[str, Parameter]) -> dict[str, Any]:
    """The arguments in `table` that differ from their default, with their parameter's type."""
    values = {}
    for name, parameter in table.items():
        kind, text = type(parameter.default), context.launch_configurations[name]
        if text != _text(parameter.default):
            text = text[1:-1] if is_quoted(text) else text
            try:
                values[name] = is_on(context, name) if kind is bool else kind(text)
            except ValueError as error:
                raise GazeError(f"{name}:={text}: expected a number like {parameter.default}") from error
    return values


def end_launch(event: ProcessExited, context: LaunchContext) -> Shutdown | None:
    """One node's end is everyone's. Raising is the only way to make `ros2 launch` exit with a failure."""
    if context.is_shutdown:
        return None
    if event.returncode:
        raise GazeError(f"{event.process_name} ended with code {event.returncode}")
    return Shutdown()


def start(context: LaunchContext, executable: str, values: Mapping[str, Any], need: Need = STAGE, **more: Any) -> Node:
    """One of our nodes, with `values` as its parameters."""
    arguments = context.launch_configurations
    parameters: list[Any] = []
    if arguments["params_file"]:
        path = Path(arguments["params_file"]).expanduser()
        if not path.is_file():  # launch would go on without it
            raise GazeError(f"params_file:={path}: no such file")
        parameters.append(path)
    values = {**values, **given_values(context, {"use_sim_time": COMMON["use_sim_time"]})}
    if values:
        parameters.append({name: ParameterValue(value, value_type=type(value)) for name, value in values.items()})
    return Node(
        package="nico_gaze",
        executable=executable,
        namespace=arguments["namespace"] or None,
        parameters=parameters,
        env=tuned(context.environment, SHARE, need),
        output="screen",
        **{"on_exit": end_launch, **more},
    )
