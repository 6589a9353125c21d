"""`gaze_tags`: finds tagged and named objects, when the stages run in processes of their own."""

from collections.abc import Mapping, Sequence

from nico_gaze import msg
from nico_gaze.capture import Frame
from nico_gaze.defaults import Camera
from nico_gaze.errors import GazeError
from nico_gaze.finding.lookout import Lookout
from nico_gaze.nodes import messages
from nico_gaze.nodes.base import LATCHED, GazeNode, Part
from nico_gaze.nodes.inputs.files import image_topics_of, lenses_of, watch_workspace, workspace_of
from nico_gaze.nodes.inputs.images import Images
from nico_gaze.nodes.inputs.moments import Moments
from nico_gaze.nodes.inputs.poses import Poses
from nico_gaze.nodes.names import SIGHTED
from nico_gaze.nodes.stamps import header
from nico_gaze.scene.rig import Rig
from nico_gaze.scene.targets import Target
from nico_gaze.scene.workspace import Workspace


class LookoutAlone(Part):
    def __init__(self, node: GazeNode) -> None:
        super().__init__(node)
        workspace = workspace_of(node)
        if workspace is None:
            raise GazeError("gaze_tags needs a workspace_file with `tagged_objects` or `named_objects`")
        self._rig = Rig(lenses_of(node), workspace, node.settings)
        self._sighted = self.publisher(msg.TargetArray, SIGHTED, LATCHED)
        self._lookout = Lookout(workspace, node.settings, self._deliver)
        self.opened.callback(self._stop)
        self._poses = Poses(node, self._rig, node.values["joint_topic"])
        Moments(node, Images(node, image_topics_of(node), self._rig.lenses), self._read)
        watch_workspace(node, self._change)

    def _deliver(self, targets: Sequence[Target]) -> None:
        self._sighted.publish(messages.targets(targets, header(self.node.now(), self._rig.frame_id)))

    def _stop(self) -> None:
        self._lookout.close()
        self._deliver(())

    def _change(self, workspace: Workspace) -> None:
        self._rig.use(workspace)
        self._poses.refresh()
        self._stop()
        self._lookout = Lookout(workspace, self.node.settings, self._deliver)

    def _read(self, frames: Mapping[Camera, Frame]) -> None:
        self._poses.notice(next(iter(frames.values())).stamp)
        capture = self._rig.capture(frames)
        self.node.health.report_all("frame", capture.poses.problems)
        self._lookout.look(capture)
