"""The package's executables, each with the parameters that it needs."""

from collections.abc import Callable

from nico_gaze.nodes.base import GazeNode
from nico_gaze.nodes.camera_driver import CameraDriver
from nico_gaze.nodes.demo_player import DemoPlayer
from nico_gaze.nodes.example_behaviour import ExampleBehaviour
from nico_gaze.nodes.outputs.announcer import clear_target
from nico_gaze.nodes.parameters import (
    ATTENTION,
    BROADCAST,
    CAMERA,
    CONSOLE,
    DEMO,
    EXAMPLE,
    HANDS,
    IMAGES,
    LOOKOUT,
    MODELS,
    PEOPLE,
    PIPELINE,
    POSES,
    RECORDING,
    Parameter,
)
from nico_gaze.nodes.pipeline_node import PipelineNode, undistort
from nico_gaze.nodes.running import run_node
from nico_gaze.stages import Stage


def _alone(stage: Stage) -> Callable[[GazeNode], object]:
    return lambda node: PipelineNode(node, {stage})


EXECUTABLES: dict[str, tuple[dict[str, Parameter], Callable[[GazeNode], object]]] = {
    "gaze_pipeline": (PIPELINE, PipelineNode),
    "gaze_undistort": (IMAGES, undistort),
    "gaze_face": (IMAGES | MODELS | POSES, _alone(Stage.FACE)),
    "gaze_head_pose": (MODELS, _alone(Stage.HEAD_POSE)),
    "gaze_estimator": (IMAGES | MODELS | POSES | BROADCAST | PEOPLE | HANDS, _alone(Stage.GAZE)),
    "gaze_attention": (IMAGES | POSES | BROADCAST | ATTENTION | RECORDING | CONSOLE | HANDS, _alone(Stage.ATTENTION)),
    "gaze_tags": (IMAGES | MODELS | POSES | LOOKOUT | HANDS, _alone(Stage.OBJECTS)),
    "gaze_clear": ({}, clear_target),
    "gaze_camera": (CAMERA, CameraDriver),
    "gaze_demo": (DEMO, DemoPlayer),
    "gaze_example": (EXAMPLE, ExampleBehaviour),
}


def run(name: str) -> None:
    run_node(name, *EXECUTABLES[name])
