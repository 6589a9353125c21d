"""The action `gaze/wait_for_look`."""

import math
import threading
import time
from dataclasses import dataclass
from typing import Any

from rclpy.action import ActionServer, CancelResponse, GoalResponse
from rclpy.task import Future

from nico_gaze.action import WaitForLook
from nico_gaze.attention.result import Result
from nico_gaze.attention.waiting import LookWaiter, Outcome, Waited
from nico_gaze.errors import GazeError
from nico_gaze.nodes.base import GazeNode, Part
from nico_gaze.nodes.names import WAIT_FOR_LOOK
from nico_gaze.scene.rig import Rig
from nico_gaze.scene.workspace import ROBOT

TICK = 0.05  # seconds between two feedbacks, by which a client also knows that its goal is alive
LAST_IMAGES = 0.5  # real seconds after a timeout, for the images that were taken before it to come through
BEFORE_THE_JUMP = 1.0  # seconds; an image further in the future was taken before the clock jumped back
MAX_GOALS = 100
NO_CLOCK = "no /clock has come; play the bag with --clock, or turn use_sim_time off"


@dataclass(eq=False)
class _Wait:
    goal: Any
    waiter: LookWaiter
    over: Future
    ends_at: float = math.inf  # by `time.monotonic`, once its timeout has passed


class WaitForLookServer(Part):
    """With simulated time the node's clock reads 0 until the first `/clock`, and a wait starts only then."""

    def __init__(self, node: GazeNode, rig: Rig) -> None:
        super().__init__(node)
        self._rig = rig
        self._waits: list[_Wait] = []
        # Results come on the frames' thread. Both threads read the clock under this lock, so that it never seems to
        # go back.
        self._lock = threading.RLock()
        self._timer = self.every(TICK, self._tick)
        self._timer.cancel()
        server = ActionServer(
            node,
            WaitForLook,
            WAIT_FOR_LOOK,
            self._execute,
            goal_callback=self._vet,
            cancel_callback=lambda _: CancelResponse.ACCEPT,
        )
        self.opened.callback(server.destroy)
        node.on_rest(self._give_up)

    def notice(self, result: Result) -> None:
        for wait in self._waits:
            with self._lock:
                now = self.node.now()
                if not now or result.host_time > now + BEFORE_THE_JUMP:
                    return
                wait.waiter.elapsed(now)  # so that it knows of a jump before it reads the result's time
                if waited := wait.waiter.update(result):
                    self._end(wait, waited)

    def _waiter(self, request: WaitForLook.Goal) -> LookWaiter:
        listed = self._rig.workspace.listed_names if self._rig.workspace else []
        expected = [*listed, ROBOT]  # whose frame TF may lack for now
        start = self.node.now() or None
        return LookWaiter(request.targets, start, request.dwell, request.timeout, request.person, expected)

    def _vet(self, request: WaitForLook.Goal) -> GoalResponse:
        try:
            self._waiter(request)
            if len(self._waits) >= MAX_GOALS or not self.node.is_active:
                raise GazeError(f"the node is not active, or has its limit of {MAX_GOALS} goals")
        except GazeError as error:
            self.node.get_logger().warning(f"wait_for_look refused: {error}")
            return GoalResponse.REJECT
        return GoalResponse.ACCEPT

    async def _execute(self, goal: Any) -> WaitForLook.Result:
        wait = _Wait(goal, self._waiter(goal.request), Future(executor=self.node.executor))
        with self._lock:
            self._waits = [*self._waits, wait]
        self._timer.reset()
        await wait.over
        waited: Waited | None = wait.over.result()
        if waited is None:
            goal.canceled()
            return WaitForLook.Result(outcome="cancelled", latency=math.nan)
        if waited.outcome is Outcome.UNKNOWN_TARGET:
            goal.abort()
        else:
            goal.succeed()
        return WaitForLook.Result(
            outcome=waited.outcome.value,
            target=waited.target,
            latency=float(waited.latency),
            person=waited.person,
            message=waited.message,
        )

    def _tick(self) -> None:
        if not self._waits:
            self._timer.cancel()
        for wait in self._waits:
            with self._lock:
                self._tend(wait)
        self._report()

    def _tend(self, wait: _Wait) -> None:
        now, person = self.node.now(), wait.waiter.watched
        elapsed = wait.waiter.elapsed(now) if now else 0.0
        if elapsed >= wait.waiter.timeout:
            wait.ends_at = min(wait.ends_at, time.monotonic() + LAST_IMAGES)
        if wait.goal.is_cancel_requested:
            self._end(wait, None)
        elif time.monotonic() >= wait.ends_at and (waited := wait.waiter.expire(now)):
            self._end(wait, waited)
        else:
            seen = {"state": person.state.value, "target": person.attended or ""} if person else {}
            wait.goal.publish_feedback(WaitForLook.Feedback(elapsed=elapsed, **seen))

    def _report(self) -> None:
        """Says in the diagnostics why a wait may never end."""
        complaint = next(filter(None, (wait.waiter.complaint() for wait in self._waits)), "")
        if self._waits and not self.node.now():
            complaint = NO_CLOCK
        self.node.health.report("waiting", f"wait_for_look: {complaint}" if complaint else None)

    def _give_up(self) -> None:
        for wait in self._waits:
            self._end(wait, Waited(Outcome.COULD_NOT_SEE, message="the node was deactivated"))

    def _end(self, wait: _Wait, waited: Waited | None) -> None:
        with self._lock:
            if wait not in self._waits:
                return
            self._waits = [other for other in self._waits if other is not wait]
        wait.over.set_result(waited)
        self.node.executor.wake()
