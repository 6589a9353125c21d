"""The face, head pose and gaze stages in ROS.

Each hands its result straight to the next stage if that shares its node, and builds a message only
while somebody subscribes.
"""

import time
from collections.abc import Callable, Sequence

from std_msgs.msg import Header
from std_srvs.srv import SetBool

from nico_gaze import advice, msg
from nico_gaze.defaults import camera_frame
from nico_gaze.geometry.pose import Pose
from nico_gaze.media.frames import Pairer
from nico_gaze.nodes import messages
from nico_gaze.nodes.base import GazeNode, workspace_of
from nico_gaze.nodes.cameras import Cameras, Shot
from nico_gaze.nodes.personalisation import Personalisation
from nico_gaze.nodes.poses import CameraPoses
from nico_gaze.nodes.transforms import Transforms
from nico_gaze.perception import gaze_stage
from nico_gaze.perception.backends import DESCRIPTIONS, Backends
from nico_gaze.perception.faces import CameraFaces
from nico_gaze.perception.head_pose import CameraHeads, estimate_head_poses

FACES, HEAD_POSES, ESTIMATES = "gaze/faces", "gaze/head_poses", "gaze/estimates"
DEPTH = 5  # of the publishers, so that a slow recorder misses little


def _backends(node: GazeNode) -> Backends:
    return Backends(models=node.setting("models_folder"), **{name: node.setting(name) for name in DESCRIPTIONS})


class FaceStage:
    def __init__(
        self, node: GazeNode, then: Callable[[Sequence[CameraFaces], Sequence[Header]], None] | None = None
    ) -> None:
        self._node, self._then = node, then
        self._cameras: Cameras = node.shared(Cameras)
        self._trackers = {name: _backends(node).face_tracker(name) for name in self._cameras.names}
        self._pairer: Pairer[Shot] | None = Pairer() if len(self._trackers) == 2 else None
        self._publisher = node.create_publisher(msg.FaceArray, FACES, DEPTH)
        node.create_service(SetBool, "gaze/pause", self._on_pause)
        self._cameras.add_listener(self._on_shot)
        self._cameras.refresh()

    def _on_pause(self, request: SetBool.Request, response: SetBool.Response) -> SetBool.Response:
        self._cameras.paused = request.data
        self._node.health.report("paused", "paused: call gaze/pause with false to go on" if request.data else None)
        response.success, response.message = True, "paused" if request.data else "running"
        return response

    def _on_shot(self, shot: Shot) -> None:
        shots = {shot.camera: shot}
        if self._pairer:
            shots = self._pairer.add(shot.camera, shot, shot.stamp, time.monotonic())
            if not shots:
                return
            alone = "one eye only: the other is silent, or their stamps are over 50 ms apart; stamp both from one clock"
            self._node.health.report("pairing", alone if len(shots) == 1 else None)
        with self._node.health.timing("face"):
            views = [self._trackers[name].track(shot.image, shot.lens, shot.stamp) for name, shot in shots.items()]
        headers = [shot.header for shot in shots.values()]
        if self._then:
            self._then(views, headers)
        if self._publisher.get_subscription_count():
            self._publisher.publish(
                msg.FaceArray(header=headers[0], views=list(map(messages.camera_faces, views, headers)))
            )


class HeadPoseStage:
    def __init__(
        self, node: GazeNode, then: Callable[[Sequence[CameraHeads], Sequence[Header]], None] | None = None
    ) -> None:
        self._node, self._then = node, then
        self._estimator = _backends(node).head_estimator()
        self._publisher = node.create_publisher(msg.HeadPoseArray, HEAD_POSES, DEPTH)

    def receive(self, message: msg.FaceArray) -> None:
        self.process(
            [messages.from_camera_faces(view) for view in message.views], [view.header for view in message.views]
        )

    def process(self, seen: Sequence[CameraFaces], headers: Sequence[Header]) -> None:
        with self._node.health.timing("head pose"):
            views = [estimate_head_poses(view, self._estimator) for view in seen]
        if self._then:
            self._then(views, headers)
        if self._publisher.get_subscription_count():
            self._publisher.publish(
                msg.HeadPoseArray(header=headers[0], views=list(map(messages.camera_heads, views, headers)))
            )


class GazeStage:
    def __init__(self, node: GazeNode, then: Callable[[gaze_stage.GazeFrame, Header], None] | None = None) -> None:
        self._node, self._then = node, then
        workspace = node.shared(workspace_of)
        model = _backends(node).gaze_network()
        self._stage = gaze_stage.GazeStage(model, workspace.frame if workspace else "")
        self._personalisation = Personalisation(node, self._stage)
        self._poses: CameraPoses = node.shared(CameraPoses)
        self._transforms: Transforms = node.shared(Transforms)
        self._all = node.create_publisher(msg.GazeEstimateArray, ESTIMATES, DEPTH)
        self._primary = node.create_publisher(msg.GazeEstimate, "gaze/estimate", DEPTH)
        if workspace and workspace.nominal and self._poses.source != "tf":
            node.health.report("nominal poses", advice.NOMINAL_POSES)

    def receive(self, message: msg.HeadPoseArray) -> None:
        self.process(
            [messages.from_camera_heads(view) for view in message.views], [view.seen.header for view in message.views]
        )

    def process(self, views: Sequence[CameraHeads], headers: Sequence[Header]) -> None:
        by_camera = {view.seen.camera: header for view, header in zip(views, headers, strict=True)}
        with self._node.health.timing("gaze"):
            poses = self._poses.at(by_camera)
            frame = self._stage.estimate(views, poses, headers[0].frame_id)
        header = Header(stamp=headers[0].stamp, frame_id=frame.frame_id)
        if self._then:
            self._then(frame, header)
        if self._all.get_subscription_count():
            self._all.publish(messages.estimates(frame, header))
        if frame.people and self._primary.get_subscription_count():
            self._primary.publish(messages.estimate(frame.people[0], header))
        if self._transforms.broadcasting:
            self._broadcast(frame, header)

        self._personalisation.notice()
        unplaced = [self._poses.how_to_get(*entry) for entry in by_camera.items() if entry[0] not in poses]
        problems = advice.face_problems(frame) | ({"pose": unplaced[0]} if unplaced else {})
        for kind in ("pose", "zoom", "small"):
            self._node.health.report(kind, problems.get(kind))

    def _broadcast(self, frame: gaze_stage.GazeFrame, header: Header) -> None:
        frames = {}
        if frame.located and self._poses.source != "tf":
            frames = {camera_frame(name): pose for name, pose in frame.cameras.items()}
        for person in frame.people:
            frames[f"face_{person.id}"] = Pose(person.head_rotation, person.origin)
            frames[f"gaze_{person.id}"] = Pose(person.ray_frame, person.origin)
        self._transforms.broadcast(header, frames)
