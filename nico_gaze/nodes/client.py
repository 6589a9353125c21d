"""What a behaviour needs of the pipeline, as plain calls that block. It needs only rclpy."""

import os
import time
from collections.abc import Callable, Collection, Mapping, Sequence
from numbers import Integral, Real
from pathlib import Path
from typing import Any, TypeAlias

import rclpy
from builtin_interfaces.msg import Time as Stamp
from rclpy.action import ActionClient
from rclpy.executors import SingleThreadedExecutor
from rclpy.node import Node
from rclpy.qos import DurabilityPolicy, QoSProfile
from rclpy.signals import SignalHandlerOptions
from rclpy.time import Time
from std_msgs.msg import String
from std_srvs.srv import Trigger

from nico_gaze import srv
from nico_gaze.action import WaitForLook
from nico_gaze.attention.question import candidate_names
from nico_gaze.attention.referent import Candidate, Referent
from nico_gaze.errors import GazeError
from nico_gaze.msg import HandArray, Label, TargetArray
from nico_gaze.nodes import names
from nico_gaze.nodes.hand_messages import from_hands
from nico_gaze.nodes.stamps import stamp_of
from nico_gaze.recording.controls import RecordingControls, as_note
from nico_gaze.recording.prompts import LOOK_TIME, ask_on_terminal, targets_of_check
from nico_gaze.scene.hands import HandResult
from nico_gaze.srv import (
    AddNote,
    ConfirmParticipant,
    EndTrial,
    FinishCheck,
    LookAt,
    PromptLook,
    SetParticipant,
    StartRecording,
    StartTrial,
)

PATIENCE = 30.0  # seconds for the pipeline to come up
SILENCE = 5.0  # seconds without an answer or a feedback, after which it has ended or has lost the request
NEXT_FRAME = 1.0  # seconds without a result, after which the camera has stopped
LAST_STAMP = 2**31  # seconds
RECORDING_SERVICES = {
    names.START_RECORDING: StartRecording,
    names.STOP_RECORDING: Trigger,
    names.GET_RECORDING: Trigger,
    names.START_TRIAL: StartTrial,
    names.END_TRIAL: EndTrial,
    names.ADD_NOTE: AddNote,
    names.PROMPT_LOOK: PromptLook,
    names.FINISH_CHECK: FinishCheck,
}

Moment: TypeAlias = float | Time | Stamp


def _labels(labels: Mapping[str, str]) -> list[Label]:
    return [Label(name=name, value=value) for name, value in labels.items()]


def _id(person: int | None) -> int:
    """rclpy would end the program for anything but an int. A hand's owner may be None."""
    if person is not None and not (isinstance(person, Integral) and 0 <= person < 2**32):
        raise GazeError(f"a person's id is a whole number, or 0 for the default, not {person!r}")
    return int(person or 0)


def _stamp(name: str, moment: Moment | None) -> Stamp:
    """In a request, zero stands for the default, so a time of 0 is sent as the nanosecond after it."""
    if moment is None:
        return Stamp()
    if isinstance(moment, Time):
        moment = moment.to_msg()
    if not isinstance(moment, Stamp):
        if not (isinstance(moment, Real) and abs(float(moment)) < LAST_STAMP - 1):
            raise GazeError(f"{name}: must be a ROS time, or seconds such as those of time.time(), not {moment!r}")
        moment = stamp_of(float(moment))
    return moment if moment != Stamp() else Stamp(nanosec=1)


class GazeClient(RecordingControls):
    """It has a ROS context of its own, so the program around it need not use ROS at all."""

    def __init__(self, namespace: str = "", keep_going: Callable[[], bool] = lambda: True) -> None:
        """A call that is waiting raises `InterruptedError` once `keep_going` gives false."""
        self._keep_going, self._context = keep_going, rclpy.Context()
        rclpy.init(args=[], context=self._context, signal_handler_options=SignalHandlerOptions.NO)
        node = self._node = Node(f"gaze_client_{os.getpid()}", namespace=namespace, context=self._context)
        self._executor = SingleThreadedExecutor(context=self._context)
        self._executor.add_node(node)
        self._waits = ActionClient(node, WaitForLook, names.WAIT_FOR_LOOK)
        self._aims = node.create_client(LookAt, names.LOOK_AT)
        self._referents = node.create_client(srv.Referent, names.REFERENT)
        self._locks = node.create_client(SetParticipant, names.SET_PARTICIPANT)
        self._confirmations = node.create_client(ConfirmParticipant, names.CONFIRM_PARTICIPANT)
        self._recording_services = {name: node.create_client(kind, name) for name, kind in RECORDING_SERVICES.items()}
        self._targets: TargetArray | None = None
        self._heard = 0.0  # when the pipeline last showed that it works on the current call
        latched = QoSProfile(depth=1, durability=DurabilityPolicy.TRANSIENT_LOCAL)
        self._told = node.create_publisher(String, names.ROBOT_TARGET, latched)
        node.create_subscription(
            TargetArray, names.TARGETS, lambda message: setattr(self, "_targets", message), latched
        )

    def __enter__(self) -> "GazeClient":
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self._executor.shutdown()
        self._waits.destroy()
        self._node.destroy_node()
        rclpy.shutdown(context=self._context)

    def objects(self) -> list[str]:
        self._executor.spin_once(timeout_sec=0)
        self._until(lambda: self._targets is not None)
        return list(dict.fromkeys(thing.group or thing.id for thing in self._targets.targets)) if self._targets else []

    def hands(self) -> list[HandResult]:
        """Those in the next frame; none if the camera has stopped."""
        self._until(self._referents.service_is_ready)
        heard: list[HandArray] = []
        # A subscription that stayed would hand over an old frame, and cost the pipeline a message for each.
        subscription = self._node.create_subscription(HandArray, names.HANDS, lambda hands: heard.append(hands), 1)
        try:
            end = time.monotonic() + NEXT_FRAME
            self._until(lambda: heard or time.monotonic() > end)
            if not (heard or self._node.count_publishers(subscription.topic_name)):
                raise GazeError("the pipeline does not look for hands: start it with hands:=true")
        finally:
            self._node.destroy_subscription(subscription)
        return from_hands(heard[-1]) if heard else []

    def referent(
        self, start: Moment | None = None, end: Moment | None = None, candidates: Collection[str] = (), person: int = 0
    ) -> Referent:
        """Which object a person meant; by default, in the last two seconds. The times are by the pipeline's clock."""
        request = srv.Referent.Request(
            start=_stamp("start", start),
            end=_stamp("end", end),
            candidates=candidate_names(candidates),
            person=_id(person),
        )
        meant = self._call(self._referents, request)
        return Referent(
            target=meant.target or None,
            probability=meant.probability,
            ranking=[Candidate(one.target, one.probability, list(one.evidence)) for one in meant.ranking],
            none=meant.none,
            evidence=list(meant.evidence),
            person=meant.person or None,
        )

    def wait_for_look(self, *targets: str, dwell: float = 0, timeout: float = 0, person: int = 0) -> WaitForLook.Result:
        """Without a timeout, a misspelt target raises an error, because few callers then read the outcome."""
        self._until(self._waits.server_is_ready)
        goal = WaitForLook.Goal(targets=list(targets), dwell=float(dwell), timeout=float(timeout), person=_id(person))
        handle = self._answer(self._waits.send_goal_async(goal, self._hear))
        if not handle.accepted:
            raise GazeError("the pipeline refused to wait: it is not active, or a time is negative")
        try:
            look = self._answer(handle.get_result_async()).result
        except BaseException:
            handle.cancel_goal_async()
            raise
        if look.outcome == "unknown_target" and not timeout:
            raise GazeError(look.message)
        return look

    def look_at(self, target: str = "", keep_face: bool = True, frame_id: str = "") -> LookAt.Response:
        """The neck's angles: `degrees`, and `joints` in radians. The robot now counts as looking at `target`.

        With a `frame_id` it needs no neck, and gives the `point` to look at in that frame.
        """
        aim = self._call(self._aims, LookAt.Request(target=target, keep_face=keep_face, frame_id=frame_id))
        self.robot_looks_at(target)
        return aim

    def robot_looks_at(self, target: str) -> None:
        """For a robot that points or speaks, or whose neck is aimed by other means. Empty: at nothing."""
        self._until(self._told.get_subscription_count)
        self._told.publish(String(data=target))

    def set_participant(self, code: str, id: int = 0) -> int:
        """Locks a person, by default the primary one, and gives their id. An empty `code` unlocks."""
        if not isinstance(code, str):
            raise GazeError(f"a participant's code is text, so that 008 is not 8: put {code} in quotes")
        return int(self._call(self._locks, SetParticipant.Request(code=code, id=_id(id))).id)

    def confirm_participant(self, id: int = 0) -> int:
        """Says that a person, by default the unconfirmed one in view, is the participant. Gives their id."""
        return int(self._call(self._confirmations, ConfirmParticipant.Request(id=_id(id))).id)

    def start_recording(self, folder: Path | str, video: bool = False) -> Path:
        whole = str(Path(folder).expanduser().absolute())  # the node may have been started in another folder
        return Path(self._ask(names.START_RECORDING, folder=whole, video=video).folder)

    def stop_recording(self) -> Path:
        return Path(self._ask(names.STOP_RECORDING).message)

    def is_recording(self) -> bool:
        service = self._recording_services[names.GET_RECORDING]
        self._until(service.service_is_ready)
        return bool(self._answer(service.call_async(Trigger.Request())).success)

    def check_accuracy(
        self, targets: Sequence[str] = (), seconds: float = LOOK_TIME, ask: Callable[[str], object] = ask_on_terminal
    ) -> FinishCheck.Response:
        """Prompts for a look at each target, by default at each object and the robot. A recording keeps the figures.

        `ask` gets each target, and returns once the person has been told.
        """
        self._until(self._recording_services[names.PROMPT_LOOK].service_is_ready)
        for number, target in enumerate(targets or targets_of_check(self.objects())):
            ask(target)
            self._ask(names.PROMPT_LOOK, target=target, seconds=float(seconds), first=not number)
            end = time.monotonic() + seconds
            while time.monotonic() < end:
                self._spin()
        return self._ask(names.FINISH_CHECK)

    def _add_note(self, text: str) -> str:
        return str(self._ask(names.ADD_NOTE, text=as_note(text)).message)

    def _start_trial(self, name: str, target: str, labels: Mapping[str, str]) -> str:
        return str(self._ask(names.START_TRIAL, trial=name, target=target, labels=_labels(labels)).message)

    def _end_trial(self, name: str, labels: Mapping[str, str], is_aborted: bool) -> str:
        return str(self._ask(names.END_TRIAL, trial=name, labels=_labels(labels), aborted=is_aborted).message)

    def _ask(self, name: str, **fields: Any) -> Any:
        return self._call(self._recording_services[name], RECORDING_SERVICES[name].Request(**fields))

    def _call(self, service: Any, request: Any) -> Any:
        self._until(service.service_is_ready)
        answer = self._answer(service.call_async(request))
        if not answer.success:
            raise GazeError(answer.message)
        return answer

    def _hear(self, _: object = None) -> None:
        self._heard = time.monotonic()

    def _answer(self, future: Any) -> Any:
        """ROS lists a killed node for another 20 s, and a restarted one looks the same, so only silence tells."""
        self._hear()
        while not future.done():
            self._spin()
            if not future.done() and time.monotonic() - self._heard > SILENCE:
                raise GazeError("the gaze pipeline has stopped answering: it has ended, or has been restarted")
        return future.result()

    def _until(self, condition: Callable[[], object]) -> None:
        end = time.monotonic() + PATIENCE
        while not condition():
            if time.monotonic() > end:
                raise GazeError(f"no gaze pipeline answers in the namespace {self._node.get_namespace()}")
            self._spin()

    def _spin(self) -> None:
        if not self._keep_going():
            raise InterruptedError
        self._executor.spin_once(timeout_sec=0.1)
