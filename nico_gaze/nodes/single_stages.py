"""The pipeline's own stages, each in a process of its own, joined by topics."""

from collections.abc import Mapping

from nico_gaze import msg
from nico_gaze.attention.stage import AttentionStage
from nico_gaze.capture import Frame
from nico_gaze.defaults import Camera
from nico_gaze.geometry.arrays import Vector
from nico_gaze.nodes import messages
from nico_gaze.nodes.base import GazeNode, Part
from nico_gaze.nodes.inputs.files import image_topics_of, lenses_of, workspace_of
from nico_gaze.nodes.inputs.images import Images
from nico_gaze.nodes.inputs.moments import Moments, PauseService
from nico_gaze.nodes.inputs.objects import ObjectReports
from nico_gaze.nodes.inputs.poses import Poses
from nico_gaze.nodes.inputs.upstream import Upstream
from nico_gaze.nodes.outputs import records
from nico_gaze.nodes.outputs.objects import CURRENT_OBJECTS, LATCHED
from nico_gaze.nodes.outputs.rectified import RectifiedOutput
from nico_gaze.nodes.outputs.results import ResultOutputs
from nico_gaze.nodes.outputs.transforms import TransformsOutput
from nico_gaze.nodes.personalisation import Personalisation
from nico_gaze.people.profile import read_profile
from nico_gaze.people.stage import PeopleStage
from nico_gaze.perception.backends import open_gaze_model
from nico_gaze.perception.stages import FaceStage, HeadStage
from nico_gaze.scene.rig import Rig
from nico_gaze.scene.scene import Scene


class UndistortAlone:
    def __init__(self, node: GazeNode) -> None:
        rig = Rig(lenses_of(node), None, node.settings)
        RectifiedOutput(node, Images(node, image_topics_of(node), rig.lenses), rig)


class FacesAlone:
    def __init__(self, node: GazeNode) -> None:
        self._health = node.health
        self._rig = Rig(lenses_of(node), None, node.settings)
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
    """The scene is the attention stage's. A prompted look needs only its objects' places, which that publishes."""

    def __init__(self, node: GazeNode) -> None:
        super().__init__(node)
        self._rig = Rig({}, workspace_of(node), node.settings)
        profile = read_profile(node.values["person_file"])
        self._stage = PeopleStage(open_gaze_model(node.settings), self._rig.frame_id, profile)
        self._poses = Poses(node, self._rig, node.values["joint_topic"])
        self._places: dict[str, Vector] = {}
        self.subscribe(msg.TableObjectArray, CURRENT_OBJECTS, self._on_objects, LATCHED)
        self._personalisation = Personalisation(node, self._stage, lambda id: self._places.get(id))
        self._output = records.EstimatesOutput(node)
        self._transforms = TransformsOutput(node, with_cameras=self._rig.pose_source != "tf")
        Upstream(node, msg.HeadPoseArray, records.HEAD_POSES, self._read)

    def _on_objects(self, message: msg.TableObjectArray) -> None:
        self._places = {thing.id: messages.from_point(thing.position) for thing in message.objects}

    def _read(self, message: msg.HeadPoseArray) -> None:
        views = [messages.from_camera_heads(view) for view in message.views]
        self._poses.notice(views[0].seen.stamp)
        with self.node.health.timing("gaze"):
            gazes = self._stage.estimate(views, self._rig.locate([view.seen for view in views]))
        self._output.publish(gazes)
        self._transforms.publish_gazes(gazes)
        self._personalisation.notice(gazes)
        self.node.health.report_all("frame", gazes.problems)


class AttentionAlone:
    def __init__(self, node: GazeNode) -> None:
        self._health = node.health
        rig = Rig(lenses_of(node), workspace_of(node), node.settings)
        scene = Scene(rig, node.settings)
        self._stage = AttentionStage(scene, rig.workspace.table if rig.workspace else None, node.settings)
        self._poses = Poses(node, rig, node.values["joint_topic"])  # for objects that are reported in a camera's frame
        ObjectReports(node, scene)
        images = Images(node, image_topics_of(node), rig.lenses)  # for the overlay
        self._results = ResultOutputs(node, images, rig, scene, on_timeout=self._stage.finish)
        self._transforms = TransformsOutput(node, with_cameras=False)
        Upstream(node, msg.GazeEstimateArray, records.ESTIMATES, self._read)

    def _read(self, message: msg.GazeEstimateArray) -> None:
        gazes = messages.from_estimates(message)
        self._poses.notice(gazes.stamp)
        with self._health.timing("attention"):
            result = self._stage.attend(gazes)
        self._results.publish(result)
        self._transforms.publish_foci(result)
