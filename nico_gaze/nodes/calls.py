"""Calling another node's service, from a thread that is not one of this node's own."""

import threading
from typing import Any

from nico_gaze.errors import GazeError
from nico_gaze.nodes.base import Part

PATIENCE = 10.0  # seconds


class Service:
    def __init__(self, part: Part, kind: Any, name: str) -> None:
        """It closes with `part`."""
        self._kind, self._name, self._client = kind, name, part.node.create_client(kind, name)
        part.opened.callback(part.node.destroy_client, self._client)

    def call(self, **request: Any) -> Any:
        silent = GazeError(f"{self._name} does not answer; try again, or start the whole launch again")
        if not self._client.wait_for_service(PATIENCE):
            raise silent
        answer, answered = self._client.call_async(self._kind.Request(**request)), threading.Event()
        answer.add_done_callback(lambda _: answered.set())
        if not answered.wait(PATIENCE):
            self._client.remove_pending_request(answer)
            raise silent
        return answer.result()
