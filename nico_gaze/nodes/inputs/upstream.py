"""The messages of the stage before, where that runs in another process."""

from collections.abc import Callable
from typing import Any

from nico_gaze.nodes.base import GazeNode, Part


class Upstream(Part):
    def __init__(
        self,
        node: GazeNode,
        kind: type,
        topic: str,
        deliver: Callable[[Any], None],
        advice: str = "start the stage before this one",
    ) -> None:
        """`advice` is for when nothing publishes the topic."""
        super().__init__(node)
        self._topic, self._advice = node.resolve_topic_name(topic), advice
        self.subscribe(kind, topic, lambda message: deliver(message) if node.is_active else None, 1, with_frames=True)
        self.every(5.0, self._check)

    def _check(self) -> None:
        missing = f"nothing publishes {self._topic}; {self._advice}"
        self.node.health.report(f"input {self._topic}", None if self.node.count_publishers(self._topic) else missing)
