"""The package's executables, each with the parameters that it needs."""

from collections.abc import Callable

from nico_gaze.nodes import single_stages
from nico_gaze.nodes.base import GazeNode
from nico_gaze.nodes.camera_driver import CameraDriver
from nico_gaze.nodes.demo_player import DemoPlayer
from nico_gaze.nodes.example_behaviour import ExampleBehaviour
from nico_gaze.nodes.lookout_alone import LookoutAlone
from nico_gaze.nodes.outputs.announcer import clear_target
from nico_gaze.nodes.parameters import (
    ATTENTION,
    BROADCAST,
    CAMERA,
    DEMO,
    EXAMPLE,
    IMAGES,
    LOOKOUT,
    MODELS,
    PEOPLE,
    PIPELINE,
    POSES,
    Parameter,
)
from nico_gaze.nodes.running import run_node
from nico_gaze.nodes.whole_pipeline import WholePipeline

EXECUTABLES: dict[str, tuple[dict[str, Parameter], Callable[[GazeNode], object]]] = {
    "gaze_pipeline": (PIPELINE, WholePipeline),
    "gaze_undistort": (IMAGES, single_stages.UndistortAlone),
    "gaze_face": (IMAGES | MODELS | POSES, single_stages.FacesAlone),
    "gaze_head_pose": (MODELS, single_stages.HeadsAlone),
    "gaze_estimator": (IMAGES | MODELS | POSES | BROADCAST | PEOPLE, single_stages.PeopleAlone),
    "gaze_attention": (IMAGES | POSES | BROADCAST | ATTENTION, single_stages.AttentionAlone),
    "gaze_tags": (IMAGES | MODELS | POSES | LOOKOUT, LookoutAlone),
    "gaze_clear": ({}, clear_target),
    "gaze_camera": (CAMERA, CameraDriver),
    "gaze_demo": (DEMO, DemoPlayer),
    "gaze_example": (EXAMPLE, ExampleBehaviour),
}


def run(name: str) -> None:
    run_node(name, *EXECUTABLES[name])
