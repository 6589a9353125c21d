"""`gaze_tags`: searches for tags in a process of its own, so that no gaze frame waits for it."""

from collections.abc import Mapping

from nico_gaze import msg
from nico_gaze.capture import Frame
from nico_gaze.defaults import OBJECTS_TOPIC, Camera
from nico_gaze.errors import GazeError
from nico_gaze.nodes import messages
from nico_gaze.nodes.base import GazeNode, Part
from nico_gaze.nodes.inputs.files import image_topics_of, lenses_of, workspace_of
from nico_gaze.nodes.inputs.images import Images
from nico_gaze.nodes.inputs.moments import Moments
from nico_gaze.nodes.inputs.poses import Poses
from nico_gaze.nodes.stamps import header
from nico_gaze.scene.rig import Rig
from nico_gaze.scene.tags import TagSource


class TagsAlone(Part):
    def __init__(self, node: GazeNode) -> None:
        super().__init__(node)
        workspace = workspace_of(node)
        if workspace is None or not workspace.tagged_objects:
            raise GazeError("gaze_tags needs a workspace_file with `tagged_objects`")
        self._rig = Rig(lenses_of(node), workspace, node.settings)
        self._source = TagSource(workspace.tagged_objects, node.settings)
        self._reports = self.publisher(msg.TableObjectArray, OBJECTS_TOPIC, 5)
        self._poses = Poses(node, self._rig, node.values["joint_topic"])
        Moments(node, Images(node, image_topics_of(node), self._rig.lenses), self._read)

    def _read(self, frames: Mapping[Camera, Frame]) -> None:
        self._poses.notice(next(iter(frames.values())).stamp)
        capture = self._rig.capture(frames)
        self.node.health.report_all("frame", capture.poses.problems)
        with self.node.health.timing("tags"):
            report = self._source.look(capture)
        if report:
            objects = [messages.table_object(change.id, change.position, change.size) for change in report.changes]
            self._reports.publish(
                msg.TableObjectArray(header=header(report.stamp, self._rig.frame_id), objects=objects)
            )
