"""Lets a service wait without holding up its node's thread. It must be served in a reentrant group."""

from rclpy.task import Future

from nico_gaze.nodes.base import GazeNode, Part


class Alarm(Part):
    def __init__(self, node: GazeNode, period: float) -> None:
        super().__init__(node)
        self._sleepers: list[Future] = []
        self._timer = self.every(period, self._wake)
        self._timer.cancel()

    async def sleep(self) -> None:
        """For its period at the most, in real time."""
        self._sleepers.append(sleeper := Future(executor=self.node.executor))
        if self._timer.is_canceled():
            self._timer.reset()
        await sleeper

    def _wake(self) -> None:
        self._timer.cancel()
        sleepers, self._sleepers = self._sleepers, []
        for sleeper in sleepers:
            sleeper.set_result(None)
        self.node.executor.wake()
