"""People's frames in TF, named as in REP-155."""

from collections.abc import Mapping

import numpy as np
from geometry_msgs.msg import Transform, TransformStamped, Vector3

from nico_gaze.attention.result import Result
from nico_gaze.geometry.pose import Pose
from nico_gaze.nodes import messages
from nico_gaze.nodes.base import GazeNode, Part
from nico_gaze.nodes.inputs.poses import HAS_TF
from nico_gaze.nodes.outputs.humans import HAS_HRI, human_id
from nico_gaze.nodes.stamps import header
from nico_gaze.people.stage import Gazes
from nico_gaze.scene.rig import Rig

if HAS_TF:
    import tf2_ros


class TransformsOutput(Part):
    def __init__(self, node: GazeNode, rig: Rig) -> None:
        super().__init__(node)
        self._rig = rig
        self._broadcaster = tf2_ros.TransformBroadcaster(node) if HAS_TF else None
        if self._broadcaster:
            self.opened.callback(node.destroy_publisher, self._broadcaster.pub_tf)

    def publish_gazes(self, gazes: Gazes) -> None:
        if not self._wanted:
            return
        frames = {}
        if gazes.located and self._rig.pose_source != "tf":
            frames = {camera.frame_id: pose for camera, pose in gazes.cameras.items()}
        for person in gazes.people:
            for id in (person.id, human_id(person.id)) if HAS_HRI else (person.id,):
                frames[f"face_{id}"] = Pose(person.head_rotation, person.origin)
                frames[f"gaze_{id}"] = Pose(person.ray_frame, person.origin)
        self._broadcast(gazes, frames)

    def publish_foci(self, result: Result) -> None:
        if self._wanted:
            foci = {f"focus_{person.id}": result.focus(person) for person in result.people}
            self._broadcast(result, {name: Pose(np.eye(3), at) for name, at in foci.items() if at is not None})

    @property
    def _wanted(self) -> bool:
        is_heard = self._broadcaster and self._broadcaster.pub_tf.get_subscription_count()
        return bool(is_heard and self.node.values["publish_tf"])

    def _broadcast(self, gazes: Gazes, frames: Mapping[str, Pose]) -> None:
        stamped, transforms = header(gazes.stamp, gazes.frame_id), []
        for name, pose in frames.items():
            translation, rotation = messages.point(pose.position, Vector3), messages.quaternion(pose.rotation)
            transform = Transform(translation=translation, rotation=rotation)
            transforms.append(TransformStamped(header=stamped, child_frame_id=name, transform=transform))
        if transforms and self._broadcaster:
            self._broadcaster.sendTransform(transforms)
