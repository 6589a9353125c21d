"""`gaze_pipeline`, and the nodes that run one stage each. Topics stand in for the stages in other processes."""

from collections.abc import Collection, Mapping
from typing import TYPE_CHECKING

from nico_gaze import msg
from nico_gaze.attention.events import Event
from nico_gaze.capture import Frame
from nico_gaze.defaults import Camera
from nico_gaze.geometry.lens import Lens
from nico_gaze.nodes import messages
from nico_gaze.nodes.base import GazeNode
from nico_gaze.nodes.inputs.files import image_topics_of, lenses_of, watch_lab, workspace_of
from nico_gaze.nodes.inputs.hands import follow_hands, follow_seen_hands
from nico_gaze.nodes.inputs.images import Images
from nico_gaze.nodes.inputs.moments import Moments, PauseService
from nico_gaze.nodes.inputs.objects import ObjectReports, SceneCopy, SightedObjects
from nico_gaze.nodes.inputs.poses import Poses
from nico_gaze.nodes.inputs.upstream import Upstream
from nico_gaze.nodes.outputs import records
from nico_gaze.nodes.outputs.hands import SeenHandsOutput
from nico_gaze.nodes.outputs.humans import FacesForHumans
from nico_gaze.nodes.outputs.rectified import RectifiedOutput
from nico_gaze.nodes.outputs.results import ResultOutputs
from nico_gaze.nodes.outputs.targets import SightedOutput
from nico_gaze.nodes.outputs.transforms import TransformsOutput
from nico_gaze.nodes.provenance import MadeWithOutput
from nico_gaze.nodes.services.people import PeopleServices
from nico_gaze.nodes.services.recording import RecordingServices
from nico_gaze.nodes.services.referent import ReferentService
from nico_gaze.nodes.services.robot_gaze import RobotGaze
from nico_gaze.nodes.stamps import seconds
from nico_gaze.people.profile import read_profile
from nico_gaze.scene.rig import Rig
from nico_gaze.scene.workspace import Workspace
from nico_gaze.stages import Stage, Stages, Work

if TYPE_CHECKING:
    from nico_gaze.nodes.console import ConsolePart


def undistort(node: GazeNode) -> None:
    """`gaze_undistort`, which no stage needs."""
    rig = Rig(lenses_of(node), None, node.settings)
    RectifiedOutput(node, Images(node, image_topics_of(node), rig.lenses), rig)


class PipelineNode:
    def __init__(self, node: GazeNode, stages: Collection[Stage] = tuple(Stage)) -> None:
        self._node, self._stages = node, stages
        needs_rig = set(stages) != {Stage.HEAD_POSE}
        lenses, workspace = (lenses_of(node), workspace_of(node)) if needs_rig else (None, None)
        profile = read_profile(node.values["person_file"]) if Stage.GAZE in stages else None
        self._pipeline = Stages(lenses, workspace, node.settings, profile, stages)
        node.parts.callback(self._pipeline.close)
        if needs_rig:
            self._images = Images(node, image_topics_of(node), self._pipeline.rig.lenses)
            self._poses = Poses(node, self._pipeline.rig, node.values["joint_topic"])
            watch_lab(node, self._change_lab)
        self._open_outputs()
        self._seen_hands: SeenHandsOutput | None = None
        if node.settings.hands:
            self._join_hands()
        self._console = self._open_console() if Stage.ATTENTION in stages and node.values["console"] else None
        self._open_input()
        if Stage.ATTENTION in stages:
            self._recording.start_as_launched()  # last, so that a node that fails to start leaves no empty sitting

    def _open_outputs(self) -> None:
        """Each stage's topics and services."""
        node, stages, pipeline = self._node, self._stages, self._pipeline
        rig, scene = pipeline.rig, pipeline.scene
        if Stage.FACE in stages:
            self._faces = records.FacesOutput(node)
            PauseService(node, self._images)
        if Stage.HEAD_POSE in stages:
            self._heads = records.HeadsOutput(node)
        if Stage.GAZE in stages or Stage.ATTENTION in stages:
            self._transforms = TransformsOutput(node, rig)
        if Stage.GAZE in stages:
            self._estimates = records.EstimatesOutput(node)
            self._humans = FacesForHumans(node, rig)
            PeopleServices(node, pipeline.people)
        if Stage.ATTENTION in stages:
            ObjectReports(node, scene)
            RobotGaze(node, pipeline.attention, scene)
            ReferentService(node, pipeline.attention)
            self._recording = RecordingServices(node, self._images, pipeline)
            self._results = ResultOutputs(node, self._images, rig, scene, self._finish)

        # The scene lives with the attention stage.
        if Stage.ATTENTION not in stages and Stage.GAZE in stages:
            SceneCopy(node, scene)
            MadeWithOutput(node, pipeline)
        if Stage.ATTENTION not in stages and Stage.OBJECTS in stages:
            SightedOutput(node, scene, rig)
        if Stage.ATTENTION in stages and Stage.OBJECTS not in stages:
            SightedObjects(node, scene)

    def _join_hands(self) -> None:
        """Hands go from the objects stage to the attention stage, and from there to the gaze stage."""
        node, stages, scene = self._node, self._stages, self._pipeline.scene
        if Stage.OBJECTS in stages and Stage.ATTENTION not in stages:
            self._seen_hands = SeenHandsOutput(node)
            SceneCopy(node, scene)  # a hand may also carry an object that is reported
        if Stage.ATTENTION in stages and Stage.OBJECTS not in stages:
            follow_seen_hands(node, scene)
        if Stage.GAZE in stages and Stage.ATTENTION not in stages:
            follow_hands(node, scene)

    def _open_console(self) -> "ConsolePart":
        from nico_gaze.nodes.console import ConsolePart  # its server takes a while to import

        return ConsolePart(self._node, self._images, self._pipeline, self._recording.recorder)

    def _open_input(self) -> None:
        """What its first stage takes."""
        node, stages = self._node, self._stages
        if Stage.FACE in stages or Stage.OBJECTS in stages:
            always = Stage.FACE in stages or node.settings.hands  # objects are looked for only in a workspace
            Moments(node, self._images, self._on_frames, lambda: always or bool(self._pipeline.workspace))
        elif Stage.HEAD_POSE in stages:
            Upstream(node, msg.FaceArray, records.FACES, self._on_faces)
        elif Stage.GAZE in stages:
            Upstream(node, msg.HeadPoseArray, records.HEAD_POSES, self._on_heads)
        else:
            Upstream(node, msg.GazeEstimateArray, records.ESTIMATES, self._on_estimates)
        if set(stages) == set(Stage):
            RectifiedOutput(node, self._images, self._pipeline.rig)  # last, so that no result waits for it

    def _change_lab(self, workspace: Workspace, lenses: Mapping[Camera, Lens] | None) -> None:
        self._pipeline.use(workspace, lenses)
        self._poses.refresh()

    def _finish(self) -> list[Event]:
        if Stage.GAZE in self._stages:
            self._humans.clear()
        ends = self._pipeline.attention.finish()
        self._recording.recorder.see_ends(ends)
        return ends

    def _on_frames(self, frames: Mapping[Camera, Frame]) -> None:
        if capture := self._pipeline.rig.capture(frames, stereo=len(self._images.cameras) == 2):
            work = Work.of(capture)
            if Stage.FACE not in self._stages:  # or the gaze stage says it
                work.problems += capture.poses.problems
            self._run(work)

    def _on_faces(self, message: msg.FaceArray) -> None:
        work = self._work_of(message)
        work.faces = [messages.from_camera_faces(view) for view in message.views]
        self._run(work)

    def _on_heads(self, message: msg.HeadPoseArray) -> None:
        work = self._work_of(message)
        work.heads = [messages.from_camera_heads(view) for view in message.views]
        work.faces = [view.seen for view in work.heads]
        self._run(work)

    def _on_estimates(self, message: msg.GazeEstimateArray) -> None:
        work = self._work_of(message)
        work.gazes = messages.from_estimates(message, work.tick)
        self._run(work)

    def _work_of(self, message: msg.FaceArray | msg.HeadPoseArray | msg.GazeEstimateArray) -> Work:
        """The first stage has dropped what was late. It may be on another host, so only its `age` is of use here."""
        arrival = max(self._node.now() - message.age, 0)
        tick = self._pipeline.rig.tick(seconds(message.header.stamp), arrival, is_judged=True)
        assert tick
        return Work(tick, arrival, corrections=messages.from_corrections(message.corrections))

    def _run(self, work: Work) -> None:
        """The last stage's results go out first, because the robot waits for those."""
        stages, health = self._stages, self._node.health
        capture = work.capture  # before any correction by sight
        self._pipeline.run(work)
        age = max(self._node.now() - work.now, 0.0)
        if work.result:
            self._results.publish(work.result)
            self._transforms.publish_foci(work.result)
        if Stage.GAZE in stages and (gazes := work.result or work.gazes):
            self._estimates.publish(gazes, age)
            self._transforms.publish_gazes(gazes)
            self._humans.publish(gazes, work.faces)
        if Stage.HEAD_POSE in stages:
            self._heads.publish(work.heads, work.corrections, age)
        if Stage.FACE in stages:
            self._faces.publish(work.faces, work.corrections, age)
        if self._seen_hands:
            self._seen_hands.publish(work.hands, work.tick.stamp, self._pipeline.rig.frame_id)
        if work.result:
            self._recording.see(work, capture)
            if self._console:
                self._console.see(work, capture)
        health.report_all("frame", work.problems)
        for stage, duration in work.durations.items():
            health.record(stage, duration)
