"""The robot's own gaze: the angles that it would need, and what it says that it looks at."""

from sensor_msgs.msg import JointState
from std_msgs.msg import String

from nico_gaze.attention.stage import AttentionStage
from nico_gaze.defaults import as_name
from nico_gaze.errors import GazeError
from nico_gaze.nodes.base import GazeNode, Part
from nico_gaze.nodes.names import LOOK_AT, ROBOT_TARGET
from nico_gaze.scene.scene import Scene
from nico_gaze.srv import LookAt


class RobotGaze(Part):
    def __init__(self, node: GazeNode, attention: AttentionStage, scene: Scene) -> None:
        super().__init__(node)
        self._attention, self._scene = attention, scene
        self.serve(LookAt, LOOK_AT, self._look_at)
        # It counts from the next image, because the camera's clock may not be the node's.
        self.subscribe(String, ROBOT_TARGET, lambda message: attention.joint.tell(message.data, None), 10)

    def _look_at(self, request: LookAt.Request, _: LookAt.Response) -> LookAt.Response:
        try:
            aim = self._attention.look_at(as_name(request.target), request.keep_face, self._scene.objects)
        except GazeError as error:
            return LookAt.Response(message=str(error))
        return LookAt.Response(
            success=True,
            joints=JointState(name=list(aim.joints), position=list(aim.angles)),
            degrees=list(aim.degrees),
            reached=aim.reached,
            face_in_view=aim.face_in_view,
            target_in_view=aim.target_in_view,
        )
