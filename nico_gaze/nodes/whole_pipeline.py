"""`gaze_pipeline`: every stage in one process."""

from collections.abc import Mapping

from nico_gaze.attention.events import Event
from nico_gaze.capture import Frame
from nico_gaze.defaults import Camera
from nico_gaze.nodes.base import GazeNode
from nico_gaze.nodes.inputs.files import image_topics_of, lenses_of, watch_workspace, workspace_of
from nico_gaze.nodes.inputs.images import Images
from nico_gaze.nodes.inputs.moments import Moments, PauseService
from nico_gaze.nodes.inputs.objects import ObjectReports
from nico_gaze.nodes.inputs.poses import Poses
from nico_gaze.nodes.outputs.humans import FacesForHumans
from nico_gaze.nodes.outputs.records import EstimatesOutput, FacesOutput, HeadsOutput
from nico_gaze.nodes.outputs.rectified import RectifiedOutput
from nico_gaze.nodes.outputs.results import ResultOutputs
from nico_gaze.nodes.outputs.transforms import TransformsOutput
from nico_gaze.nodes.services.people import PeopleServices
from nico_gaze.nodes.services.robot_gaze import RobotGaze
from nico_gaze.people.profile import read_profile
from nico_gaze.pipeline import GazePipeline
from nico_gaze.scene.workspace import Workspace


class WholePipeline:
    def __init__(self, node: GazeNode) -> None:
        self._health = node.health
        profile = read_profile(node.values["person_file"])
        self._pipeline = pipeline = GazePipeline(lenses_of(node), workspace_of(node), node.settings, profile)
        rig, scene = pipeline.rig, pipeline.scene

        images = Images(node, image_topics_of(node), rig.lenses)
        self._stereo = len(images.cameras) == 2
        self._poses = Poses(node, rig, node.values["joint_topic"])
        ObjectReports(node, scene)
        PauseService(node, images)
        PeopleServices(node, pipeline.people)
        RobotGaze(node, pipeline.attention, scene)
        watch_workspace(node, self._change)
        node.parts.callback(pipeline.close)

        self._faces = FacesOutput(node)
        self._heads = HeadsOutput(node)
        self._estimates = EstimatesOutput(node)
        self._humans = FacesForHumans(node, rig)
        self._transforms = TransformsOutput(node, rig)
        self._results = ResultOutputs(node, images, rig, scene, self._finish)
        Moments(node, images, self._read)
        RectifiedOutput(node, images, rig)

    def _change(self, workspace: Workspace) -> None:
        self._pipeline.change_workspace(workspace)
        self._poses.refresh()

    def _finish(self) -> list[Event]:
        self._humans.clear()
        return self._pipeline.finish()

    def _read(self, frames: Mapping[Camera, Frame]) -> None:
        self._poses.notice(next(iter(frames.values())).stamp)
        result = self._pipeline.read(self._pipeline.rig.capture(frames, self._stereo))

        self._results.publish(result)
        self._estimates.publish(result)
        self._transforms.publish_gazes(result)
        self._transforms.publish_foci(result)
        self._heads.publish(result.views)
        seen = [view.seen for view in result.views]
        self._faces.publish(seen)
        self._humans.publish(result, seen)

        self._health.report_all("frame", result.problems)
        for stage, seconds in result.durations.items():
            self._health.record(stage, seconds)
