"""The parameter `lab`, in the real graph."""

import shutil
from concurrent.futures import ThreadPoolExecutor

import pytest
from rcl_interfaces.srv import SetParameters
from rclpy.parameter import Parameter
from ros_graph import needs_launch
from sensor_msgs.msg import CameraInfo
from support import CONFIG, DEMO, looking_at

from nico_gaze.geometry.camera_file import read_lens
from nico_gaze.nodes.base import GazeNode
from nico_gaze.nodes.inputs.lab import NodeLab
from nico_gaze.nodes.parameters import POSES


@pytest.fixture
def lab(tmp_path):
    """In the folder that the nodes start in. Its right lens is unlike its left."""
    (folder := tmp_path / "lab").mkdir()
    for name in ("left.yaml", "workspace.yaml"):
        shutil.copy(DEMO / name, folder)
    shutil.copy(CONFIG / "see3cam_zoom100.yaml", folder / "right.yaml")
    return folder


def test_a_lab_serves_one_eye_and_is_read_again(graph, lab):
    graph.start("gaze_pipeline", lab="lab")
    graph.attends("red_ball", show := graph.show(left=looking_at("red_ball")))
    assert "right" not in graph.log.read_text()

    def set(name, value):
        request = SetParameters.Request(parameters=[Parameter(name, value=str(value)).to_parameter_msg()])
        return graph.call("gaze_pipeline/set_parameters", SetParameters, request).results[0].reason

    (lab / "workspace.yaml").write_text((DEMO / "workspace.yaml").read_text().replace("red_ball", "apple"))
    assert not set("lab", lab)
    graph.attends("apple", show)
    assert not set("workspace_file", DEMO / "workspace.yaml")
    graph.attends("red_ball", show)
    assert "no such folder" in set("lab", "lba")
    shutil.copy(lab / "right.yaml", lab / "left.yaml")
    assert not set("workspace_file", "")  # the lab's own comes with the lab's lenses, which are now wrong
    graph.diagnoses("zoom", show)


def test_a_node_changes_its_lab_together_with_the_other_stages(graph, lab, tmp_path):
    graph.start("gaze_tags", camera="stereo", camera_file=CONFIG / "logitech.yaml")  # it waits without a workspace
    node = GazeNode("gaze_attention", POSES, lambda _: None, namespace=graph.namespace)
    graph.executor.add_node(node)
    holder = NodeLab(node)

    def outcome(change, path):
        with ThreadPoolExecutor(1) as thread:
            graph.until((job := thread.submit(change, path)).done)
        return job.exception()

    graph.parameters("gaze_tags", "lab")
    graph.until(lambda: ("gaze_tags", graph.namespace) in node.get_node_names_and_namespaces())
    assert not outcome(holder.change_lab, lab)
    assert graph.parameters("gaze_tags", "lab", "camera_file") == [str(lab), ""]
    assert "gaze_tags refuses" in str(outcome(holder.change_workspace, tmp_path / "missing.yaml"))
    assert (node.get_parameter("lab").value, holder.workspace_file) == (str(lab), lab / "workspace.yaml")
    graph.executor.remove_node(node)
    node.close()


def test_the_right_eye_never_gets_the_left_lens(graph, lab):
    infos = graph.listen("eye/camera_info", CameraInfo, 1)
    graph.start("gaze_camera", lab="lab", eye="right", topic="eye/image", source=DEMO / "right.mp4", rate=5)
    assert graph.until(lambda: infos)[0].k[0] == pytest.approx(read_lens(lab / "right.yaml").focal[0])
    (lab / "right.yaml").unlink()
    assert graph.start("gaze_pipeline", lab="lab", camera="right").wait(30) == 1
    assert "this lab has no right.yaml" in graph.log.read_text()


@needs_launch
def test_one_launch_gives_a_lab_to_the_cameras_and_to_every_stage(graph, lab):
    shutil.copy(DEMO / "right.yaml", lab)
    with (lab / "workspace.yaml").open("a") as file:
        file.write("tagged_objects: [{id: cup, tag: 0}]\n")
    infos = graph.listen("right/camera_info", CameraInfo, 1)
    eyes = {"source": DEMO / "left.mp4", "right_source": DEMO / "right.mp4", "left_topic": "left"}
    graph.launch(
        "gaze.launch.py", lab="lab", namespace=graph.namespace, right_topic="right", separate_processes=True, **eyes
    )
    graph.attends("yellow_ball", timeout=60)
    assert infos
    assert "gaze_tags" in graph.log.read_text()
