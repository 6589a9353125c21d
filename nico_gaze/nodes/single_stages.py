"""The pipeline's own stages, each in a process of its own, joined by topics."""

from collections.abc import Callable, Mapping

from nico_gaze import msg
from nico_gaze.attention.stage import AttentionStage
from nico_gaze.capture import Frame
from nico_gaze.defaults import Camera
from nico_gaze.nodes import messages
from nico_gaze.nodes.base import LATCHED, GazeNode, Part
from nico_gaze.nodes.inputs.files import image_topics_of, lenses_of, watch_workspace, workspace_of
from nico_gaze.nodes.inputs.images import Images
from nico_gaze.nodes.inputs.moments import Moments, PauseService
from nico_gaze.nodes.inputs.objects import ObjectReports
from nico_gaze.nodes.inputs.poses import Poses
from nico_gaze.nodes.inputs.upstream import Upstream
from nico_gaze.nodes.names import SIGHTED, TARGETS, UNNAMED
from nico_gaze.nodes.outputs import records
from nico_gaze.nodes.outputs.humans import FacesForHumans
from nico_gaze.nodes.outputs.rectified import RectifiedOutput
from nico_gaze.nodes.outputs.results import ResultOutputs
from nico_gaze.nodes.outputs.transforms import TransformsOutput
from nico_gaze.nodes.services.people import PeopleServices
from nico_gaze.nodes.services.robot_gaze import RobotGaze
from nico_gaze.people.profile import read_profile
from nico_gaze.people.stage import PeopleStage
from nico_gaze.perception.backends import open_gaze_model
from nico_gaze.perception.stages import FaceStage, HeadStage
from nico_gaze.scene.rig import Rig
from nico_gaze.scene.scene import Scene
from nico_gaze.scene.targets import NO_TARGETS, Targets
from nico_gaze.scene.workspace import Workspace


def _placed_rig(node: GazeNode, on_change: Callable[[], None] = lambda: None) -> tuple[Rig, Poses]:
    """A rig that follows the neck, TF and changes of the workspace."""
    rig = Rig(lenses_of(node), workspace_of(node), node.settings)
    poses = Poses(node, rig, node.values["joint_topic"])

    def change(workspace: Workspace) -> None:
        rig.use(workspace)
        poses.refresh()
        on_change()

    watch_workspace(node, change)
    return rig, poses


class UndistortAlone:
    def __init__(self, node: GazeNode) -> None:
        rig = Rig(lenses_of(node), None, node.settings)
        RectifiedOutput(node, Images(node, image_topics_of(node), rig.lenses), rig)


class FacesAlone:
    def __init__(self, node: GazeNode) -> None:
        self._health = node.health
        self._rig, _ = _placed_rig(node)  # to check the zoom against the workspace's objects
        self._stage = FaceStage(node.settings, open_gaze_model(node.settings).card.strip)
        self._output = records.FacesOutput(node)
        images = Images(node, image_topics_of(node), self._rig.lenses)
        self._stereo = len(images.cameras) == 2
        PauseService(node, images)
        Moments(node, images, self._read)

    def _read(self, frames: Mapping[Camera, Frame]) -> None:
        capture = self._rig.capture(frames, self._stereo)
        with self._health.timing("face"):
            views = self._stage.find(capture.shots)
        self._output.publish(views)
        self._health.report_all("frame", capture.problems)


class HeadsAlone:
    def __init__(self, node: GazeNode) -> None:
        self._health = node.health
        self._stage = HeadStage(node.settings)
        self._output = records.HeadsOutput(node)
        Upstream(node, msg.FaceArray, records.FACES, self._read)

    def _read(self, message: msg.FaceArray) -> None:
        with self._health.timing("head pose"):
            views = self._stage.fit([messages.from_camera_faces(view) for view in message.views])
        self._output.publish(views)


class PeopleAlone(Part):
    """The scene is the attention stage's. Judging a look needs only the things in it, which that publishes."""

    def __init__(self, node: GazeNode) -> None:
        super().__init__(node)
        self._rig, self._poses = _placed_rig(node)
        profile = read_profile(node.values["person_file"])
        self._stage = PeopleStage(open_gaze_model(node.settings), self._rig, node.settings, profile)
        self._objects = self._unnamed = NO_TARGETS
        self.subscribe(msg.TargetArray, TARGETS, self._on_objects, LATCHED)
        self.subscribe(msg.TargetArray, UNNAMED, self._on_unnamed, LATCHED)
        PeopleServices(node, self._stage)
        self._output = records.EstimatesOutput(node)
        self._humans = FacesForHumans(node, self._rig)
        self._transforms = TransformsOutput(node, self._rig)
        Upstream(node, msg.HeadPoseArray, records.HEAD_POSES, self._read)

    def _on_objects(self, message: msg.TargetArray) -> None:
        self._objects = Targets.of(messages.from_targets(message))

    def _on_unnamed(self, message: msg.TargetArray) -> None:
        self._unnamed = Targets.of(messages.from_targets(message))

    def _read(self, message: msg.HeadPoseArray) -> None:
        views = [messages.from_camera_heads(view) for view in message.views]
        seen = [view.seen for view in views]
        self._poses.notice(seen[0].stamp)
        with self.node.health.timing("gaze"):
            gazes = self._stage.estimate(views, self._rig.locate(seen), self._objects, self._unnamed)
        self._output.publish(gazes)
        self._transforms.publish_gazes(gazes)
        self._humans.publish(gazes, seen)
        self.node.health.report_all("frame", gazes.problems)


class AttentionAlone(Part):
    def __init__(self, node: GazeNode) -> None:
        super().__init__(node)
        rig, self._poses = _placed_rig(node, on_change=lambda: self._scene.relist())
        scene = self._scene = Scene(rig, node.settings)
        self._stage = AttentionStage(rig, node.settings)
        ObjectReports(node, scene)
        self.subscribe(msg.TargetArray, SIGHTED, lambda message: scene.sight(messages.from_targets(message)), LATCHED)
        RobotGaze(node, self._stage, scene)
        images = Images(node, image_topics_of(node), rig.lenses)  # for the overlay
        self._results = ResultOutputs(node, images, rig, scene, self._stage.finish)
        self._transforms = TransformsOutput(node, rig)
        Upstream(node, msg.GazeEstimateArray, records.ESTIMATES, self._read)

    def _read(self, message: msg.GazeEstimateArray) -> None:
        gazes = messages.from_estimates(message)
        self._poses.notice(gazes.stamp)
        self._scene.advance(self.node.now())
        with self.node.health.timing("attention"):
            result = self._stage.attend(gazes, self._scene.objects, self._scene.unnamed)
        self._results.publish(result)
        self._transforms.publish_foci(result)
