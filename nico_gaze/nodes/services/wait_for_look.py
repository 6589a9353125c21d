"""The action `gaze/wait_for_look`."""

import threading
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

TICK = 0.05  # seconds between two feedbacks
MAX_GOALS = 100


@dataclass(frozen=True, eq=False)
class _Wait:
    goal: Any
    waiter: LookWaiter
    over: Future


class WaitForLookServer(Part):
    def __init__(self, node: GazeNode) -> None:
        super().__init__(node)
        self._waits: list[_Wait] = []
        self._lock = threading.Lock()  # results come on the frames' thread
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
            if waited := wait.waiter.update(result, self.node.now()):
                self._end(wait, waited)

    def _waiter(self, request: WaitForLook.Goal) -> LookWaiter:
        return LookWaiter(set(request.targets), self.node.now(), request.dwell, request.timeout, request.person)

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
            return WaitForLook.Result(outcome="cancelled")
        goal.succeed()
        outcome, latency = waited.outcome.value, float(waited.latency)
        return WaitForLook.Result(outcome=outcome, target=waited.target, latency=latency, person=waited.person)

    def _tick(self) -> None:
        if not self._waits:
            self._timer.cancel()
        for wait in self._waits:
            now, person = self.node.now(), wait.waiter.watched
            if wait.goal.is_cancel_requested:
                self._end(wait, None)
            elif waited := wait.waiter.expire(now):
                self._end(wait, waited)
            else:
                seen = {"state": person.state.value, "target": person.attended or ""} if person else {}
                wait.goal.publish_feedback(WaitForLook.Feedback(elapsed=now - wait.waiter.start, **seen))

    def _give_up(self) -> None:
        for wait in self._waits:
            self._end(wait, Waited(Outcome.COULD_NOT_SEE))

    def _end(self, wait: _Wait, waited: Waited | None) -> None:
        with self._lock:
            if wait not in self._waits:
                return
            self._waits = [other for other in self._waits if other is not wait]
        wait.over.set_result(waited)
        self.node.executor.wake()
