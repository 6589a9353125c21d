"""`record:=FOLDER`, and the services that record sittings and mark their trials."""

import errno
import math
from collections.abc import Callable, Iterable, Mapping
from typing import Any

from std_srvs.srv import Trigger

from nico_gaze import srv
from nico_gaze.capture import Capture
from nico_gaze.errors import GazeError
from nico_gaze.nodes import names
from nico_gaze.nodes.base import GazeNode, Part
from nico_gaze.nodes.inputs.images import Images
from nico_gaze.nodes.inputs.own_images import OwnImages
from nico_gaze.nodes.outputs.health import ERROR
from nico_gaze.nodes.provenance import MadeWithInput
from nico_gaze.recording.prompts import CHECK_LIFE
from nico_gaze.recording.recorder import NOT_RECORDING, Recorder
from nico_gaze.recording.result_log import SHORTEST_STALL
from nico_gaze.scene.clock import LARGEST_SLIP
from nico_gaze.stages import Stage, Stages, Work

FIGURES = {"right_share", "accuracy_deg", "accuracy_cm", "precision_rms_deg", "precision_sd_deg"}
NOT_KEPT = (
    "Nothing is being recorded: it is kept only if a recording of the same locked participant, in the same lab, starts "
    f"within {CHECK_LIFE / 60:g} minutes."
)


def _labels(labels: Iterable[Any]) -> dict[str, str]:
    return {label.name: label.value for label in labels}


class RecordingServices(Part):
    def __init__(self, node: GazeNode, images: Images, stages: Stages) -> None:
        super().__init__(node)
        made_with = (lambda: stages.made_with) if Stage.GAZE in stages.stages else MadeWithInput(node, stages).joined
        self.recorder = Recorder(stages, made_with, lambda: node.now() or None)
        self._own_images = None
        if Stage.FACE not in stages.stages:
            self._own_images = OwnImages(node, images, stages.rig, lambda: self.recorder.wants_pictures)
        self._answer(srv.StartRecording, names.START_RECORDING, self._start)
        self._answer(Trigger, names.STOP_RECORDING, self._stop)
        self._answer(Trigger, names.GET_RECORDING, self._give_folder)
        self._answer(srv.StartTrial, names.START_TRIAL, self._start_trial)
        self._answer(srv.EndTrial, names.END_TRIAL, self._end_trial)
        self._answer(srv.AddNote, names.ADD_NOTE, self._add_note)
        self._answer(srv.PromptLook, names.PROMPT_LOOK, self._prompt_look)
        self._answer(srv.FinishCheck, names.FINISH_CHECK, self._finish_check)
        self.every(0.2, self._report)
        self.opened.callback(self._stop_with_the_node)

    def start_as_launched(self) -> None:
        """A folder that is wrong ends the node, but a full disk leaves the gaze running."""
        folder, with_video = self.node.values["record"], self.node.values["record_video"]
        if with_video and not folder:
            raise GazeError("record_video needs record:=FOLDER")
        try:
            if folder:
                self._start(srv.StartRecording.Request(folder=folder, video=with_video))
        except GazeError as error:
            if getattr(error.__cause__, "errno", None) not in (errno.ENOSPC, errno.EDQUOT):
                raise
            self.node.health.report("recording not started", str(error), ERROR)

    def see(self, work: Work, capture: Capture | None) -> None:
        """`capture` is as the rig made it."""
        assert work.result
        if self._own_images:
            capture = self._own_images.capture(work.tick)
        # Stamps that lag further are by another clock than the trials' marks, or have stood still.
        longest_lag = LARGEST_SLIP if self.node.settings.clock == "camera" else SHORTEST_STALL
        is_ours = abs(work.now - work.tick.host_time) <= longest_lag
        self.recorder.see(work.result, capture, (work.tick.host_time if is_ours else work.now) or None)

    def _answer(self, kind: Any, name: str, serve: Callable[[Any], Mapping[str, Any]]) -> None:
        def answer(request: Any, _: object) -> Any:
            try:
                return kind.Response(success=True, **serve(request))
            except GazeError as error:
                return kind.Response(message=str(error))

        self.serve(kind, name, answer)

    def _start(self, request: srv.StartRecording.Request) -> dict[str, str]:
        folder = self.recorder.start(request.folder, request.video)
        self.node.health.report("recording not started", None)
        self.node.get_logger().info(f"recording into {folder}, {'with' if request.video else 'without'} video")
        return {"folder": str(folder)}

    def _stop(self, _: object) -> dict[str, str]:
        folder = self.recorder.stop()
        self.node.get_logger().info(f"recorded {folder}")
        return {"message": str(folder)}

    def _stop_with_the_node(self) -> None:
        try:
            self.recorder.close()
        except GazeError as error:
            self.node.get_logger().error(str(error))

    def _give_folder(self, _: object) -> dict[str, str]:
        if folder := self.recorder.folder:
            return {"message": str(folder)}
        raise GazeError(NOT_RECORDING)

    def _start_trial(self, request: srv.StartTrial.Request) -> dict[str, str]:
        return {"message": self.recorder.start_trial(request.trial, request.target, _labels(request.labels))}

    def _end_trial(self, request: srv.EndTrial.Request) -> dict[str, str]:
        return {"message": self.recorder.end_trial(request.trial, _labels(request.labels), request.aborted)}

    def _add_note(self, request: srv.AddNote.Request) -> dict[str, str]:
        return {"message": self.recorder.add_note(request.text)}

    def _prompt_look(self, request: srv.PromptLook.Request) -> dict[str, str]:
        self.recorder.prompt_look(request.target, request.seconds, request.first)
        return {}

    def _finish_check(self, _: object) -> dict[str, Any]:
        check = self.recorder.finish_check()
        figures = {name: math.nan if one is None else one for name, one in check.model_dump(include=FIGURES).items()}
        return {"message": str(check) if self.recorder.folder else f"{check} {NOT_KEPT}"} | figures

    def _report(self) -> None:
        self.node.health.report_all("recording", self.recorder.problems, ERROR)
