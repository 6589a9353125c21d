"""`console:=true`. It runs with the attention stage, which has the results, the scene and the recording."""

from typing import Any

from nico_gaze.capture import Capture
from nico_gaze.console.console import Console
from nico_gaze.console.host import Host
from nico_gaze.defaults import RECORDINGS
from nico_gaze.errors import GazeError
from nico_gaze.nodes.base import GazeNode, Part
from nico_gaze.nodes.calls import Service
from nico_gaze.nodes.inputs.images import Images
from nico_gaze.nodes.inputs.lab import NodeLab
from nico_gaze.nodes.inputs.own_images import OwnImages
from nico_gaze.nodes.names import CONFIRM_PARTICIPANT, SET_PARTICIPANT
from nico_gaze.recording.recorder import Recorder
from nico_gaze.srv import ConfirmParticipant, SetParticipant
from nico_gaze.stages import Stage, Stages, Work


class _DistantPeople(Part):
    """The people stage in another process."""

    def __init__(self, node: GazeNode) -> None:
        super().__init__(node)
        self._lock = Service(self, SetParticipant, SET_PARTICIPANT)
        self._confirm = Service(self, ConfirmParticipant, CONFIRM_PARTICIPANT)

    def lock(self, code: str, id: int = 0) -> int:
        return self._id_of(self._lock.call(code=code, id=id))

    def confirm(self, id: int = 0) -> int:
        return self._id_of(self._confirm.call(id=id))

    def _id_of(self, answer: Any) -> int:
        if not answer.success:
            raise GazeError(answer.message)
        return int(answer.id)


class ConsolePart(Part):
    def __init__(self, node: GazeNode, images: Images, stages: Stages, recorder: Recorder) -> None:
        people = stages.people if Stage.GAZE in stages.stages else _DistantPeople(node)
        host = Host(stages, recorder, people, NodeLab(node), self._silence)
        super().__init__(node)  # after what it calls, so that it closes first
        values = node.values
        recordings = values["recordings"] or values["record"] or RECORDINGS
        self._console = self.opened.enter_context(Console(host, values["console_port"], recordings, values["new_lab"]))
        self._own_images = None
        if Stage.FACE not in stages.stages:
            self._own_images = OwnImages(node, images, stages.rig, lambda: self._console.wants_pictures)
        print(f"Open the console at {self._console.address}", flush=True)  # the log would go out on /rosout

    def see(self, work: Work, capture: Capture | None) -> None:
        assert work.result
        if self._own_images:
            capture = self._own_images.capture(work.tick)
        self._console.see(work.result, capture)

    def _silence(self) -> str:
        if not self.node.is_active:
            return "The pipeline is inactive: ask whoever runs the robot to activate it."
        kinds = [f"{camera} {kind}" for camera in ("left", "right") for kind in ("silent", "image", "video")]
        return self.node.health.first_of("paused", *kinds)
