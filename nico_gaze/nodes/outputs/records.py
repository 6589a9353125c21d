"""The stages' records as topics. A message is built only while somebody subscribes."""

from collections.abc import Sequence

from geometry_msgs.msg import PointStamped

from nico_gaze import msg
from nico_gaze.attention.result import Result
from nico_gaze.capture import Corrections
from nico_gaze.nodes import messages
from nico_gaze.nodes.base import GazeNode, Part
from nico_gaze.nodes.stamps import header
from nico_gaze.people.stage import Gazes
from nico_gaze.perception.faces.face import CameraFaces
from nico_gaze.perception.head.pose import CameraHeads

FACES, HEAD_POSES, ESTIMATES, ATTENTION = "gaze/faces", "gaze/head_poses", "gaze/estimates", "gaze/attention"
DEPTH = 5  # so that a slow recorder misses little


class FacesOutput(Part):
    def __init__(self, node: GazeNode) -> None:
        super().__init__(node)
        self._faces = self.publisher(msg.FaceArray, FACES, DEPTH)

    def publish(self, views: Sequence[CameraFaces], corrections: Corrections, age: float) -> None:
        if self._faces.get_subscription_count():
            entries = list(map(messages.camera_faces, views))
            self._faces.publish(
                msg.FaceArray(
                    header=entries[0].header, views=entries, corrections=messages.corrections(corrections), age=age
                )
            )


class HeadsOutput(Part):
    def __init__(self, node: GazeNode) -> None:
        super().__init__(node)
        self._heads = self.publisher(msg.HeadPoseArray, HEAD_POSES, DEPTH)

    def publish(self, views: Sequence[CameraHeads], corrections: Corrections, age: float) -> None:
        if self._heads.get_subscription_count():
            entries = list(map(messages.camera_heads, views))
            self._heads.publish(
                msg.HeadPoseArray(
                    header=entries[0].seen.header, views=entries, corrections=messages.corrections(corrections), age=age
                )
            )


class EstimatesOutput(Part):
    def __init__(self, node: GazeNode) -> None:
        super().__init__(node)
        self._everyone = self.publisher(msg.GazeEstimateArray, ESTIMATES, DEPTH)
        self._primary = self.publisher(msg.GazeEstimate, "gaze/estimate", DEPTH)

    def publish(self, gazes: Gazes, age: float) -> None:
        if self._everyone.get_subscription_count():
            self._everyone.publish(messages.estimates(gazes, age))
        if gazes.primary and self._primary.get_subscription_count():
            self._primary.publish(messages.estimate(gazes.primary, header(gazes.stamp, gazes.frame_id)))


class AttentionOutput(Part):
    def __init__(self, node: GazeNode) -> None:
        super().__init__(node)
        self._attention = self.publisher(msg.AttentionArray, ATTENTION, DEPTH)
        self._table_point = self.publisher(PointStamped, "gaze/table_point", DEPTH)
        self._frame_id = ""

    def publish(self, result: Result) -> None:
        self._frame_id, stamped = result.frame_id, header(result.stamp, result.frame_id)
        if self._attention.get_subscription_count():
            self._attention.publish(messages.attention(result.people, stamped))
        point = result.primary.table_point if result.primary else None
        if point is not None and self._table_point.get_subscription_count():
            self._table_point.publish(PointStamped(header=stamped, point=messages.point(point)))

    def clear(self) -> None:
        self._attention.publish(messages.attention((), header(self.node.now(), self._frame_id)))
