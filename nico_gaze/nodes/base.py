"""What every node has: its parameters, a health report, and parts that it can close."""

from collections.abc import Callable, Mapping, Sequence
from contextlib import ExitStack
from difflib import get_close_matches
from typing import Any

from rcl_interfaces.msg import FloatingPointRange, IntegerRange, ParameterDescriptor, SetParametersResult
from rclpy.callback_groups import MutuallyExclusiveCallbackGroup
from rclpy.clock import Clock, ClockType
from rclpy.node import Node

from nico_gaze.errors import GazeError
from nico_gaze.nodes.outputs.health import Health
from nico_gaze.nodes.parameters import CAMERA, PIPELINE, TAGS, Parameter
from nico_gaze.settings import Settings


def _describe(parameter: Parameter) -> ParameterDescriptor:
    descriptor = ParameterDescriptor(description=parameter.description, read_only=not parameter.live)
    if parameter.choices:
        descriptor.additional_constraints = f"one of {', '.join(parameter.choices)}"
    if parameter.limits and isinstance(parameter.default, float):
        descriptor.dynamic_typing = True  # so that 1 may stand for 1.0; `_on_change` takes over
        descriptor.floating_point_range = [
            FloatingPointRange(from_value=float(parameter.limits[0]), to_value=float(parameter.limits[1]))
        ]
    elif parameter.limits:
        descriptor.integer_range = [IntegerRange(from_value=parameter.limits[0], to_value=parameter.limits[1], step=1)]
    return descriptor


class GazeNode(Node):
    def __init__(self, name: str, parameters: Mapping[str, Parameter], **options: Any) -> None:
        super().__init__(name, **options)
        self._table = parameters
        self._check_spelling()
        self.values: dict[str, Any] = {}  # of its parameters, kept up to date
        self.settings = Settings(tags=False)  # `gaze_tags` searches, so that no frame waits for it
        self.add_on_set_parameters_callback(self._on_change)
        for parameter_name, parameter in parameters.items():
            self.declare_parameter(parameter_name, parameter.default, _describe(parameter))
        self.settings.check()

        self.frame_group = MutuallyExclusiveCallbackGroup()  # what handles frames, on a thread of its own
        self.steady_clock = Clock(clock_type=ClockType.STEADY_TIME)
        self.parts = ExitStack()
        self.finished = False
        self.health = Health(self)
        self.create_timer(1.0, self.health.publish, clock=self.steady_clock)

    def now(self) -> float:
        return self.get_clock().now().nanoseconds / 1e9

    def close(self) -> None:
        self.parts.close()
        self.destroy_node()

    def _check_spelling(self) -> None:
        """A file for all nodes may hold others' parameters too, so only a near miss is taken for a slip."""
        for given in self._parameter_overrides.keys() - {*PIPELINE, *TAGS, *CAMERA, *self._table}:
            if meant := get_close_matches(given, self._table, 1, 0.85):
                raise GazeError(f"parameter {given}: unknown; did you mean {meant[0]}?")

    def _on_change(self, changes: Sequence[Any]) -> SetParametersResult:
        ours = [(change.name, change.value) for change in changes if change.name in self._table]
        for name, value in ours:
            limits, choices = self._table[name].limits, self._table[name].choices
            if limits and not (type(value) in (int, float) and limits[0] <= value <= limits[1]):
                return SetParametersResult(reason=f"{name} must be a number in the range {limits[0]} to {limits[1]}")
            if choices and value not in choices:
                return SetParametersResult(reason=f"{name}: `{value}` is not one of {', '.join(choices)}")
        for name, value in ours:
            self.values[name] = value
            if self._table[name].setting:
                setattr(self.settings, self._table[name].setting, value)
        return SetParametersResult(successful=True)


class Part:
    """One job of a node. Whatever it opens goes when it is closed; the node closes its newest part first."""

    def __init__(self, node: GazeNode) -> None:
        self.node = node
        self.opened = ExitStack()
        node.parts.callback(self.close)

    def close(self) -> None:
        self.opened.close()

    def publisher(self, kind: type, topic: str, qos: Any) -> Any:
        publisher = self.node.create_publisher(kind, topic, qos)
        self.opened.callback(self.node.destroy_publisher, publisher)
        return publisher

    def subscribe(
        self, kind: type, topic: str, callback: Callable[[Any], object], qos: Any, with_frames: bool = False
    ) -> None:
        group = self.node.frame_group if with_frames else None
        subscription = self.node.create_subscription(kind, topic, callback, qos, callback_group=group)
        self.opened.callback(self.node.destroy_subscription, subscription)

    def serve(self, kind: type, name: str, callback: Callable[[Any, Any], Any]) -> None:
        self.opened.callback(self.node.destroy_service, self.node.create_service(kind, name, callback))

    def every(self, seconds: float, callback: Callable[[], None], with_frames: bool = False) -> None:
        """A timer in real time, which also runs while a bag's clock stands still."""
        group = self.node.frame_group if with_frames else None
        timer = self.node.create_timer(seconds, callback, group, clock=self.node.steady_clock)
        self.opened.callback(self.node.destroy_timer, timer)
