"""Objects that are added, moved and removed by topic."""

from pydantic import ValidationError
from rclpy.qos import QoSProfile
from std_msgs.msg import Header

from nico_gaze import msg
from nico_gaze.attention.objects import Objects
from nico_gaze.attention.workspace import TableObject
from nico_gaze.defaults import camera_frame
from nico_gaze.errors import GazeError
from nico_gaze.geometry.pose import IDENTITY, Pose
from nico_gaze.nodes import messages
from nico_gaze.nodes.base import GazeNode, workspace_of
from nico_gaze.nodes.poses import CameraPoses
from nico_gaze.nodes.transforms import Transforms
from nico_gaze.yaml_files import first_problem

OBJECTS = "gaze/objects"


class LiveObjects:
    def __init__(self, node: GazeNode, objects: Objects, frame: str) -> None:
        self._node, self._objects, self._frame = node, objects, frame
        self._poses: CameraPoses = node.shared(CameraPoses)
        self._transforms: Transforms = node.shared(Transforms)
        self._cameras = {
            name: camera
            for camera in ("left", "right")
            for name in (camera_frame(camera), node.setting(f"{camera}_frame"))
        }
        self._waiting: list[tuple[msg.TableObjectArray, int]] = []
        node.declare("object_lifetime")
        node.create_subscription(msg.TableObjectArray, OBJECTS, self._apply, QoSProfile(depth=20))
        node.every(0.2, self._tend)

    def _tend(self) -> None:
        self._objects.expire(self._node.now())
        waiting, self._waiting = self._waiting, []
        for message, tries in waiting:
            self._apply(message, tries)

    def _pose_of(self, header: Header) -> Pose | None:
        if header.frame_id in ("", self._frame):
            return IDENTITY
        camera = self._cameras.get(header.frame_id)
        if camera and self._poses.source != "tf":
            return self._poses.at({camera: header}).get(camera)
        return self._transforms.lookup(self._frame, header.frame_id, header.stamp)

    def _apply(self, message: msg.TableObjectArray, tries: int = 0) -> None:
        header, problem = message.header, None
        if not messages.seconds(header.stamp):
            header.stamp = self._node.get_clock().now().to_msg()
        pose = IDENTITY if all(thing.remove for thing in message.objects) else self._pose_of(header)
        if pose is None:
            if tries < 5:  # its transform may still be on the way
                self._waiting = [*self._waiting[-20:], (message, tries + 1)]
                return
            problem = f"objects ignored: no transform from `{header.frame_id}` to `{self._frame}` at their stamp"
        else:
            # A late arrival must not undo what this newer message says.
            named = {thing.id for thing in message.objects}
            for older, _ in self._waiting:
                older.objects = [thing for thing in older.objects if thing.id not in named]
            lifetime = message.lifetime if abs(message.lifetime) > 0 else self._node.setting("object_lifetime")
            for thing in message.objects:
                try:
                    self._change(thing, pose, None if lifetime < 0 else lifetime)
                except ValidationError as error:
                    problem = f"object `{thing.id}` ignored: {first_problem(error)}"
                except GazeError as error:
                    problem = str(error)
        self._node.health.report("objects", problem)

    def _change(self, thing: msg.TableObject, pose: Pose, lifetime: float | None) -> None:
        if thing.remove:
            self._objects.remove(thing.id)
            return
        size = messages.from_point(thing.size)
        content = {"id": thing.id, "position": pose.apply(messages.from_point(thing.position)).tolist()}
        placed = TableObject.model_validate(content | ({"size": size.tolist()} if size.any() else {}))
        self._objects.put(placed, self._node.now(), lifetime)


def objects_of(node: GazeNode) -> Objects:
    workspace = node.shared(workspace_of)
    objects = Objects(workspace.objects if workspace else ())
    if workspace:
        LiveObjects(node, objects, workspace.frame)
    return objects
