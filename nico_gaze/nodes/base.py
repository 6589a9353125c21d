"""What every node has: parameters and a health report."""

from collections.abc import Callable, Mapping, Sequence
from difflib import get_close_matches
from functools import cache
from typing import Any

from rcl_interfaces.msg import FloatingPointRange, IntegerRange, ParameterDescriptor, SetParametersResult
from rclpy.callback_groups import MutuallyExclusiveCallbackGroup
from rclpy.clock import Clock, ClockType
from rclpy.node import Node

from nico_gaze.attention.workspace import Workspace, open_workspace
from nico_gaze.errors import GazeError
from nico_gaze.nodes.health import Health
from nico_gaze.nodes.parameters import CAMERA, PIPELINE, Parameter


def _describe(parameter: Parameter) -> ParameterDescriptor:
    descriptor = ParameterDescriptor(description=parameter.description, read_only=not parameter.live)
    if parameter.choices:
        descriptor.additional_constraints = f"one of {', '.join(parameter.choices)}"
    if parameter.limits and isinstance(parameter.default, float):
        descriptor.dynamic_typing = True  # so that 1 may stand for 1.0; `_check_numbers` takes over
        descriptor.floating_point_range = [
            FloatingPointRange(from_value=parameter.limits[0], to_value=parameter.limits[1])
        ]
    elif parameter.limits:
        descriptor.integer_range = [IntegerRange(from_value=parameter.limits[0], to_value=parameter.limits[1], step=1)]
    return descriptor


class GazeNode(Node):
    """A host for one or more stages."""

    def __init__(self, name: str, parameters: Mapping[str, Parameter]) -> None:
        super().__init__(name)
        self._table = parameters
        self.add_on_set_parameters_callback(self._check_numbers)
        self._steady_clock = Clock(clock_type=ClockType.STEADY_TIME)
        self.frame_group = MutuallyExclusiveCallbackGroup()  # what handles frames, on a thread of its own
        self.finished = False
        self.farewells: list[Callable[[], None]] = []
        self.health = Health(self)
        self.every(1.0, self.health.publish)
        # Stages in one node share one of each helper: `node.shared(Cameras)`.
        self.shared: Callable[[Callable[[GazeNode], Any]], Any] = cache(lambda make: make(self))

    def check_spelling(self) -> None:
        """A file for all nodes may hold others' parameters too, so only a near miss is taken for a slip."""
        for given in self._parameter_overrides.keys() - {*PIPELINE, *CAMERA, *self._table}:
            if meant := get_close_matches(given, self._table, 1, 0.85):
                raise GazeError(f"parameter {given}: unknown; did you mean {meant[0]}?")

    def _check_numbers(self, changes: Sequence[Any]) -> SetParametersResult:
        for change in changes:
            limits = self._table[change.name].limits if change.name in self._table else None
            if limits and not (type(change.value) in (int, float) and limits[0] <= change.value <= limits[1]):
                return SetParametersResult(
                    reason=f"{change.name} must be a number in the range {limits[0]} to {limits[1]}"
                )
        return SetParametersResult(successful=True)

    def declare(self, *names: str) -> None:
        for name in names:
            if not self.has_parameter(name):
                parameter = self._table[name]
                value = self.declare_parameter(name, parameter.default, _describe(parameter)).value
                if parameter.choices and value not in parameter.choices:
                    raise GazeError(f"parameter {name}: `{value}` is not one of {', '.join(parameter.choices)}")

    def setting(self, name: str) -> Any:
        self.declare(name)
        return self.get_parameter(name).value

    def every(self, seconds: float, callback: Callable[[], None], with_frames: bool = False) -> None:
        """A timer in real time, which also runs while a bag's clock stands still."""
        self.create_timer(seconds, callback, self.frame_group if with_frames else None, clock=self._steady_clock)

    def now(self) -> float:
        return self.get_clock().now().nanoseconds / 1e9


def workspace_of(node: GazeNode) -> Workspace | None:
    text = node.setting("neck_degrees")
    try:
        neck_degrees = [float(angle) for angle in text.strip("[] ").split(",")] if text else None
    except ValueError as error:
        raise GazeError(f"parameter neck_degrees: expected YAW,PITCH such as 0,20, not `{text}`") from error
    return open_workspace(node.setting("workspace_file"), neck_degrees)
