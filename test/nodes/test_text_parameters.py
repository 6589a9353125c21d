"""A text parameter reaches its node as it was typed, whatever ROS would take it for."""

import pytest
import rclpy
from ament_index_python import get_package_prefix
from rclpy.node import Node
from ros_graph import needs_launch

from nico_gaze.nodes.text_parameters import with_text_quoted

TEXTS = ["008", "007", "1e3", "0x1F", "1_000", "1.50", "true", "yes", "null", "12:30", "[1]", "[1, a]", "{a}", ""]
TEXTS += ["Zoë Kováč", "O'Neil", "C:\\lab", ".nan"]
NAMES = [f"text{number}" for number in range(len(TEXTS))]
PIPELINE = f"{get_package_prefix('nico_gaze')}/lib/nico_gaze/gaze_pipeline"


def as_ros_reads(arguments, folder, *names):
    context = rclpy.Context()
    rclpy.init(args=with_text_quoted(["node", "--ros-args", *arguments], NAMES, folder), context=context)
    node = Node("reader", context=context, automatically_declare_parameters_from_overrides=True)
    values = [node.get_parameter(name).value for name in names]
    node.destroy_node()
    rclpy.shutdown(context=context)
    return values


@pytest.mark.parametrize("rule", ["{}:={}", "reader:{}:={}", "{}:={}\n...\n"])
def test_text_on_the_command_line(tmp_path, rule):
    rules = [part for name, text in zip(NAMES, TEXTS, strict=True) for part in ("-p", rule.format(name, text))]
    assert as_ros_reads([*rules, "--param", "rate:=8"], tmp_path, *NAMES, "rate") == [*TEXTS, 8]


def test_a_users_own_quotes_are_no_part_of_the_text(tmp_path):
    (file := tmp_path / "lab.yaml").write_text("reader: {ros__parameters: {text2: '008', text3: \"\", text4: 08}}")
    rules = ["-p", "text0:='008'", "-p", 'text1:=""', "--params-file", str(file)]
    assert as_ros_reads(rules, tmp_path, *NAMES[:5]) == ["008", "", "008", "", "08"]


@pytest.mark.parametrize(("encoding", "newline"), [("utf-8", "\n"), ("utf-8-sig", "\r\n"), ("utf-16", "\r\n")])
def test_text_in_a_parameter_file(tmp_path, encoding, newline):
    lines = [f"    {name}: {text}  # a comment" for name, text in zip(NAMES, TEXTS, strict=True)]
    lines = ["/**:", "  ros__parameters:", *lines, "    rate: 8", "another:", "  ros__parameters:", "    text0: 9"]
    (file := tmp_path / "lab.yaml").write_bytes(newline.join(lines).encode(encoding))
    assert as_ros_reads(["--params-file", str(file)], tmp_path, *NAMES, "rate") == [*TEXTS, 8]


def test_a_node_gets_its_text(graph, tmp_path):
    (tmp_path / "lab.yaml").write_text("/**:\n  ros__parameters:\n    left_frame: no\n    autostart: false\n")
    arguments = ["-r", f"__ns:={graph.namespace}", "-p", "participant:=008", "--params-file", "lab.yaml"]
    graph.spawn([PIPELINE, "--ros-args", *arguments])
    assert graph.parameters("gaze_pipeline", "participant", "left_frame") == ["008", "no"]


@needs_launch
def test_a_launch_hands_on_its_text(graph, tmp_path):
    (tmp_path / "lab.yaml").write_text("/**:\n  ros__parameters:\n    object_model: 0x1F\n")
    given = {"participant": "008", "left_frame": "1e3", "right_frame": "y", "person_file": "Zoë", "camera_file": "[1]"}
    more = {"right_camera_file": "'09'", "params_file": "lab.yaml", "autostart": False}
    graph.launch("gaze.launch.py", namespace=graph.namespace, **given, **more)
    assert graph.parameters("gaze_pipeline", *given, "right_camera_file", "object_model") == [
        *given.values(),
        "09",
        "0x1F",
    ]
