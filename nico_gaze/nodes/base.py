"""What every node has: its parameters, its lifecycle, a health report, and parts that it can close."""

import gc
import threading
from collections.abc import Callable, Mapping, Sequence
from contextlib import ExitStack
from difflib import get_close_matches
from typing import Any

from lifecycle_msgs.msg import Transition
from lifecycle_msgs.srv import ChangeState
from rcl_interfaces.msg import FloatingPointRange, IntegerRange, ParameterDescriptor, SetParametersResult
from rclpy.callback_groups import MutuallyExclusiveCallbackGroup
from rclpy.clock import Clock, ClockType
from rclpy.lifecycle import LifecycleNode, TransitionCallbackReturn
from rclpy.qos import DurabilityPolicy, QoSProfile

from nico_gaze.errors import GazeError
from nico_gaze.nodes.outputs.health import ERROR, Health
from nico_gaze.nodes.parameters import CAMERA, PIPELINE, Parameter
from nico_gaze.settings import Settings

LATCHED = QoSProfile(depth=1, durability=DurabilityPolicy.TRANSIENT_LOCAL)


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


class GazeNode(LifecycleNode):
    """Configuring builds its parts and cleaning up closes them. They work only while it is active."""

    def __init__(
        self, name: str, parameters: Mapping[str, Parameter], assemble: Callable[["GazeNode"], object], **options: Any
    ) -> None:
        super().__init__(name, **options)
        self._assemble = assemble
        self._frame_lock = threading.RLock()
        self._watchers: dict[tuple[str, ...], Callable[[Mapping[str, Any]], None]] = {}
        self._on_rest: list[Callable[[], None]] = []
        self._on_wake: list[Callable[[], None]] = []
        self.is_active = False
        self.failure: Exception | None = None  # of the last attempt to configure it
        self._table = parameters
        self._check_spelling()
        self.values: dict[str, Any] = {}  # of its parameters, kept up to date
        self.settings = Settings(live=True)
        self.add_on_set_parameters_callback(self._on_change)
        for parameter_name, parameter in parameters.items():
            self.declare_parameter(parameter_name, parameter.default, _describe(parameter))
        self.settings.check()

        self.frame_group = MutuallyExclusiveCallbackGroup()  # what handles frames, on a thread of its own
        self.steady_clock = Clock(clock_type=ClockType.STEADY_TIME)
        self.parts = ExitStack()
        self.finished = False
        self.health = Health(self)
        self._has_litter = False
        self._is_shutting_down = False
        self.create_timer(1.0, self._tend, clock=self.steady_clock)

        self._awaits_manager = False  # it has started itself, and nobody has changed its state since
        if options.get("enable_communication_interface", True):  # the command line's listener has no such services
            self._change_state = self._service_change_state.callback
            self._service_change_state.callback = self._on_lifecycle_request

    def _tend(self) -> None:
        if self._is_shutting_down:
            self._is_shutting_down = False
            self.on_cleanup(None)
        self.health.publish()
        if self._has_litter:  # closed parts refer to each other, and hold the models
            gc.collect()

    def now(self) -> float:
        return self.get_clock().now().nanoseconds / 1e9

    def start(self) -> None:
        self.trigger_configure()
        if self.failure:
            raise self.failure
        self.trigger_activate()
        self._awaits_manager = True

    def _on_lifecycle_request(self, request: ChangeState.Request, answer: ChangeState.Response) -> ChangeState.Response:
        """rclpy would raise an error, and so end the node, for a transition that does not fit the state."""
        wanted = request.transition.label or request.transition.id  # the label wins, as in all of ROS
        possible = {label: id for id, label, *_ in self._state_machine.available_transitions}
        if self._awaits_manager and wanted in ("configure", Transition.TRANSITION_CONFIGURE):
            # A manager begins with `configure`, and checks that the node is then inactive.
            self.get_logger().warning("a lifecycle manager takes over: inactive until it sends `activate`")
            request = ChangeState.Request(transition=Transition(id=Transition.TRANSITION_DEACTIVATE))
        elif wanted not in (*possible, *possible.values()):
            _, state = self._state_machine.current_state
            choices = ", ".join(possible) or "none"
            self.get_logger().warning(f"lifecycle transition `{wanted}` refused; while {state}, it takes: {choices}")
            return ChangeState.Response(success=False)
        self._awaits_manager = False
        return self._change_state(request, answer)

    def in_frame(self, callback: Callable[..., object]) -> Callable[..., None]:
        """`callback` as a part of a frame's work: never beside other such work, nor after its part has closed."""
        parts = self.parts

        def guarded(*arguments: Any) -> None:
            with self._frame_lock:
                if parts is self.parts:
                    callback(*arguments)

        return guarded

    def watch(self, parameter: str, callback: Callable[[Any], None]) -> None:
        """`callback` gets each new value, and may refuse it by raising `GazeError`."""
        self.watch_together([parameter], lambda changes: callback(changes[parameter]))

    def watch_together(self, parameters: Sequence[str], callback: Callable[[Mapping[str, Any]], None]) -> None:
        """The same for parameters that may be set in one step. `callback` gets those that are, by name."""
        self._watchers[tuple(parameters)] = self.in_frame(callback)

    def on_wake(self, callback: Callable[[], None]) -> None:
        self._on_wake.append(callback)

    def on_rest(self, callback: Callable[[], None]) -> None:
        self._on_rest.append(callback)

    def on_configure(self, _: Any) -> TransitionCallbackReturn:
        self.failure, self._has_litter = None, False
        self.health.clear()
        try:
            with self._frame_lock:
                self._assemble(self)
        except Exception as error:  # rclpy would swallow it
            self.failure = error
            self.on_cleanup(None)
            if self.executor:  # at the start, the failure ends the process instead
                self.health.report("configure", str(error), ERROR)
            return TransitionCallbackReturn.FAILURE
        return TransitionCallbackReturn.SUCCESS

    def on_activate(self, _: Any) -> TransitionCallbackReturn:
        with self._frame_lock:
            self.is_active = True
            for callback in self._on_wake:
                callback()
        return TransitionCallbackReturn.SUCCESS

    def on_deactivate(self, _: Any) -> TransitionCallbackReturn:
        with self._frame_lock:
            self.is_active = False
            for callback in self._on_rest:
                callback()
        return TransitionCallbackReturn.SUCCESS

    def on_cleanup(self, _: Any) -> TransitionCallbackReturn:
        with self._frame_lock:
            parts, self.parts = self.parts, ExitStack()
            self._watchers, self._on_rest, self._on_wake = {}, [], []
            parts.close()
        self.health.clear()
        self._has_litter = True
        return TransitionCallbackReturn.SUCCESS

    def on_shutdown(self, _: Any) -> TransitionCallbackReturn:
        """The process stays, so that a manager can read its state, and go on to the launch's other nodes."""
        self._is_shutting_down = True  # its parts close a moment later, once their last answers have gone out
        return self.on_deactivate(None) if self.is_active else TransitionCallbackReturn.SUCCESS

    def on_error(self, _: Any) -> TransitionCallbackReturn:
        """A transition has raised an error, after which ROS takes the node for unconfigured."""
        self.is_active = False
        return self.on_cleanup(None)

    def close(self) -> None:
        self.parts.close()
        self.destroy_node()

    def _check_spelling(self) -> None:
        """A file for all nodes may hold others' parameters too, so only a near miss is taken for a slip."""
        for given in self._parameter_overrides.keys() - {*PIPELINE, *CAMERA, *self._table}:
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
        try:
            for names, watcher in self._watchers.items():
                if watched := {name: value for name, value in ours if name in names}:
                    watcher(watched)
        except GazeError as error:
            return SetParametersResult(reason=str(error))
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
        group, callback = (self.node.frame_group, self.node.in_frame(callback)) if with_frames else (None, callback)
        subscription = self.node.create_subscription(kind, topic, callback, qos, callback_group=group)
        self.opened.callback(self.node.destroy_subscription, subscription)

    def serve(self, kind: type, name: str, callback: Callable[[Any, Any], Any], group: Any = None) -> None:
        service = self.node.create_service(kind, name, callback, callback_group=group)
        self.opened.callback(self.node.destroy_service, service)

    def every(self, seconds: float, callback: Callable[[], None], with_frames: bool = False) -> Any:
        """A timer in real time, which also runs while a bag's clock stands still."""
        group, callback = (self.node.frame_group, self.node.in_frame(callback)) if with_frames else (None, callback)
        timer = self.node.create_timer(seconds, callback, group, clock=self.node.steady_clock)
        self.opened.callback(self.node.destroy_timer, timer)
        return timer
