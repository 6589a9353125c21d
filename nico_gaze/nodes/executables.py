"""The package's executables: all stages in one node, or one stage each."""

from collections.abc import Callable
from typing import Any

from nico_gaze import msg
from nico_gaze.nodes.announcer import clear_target
from nico_gaze.nodes.attention_stage import AttentionStage
from nico_gaze.nodes.base import GazeNode
from nico_gaze.nodes.camera_driver import CameraDriver
from nico_gaze.nodes.demo_player import DemoPlayer
from nico_gaze.nodes.parameters import CAMERA, DEMO, PIPELINE
from nico_gaze.nodes.perception_stages import ESTIMATES, FACES, HEAD_POSES, FaceStage, GazeStage, HeadPoseStage
from nico_gaze.nodes.running import run_node
from nico_gaze.nodes.tag_finder import TagFinder
from nico_gaze.nodes.undistort_stage import UndistortStage


def _all_stages(node: GazeNode) -> None:
    FaceStage(node, HeadPoseStage(node, GazeStage(node, AttentionStage(node).process).process).process)
    UndistortStage(node)


def _fed_by(kind: type, topic: str, stage: Callable[[GazeNode], Any]) -> Callable[[GazeNode], None]:
    def assemble(node: GazeNode) -> None:
        node.create_subscription(kind, topic, stage(node).receive, 1, callback_group=node.frame_group)

        def check() -> None:
            missing = f"nothing publishes {node.resolve_topic_name(topic)}; start the stage before this one"
            node.health.report("input", None if node.count_publishers(topic) else missing)

        node.every(5.0, check)

    return assemble


def gaze_pipeline() -> None:
    run_node("gaze_pipeline", PIPELINE, _all_stages)


def gaze_undistort() -> None:
    run_node("gaze_undistort", PIPELINE, UndistortStage)


def gaze_face() -> None:
    run_node("gaze_face", PIPELINE, FaceStage)


def gaze_head_pose() -> None:
    run_node("gaze_head_pose", PIPELINE, _fed_by(msg.FaceArray, FACES, HeadPoseStage))


def gaze_estimator() -> None:
    run_node("gaze_estimator", PIPELINE, _fed_by(msg.HeadPoseArray, HEAD_POSES, GazeStage))


def gaze_attention() -> None:
    run_node("gaze_attention", PIPELINE, _fed_by(msg.GazeEstimateArray, ESTIMATES, AttentionStage))


def gaze_tags() -> None:
    run_node("gaze_tags", PIPELINE, TagFinder)


def gaze_clear() -> None:
    run_node("gaze_clear", PIPELINE, clear_target)


def gaze_camera() -> None:
    run_node("gaze_camera", CAMERA, CameraDriver)


def gaze_demo() -> None:
    run_node("gaze_demo", PIPELINE | DEMO, DemoPlayer)
