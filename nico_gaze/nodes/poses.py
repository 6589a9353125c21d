"""Where each camera was at an image's stamp: fixed, from the neck's joints, or from TF."""

from rclpy.node import Node
from rclpy.qos import QoSProfile, ReliabilityPolicy
from sensor_msgs.msg import JointState
from std_msgs.msg import Header

from nico_gaze.attention.workspace import Workspace
from nico_gaze.errors import GazeError
from nico_gaze.geometry.neck import NeckHistory
from nico_gaze.geometry.pose import Pose
from nico_gaze.nodes import transforms
from nico_gaze.nodes.base import GazeNode, workspace_of
from nico_gaze.nodes.messages import seconds


def follow_neck(node: Node, topic: str, history: NeckHistory) -> None:
    def on_joints(message: JointState) -> None:
        stamp = seconds(message.header.stamp) or node.get_clock().now().nanoseconds / 1e9
        history.add(stamp, dict(zip(message.name, message.position, strict=False)))

    node.create_subscription(
        JointState, topic, on_joints, QoSProfile(depth=10, reliability=ReliabilityPolicy.BEST_EFFORT)
    )


class CameraPoses:
    def __init__(self, node: GazeNode) -> None:
        self._node = node
        self._workspace: Workspace | None = node.shared(workspace_of)
        self._transforms: transforms.Transforms = node.shared(transforms.Transforms)
        self._fixed = self._workspace.fixed_poses if self._workspace else {}
        neck = self._workspace.neck if self._workspace else None
        self.source = node.setting("pose_source")
        if node.setting("neck_degrees") and self.source == "neck":
            self.source = "fixed"
        if self.source == "tf" and not transforms.AVAILABLE:
            raise GazeError("pose_source tf needs tf2_ros, which this ROS install lacks")
        if (self.source == "neck" and not neck) or (self.source == "fixed" and not self._fixed):
            section = "neck" if self.source == "neck" else "cameras"
            raise GazeError(f"pose_source {self.source} needs a workspace_file with a `{section}` section")
        if self.source == "auto":
            self.source = "neck" if neck else "tf" if self._workspace and not self._fixed else "fixed"

        if self.source == "neck" and neck:
            self._history = NeckHistory(neck.kinematics)
            follow_neck(node, node.setting("joint_topic"), self._history)
        elif self.source == "tf" and transforms.AVAILABLE:
            self._transforms.buffer  # noqa: B018 (starts listening before the first image)

    def at(self, headers: dict[str, Header]) -> dict[str, Pose]:
        """The poses that are known. A camera with no image is placed at the first image's stamp."""
        if self._workspace is None or self.source == "fixed":
            return self._fixed
        poses: dict[str, Pose] = {}
        for camera, header in headers.items():
            if self.source == "neck":
                both = self._history.camera_poses(seconds(header.stamp), self._node.setting("max_pose_age"))
                poses = poses | {camera: both[camera]} if poses and camera in both else poses or both
            elif transforms.AVAILABLE:
                self._transforms.notice(seconds(header.stamp))
                if pose := self._transforms.lookup(self._workspace.frame, header.frame_id, header.stamp):
                    poses[camera] = pose
        return poses

    def how_to_get(self, camera: str, header: Header) -> str:
        if self._workspace is None:
            return "no workspace, so gaze is in the camera's frame and there is no table result; set workspace_file"
        if self.source == "neck":
            joints = " and ".join(self._history.neck.joints)
            fix = f"publish {joints} in radians on {self._node.setting('joint_topic')}, stamped by the camera's clock"
            fix += " (at a low rate, they place the cameras only while the neck is still), or set neck_degrees"
        elif self.source == "tf":
            fix = f"publish TF from {self._workspace.frame} to {header.frame_id}, or give the workspace poses"
        else:
            fix = f"add `{camera}` to the workspace's `cameras`"
        return f"no pose for the {camera} camera at the image's stamp, so no table result from it: {fix}"
