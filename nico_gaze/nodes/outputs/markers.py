"""What rviz draws. Markers expire by themselves, so nothing stale stays on screen."""

import zlib
from collections.abc import Container, Sequence
from typing import Any

import numpy as np
from builtin_interfaces.msg import Duration
from geometry_msgs.msg import Vector3
from std_msgs.msg import ColorRGBA, Header
from visualization_msgs.msg import Marker, MarkerArray

from nico_gaze.attention.result import Result
from nico_gaze.attention.table import ellipse
from nico_gaze.drawing.marks import pointing_end
from nico_gaze.geometry.pose import Pose
from nico_gaze.nodes import messages, stamps
from nico_gaze.nodes.base import GazeNode, Part
from nico_gaze.perception.hands.joints import BONES
from nico_gaze.scene.hands import Gesture, HandResult
from nico_gaze.scene.rig import Rig
from nico_gaze.scene.scene import Scene
from nico_gaze.scene.targets import Target
from nico_gaze.scene.workspace import ROBOT, Workspace

Colour = tuple[float, float, float, float]

TABLE, OBJECT, ATTENDED, TEXT = (0.45, 0.36, 0.27, 1.0), (0.7, 0.7, 0.75, 1.0), (0.2, 1.0, 0.2, 1.0), (1.0,) * 4
HEAD, PRIMARY, OTHER = (0.9, 0.75, 0.65, 0.8), (1.0, 0.8, 0.0, 1.0), (0.3, 0.75, 1.0, 1.0)
HAND = (1.0, 0.5, 0.9, 1.0)
PEOPLE_LIFETIME, WORKSPACE_LIFETIME = Duration(nanosec=400_000_000), Duration(sec=1, nanosec=500_000_000)


def _marker(header: Header, name: str, id: int, kind: int, at: Any, scale: Any, colour: Any, **more: Any) -> Marker:
    red, green, blue, alpha = colour
    marker = Marker(header=header, ns=name, id=id, type=kind, color=ColorRGBA(r=red, g=green, b=blue, a=alpha), **more)
    marker.pose.position, marker.scale = messages.point(at), messages.point(scale, Vector3)
    return marker


def workspace_markers(workspace: Workspace, objects: Sequence[Target], attended: Container[str | None]) -> list[Marker]:
    header, table = Header(frame_id=workspace.frame), workspace.table
    markers = [_marker(header, "table", 0, Marker.CUBE, (*table.center, -0.01), (*table.size, 0.02), TABLE)]
    for thing in objects:
        id, lit = zlib.crc32(thing.id.encode()) >> 1, thing.name in attended
        above = np.add(thing.position, [0, 0, thing.size[2] / 2 + 0.03])
        markers += [
            _marker(
                header,
                "objects",
                id,
                Marker.CUBE,
                thing.position,
                np.maximum(thing.size, 0.01),
                ATTENDED if lit else OBJECT,
            ),
            _marker(
                header,
                "labels",
                id,
                Marker.TEXT_VIEW_FACING,
                above,
                (0, 0, 0.03),
                ATTENDED if lit else TEXT,
                text=thing.id,
            ),
        ]
        markers[-2].pose = messages.pose(thing.pose)
    for marker in markers:
        marker.lifetime = WORKSPACE_LIFETIME
    return markers


def _robot_markers(header: Header, result: Result, has_own_face: bool) -> list[Marker]:
    """Eye contact lights up its face, or the cameras if they are its face."""
    lit = ATTENDED if any(person.eye_contact for person in result.people) else OBJECT
    markers = [
        _marker(header, "robot", index, Marker.SPHERE, camera.position, (0.04,) * 3, OBJECT if has_own_face else lit)
        for index, camera in enumerate(result.cameras.values())
    ]
    for index in result.targets.named(ROBOT) if has_own_face else ():
        face = result.targets.each[index]
        markers.append(_marker(header, "robot_face", 0, Marker.CUBE, face.position, np.maximum(face.size, 0.01), lit))
        markers[-1].pose = messages.pose(face.pose)
    return markers


def _hand_markers(header: Header, hand: HandResult, result: Result) -> list[Marker]:
    id, zero, joints = hand.id, np.zeros(3), [messages.point(joint) for joint in hand.joints.tolist()]
    ends = [joints[end] for bone in BONES for end in bone]
    markers = [_marker(header, "hands", id, Marker.LINE_LIST, zero, (0.006, 0, 0), HAND, points=ends)]
    if (end := pointing_end(hand, result)) is not None:
        ray = [messages.point(hand.fingertip), messages.point(end)]
        markers.append(_marker(header, "pointing", id, Marker.ARROW, zero, (0.005, 0.015, 0.03), HAND, points=ray))
    if hand.gesture is not Gesture.RESTING:
        above, text = np.add(hand.position, [0, 0, 0.08]), "\n".join(filter(None, [hand.gesture.value, hand.target]))
        markers.append(_marker(header, "gestures", id, Marker.TEXT_VIEW_FACING, above, (0, 0, 0.03), HAND, text=text))
    return markers


def people_markers(result: Result, has_own_face: bool = False) -> list[Marker]:
    header = stamps.header(result.stamp, result.frame_id)
    markers, zero = _robot_markers(header, result, has_own_face), np.zeros(3)
    for person in result.people:
        colour, id = PRIMARY if person.primary else OTHER, person.id
        head = _marker(header, "heads", id, Marker.SPHERE, zero, (0.19, 0.15, 0.22), HEAD)
        head.pose = messages.pose(Pose(person.head_rotation, person.origin - 0.075 * person.head_rotation[:, 0]))
        end = person.origin + 0.5 * person.direction if person.table_point is None else person.table_point
        ray = [messages.point(person.origin), messages.point(end)]
        markers += [head, _marker(header, "rays", id, Marker.ARROW, zero, (0.005, 0.015, 0.03), colour, points=ray)]
        if person.table_point is not None and person.table_covariance is not None:
            outline = [messages.point(corner) for corner in ellipse(person.table_point, person.table_covariance)]
            markers += [
                _marker(header, "table_points", id, Marker.SPHERE, person.table_point, (0.02,) * 3, colour),
                _marker(
                    header, "ellipses", id, Marker.LINE_STRIP, (0, 0, 0.002), (0.004, 0, 0), colour, points=outline
                ),
            ]
    for hand in result.hands:
        markers += _hand_markers(header, hand, result)
    for marker in markers:
        marker.lifetime = PEOPLE_LIFETIME
    return markers


class MarkersOutput(Part):
    def __init__(self, node: GazeNode, rig: Rig, scene: Scene) -> None:
        super().__init__(node)
        self._rig, self._scene = rig, scene
        self._markers = self.publisher(MarkerArray, "gaze/markers", 5)
        self._attended: set[str | None] = set()
        self._drawn: object = None  # what the workspace's markers last showed
        self.every(1.0, self._repeat, with_frames=True)

    def publish(self, result: Result) -> None:
        self._attended = {person.attended for person in result.people}
        if self._markers.get_subscription_count():
            with self.node.health.timing("markers"):
                self._send(people_markers(result, bool(self._rig.workspace and self._rig.workspace.robot)))

    def clear(self) -> None:
        self._attended = set()
        self._repeat()

    def _repeat(self) -> None:
        """For an rviz that has only just started, and while no frames come."""
        self._drawn = None
        if self._markers.get_subscription_count():
            self._send([])

    def _send(self, markers: list[Marker]) -> None:
        objects = self._scene.objects
        if self._rig.workspace and (objects, self._attended) != self._drawn:
            self._drawn = objects, self._attended
            markers = workspace_markers(self._rig.workspace, objects.each, self._attended) + markers
        if markers:
            self._markers.publish(MarkerArray(markers=markers))
