"""A knock reaches every stage, also in a process that has no images."""

import pytest
from knocks import knocked, room
from support import DEMO

SEPARATE = ["gaze_face", "gaze_head_pose", "gaze_estimator", "gaze_attention"]


@pytest.mark.parametrize("executables", [["gaze_pipeline"], SEPARATE], ids=["one process", "separate processes"])
def test_a_knock_is_followed_and_shows_in_the_diagnostics(graph, executables):
    for executable in executables:
        graph.start(executable, camera_file=DEMO / "left.yaml", workspace_file=DEMO / "workspace.yaml")
    graph.attends("red_ball", graph.show(left=room("red_ball")))
    show = graph.show(left=knocked(room("blue_ball"), -25))
    graph.attends("blue_ball", show)
    (left, _) = graph.next("gaze/estimates", show).corrections
    assert (left.camera, left.zoom, left.position_sigma) == ("left", 1, pytest.approx(0.044, abs=0.005))
    graph.diagnoses("has moved by 25°", show)
