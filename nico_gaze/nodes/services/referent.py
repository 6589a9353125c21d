"""The service `gaze/referent`."""

import time

from rclpy.callback_groups import ReentrantCallbackGroup

from nico_gaze import msg, srv
from nico_gaze.attention.question import checked_span
from nico_gaze.attention.referent import Referent
from nico_gaze.attention.stage import AttentionStage
from nico_gaze.errors import GazeError
from nico_gaze.nodes.base import GazeNode, Part
from nico_gaze.nodes.names import REFERENT
from nico_gaze.nodes.services.alarm import Alarm
from nico_gaze.nodes.services.wait_for_look import LAST_IMAGES, NO_CLOCK
from nico_gaze.nodes.stamps import seconds

RETRY = 0.01  # seconds


def _response(meant: Referent) -> srv.Referent.Response:
    return srv.Referent.Response(
        success=True,
        target=meant.target or "",
        probability=float(meant.probability),
        ranking=[
            msg.Candidate(target=one.target, probability=float(one.probability), evidence=list(map(str, one.evidence)))
            for one in meant.ranking
        ],
        none=float(meant.none),
        evidence=list(map(str, meant.evidence)),
        person=meant.person or 0,
    )


class ReferentService(Part):
    def __init__(self, node: GazeNode, attention: AttentionStage) -> None:
        super().__init__(node)
        self._attention, self._alarm = attention, Alarm(node, RETRY)
        self.serve(srv.Referent, REFERENT, self._on_request, ReentrantCallbackGroup())

    async def _on_request(self, request: srv.Referent.Request, _: srv.Referent.Response) -> srv.Referent.Response:
        try:
            return _response(await self._referent(request))
        except GazeError as error:
            return srv.Referent.Response(message=str(error))

    async def _referent(self, request: srv.Referent.Request) -> Referent:
        if not (now := self.node.now()):
            raise GazeError(NO_CLOCK)
        start, end = checked_span(seconds(request.start) or None, seconds(request.end) or now, now)
        # A caller asks as a word ends, when the images of that word are still on their way.
        deadline = time.monotonic() + max(end - now, 0) + LAST_IMAGES
        while not self._has_reached(end) and time.monotonic() < deadline:
            await self._alarm.sleep()
        return self._attention.history.referent(start, end, list(request.candidates), request.person, now)

    def _has_reached(self, moment: float) -> bool:
        newest = self._attention.history.newest
        return newest is not None and newest >= moment
