"""The robot's own gaze: where it would have to look, and what it says that it looks at."""

import time

from geometry_msgs.msg import PointStamped
from rclpy.callback_groups import ReentrantCallbackGroup
from sensor_msgs.msg import JointState
from std_msgs.msg import String

from nico_gaze.attention.looking_back import UnknownFrame
from nico_gaze.attention.stage import AttentionStage
from nico_gaze.defaults import as_name
from nico_gaze.errors import GazeError
from nico_gaze.nodes import messages
from nico_gaze.nodes.base import GazeNode, Part
from nico_gaze.nodes.names import LOOK_AT, ROBOT_TARGET
from nico_gaze.nodes.services.alarm import Alarm
from nico_gaze.nodes.stamps import header
from nico_gaze.scene.aiming import Aim
from nico_gaze.scene.scene import Scene
from nico_gaze.srv import LookAt

TF_PATIENCE = 2.0  # seconds; the node may begin to listen to TF only when a frame is first asked for
RETRY = 0.05  # seconds


class RobotGaze(Part):
    def __init__(self, node: GazeNode, attention: AttentionStage, scene: Scene) -> None:
        super().__init__(node)
        self._attention, self._scene = attention, scene
        self._alarm = Alarm(node, RETRY)
        self.serve(LookAt, LOOK_AT, self._look_at, ReentrantCallbackGroup())  # so that a wait holds up nothing else
        # It counts from the next image, because the camera's clock may not be the node's.
        self.subscribe(String, ROBOT_TARGET, lambda message: attention.joint.tell(message.data, None), 10)

    async def _look_at(self, request: LookAt.Request, _: LookAt.Response) -> LookAt.Response:
        try:
            aim = await self._aim(request)
        except GazeError as error:
            return LookAt.Response(message=str(error))
        return LookAt.Response(
            success=True,
            joints=JointState(name=list(aim.joints), position=list(aim.angles)),
            degrees=list(aim.degrees),
            reached=aim.reached,
            face_in_view=aim.face_in_view,
            target_in_view=aim.target_in_view,
            point=PointStamped(header=header(aim.stamp, aim.frame_id), point=messages.point(aim.point)),
        )

    async def _aim(self, request: LookAt.Request) -> Aim:
        target, end = as_name(request.target), time.monotonic() + TF_PATIENCE
        while True:
            try:
                objects = self._scene.objects
                return self._attention.look_at(target, request.keep_face, objects, request.frame_id, self.node.now())
            except UnknownFrame:
                if time.monotonic() > end:
                    raise
            await self._alarm.sleep()
