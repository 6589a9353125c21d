"""The settings that the nodes start under, and what their end leaves behind."""

import ast
import shutil
import signal
import subprocess
import sys
import time
from pathlib import Path
from types import SimpleNamespace

import pytest
from ament_index_python import get_package_prefix, get_package_share_path
from ros_graph import FILES
from support import ROOT, looking_at

from nico_gaze.nodes import environment
from nico_gaze.nodes.environment import PROFILE_VARIABLES, tuned

SHARE = get_package_share_path("nico_gaze")
PIPELINE = f"{get_package_prefix('nico_gaze')}/lib/nico_gaze/gaze_pipeline"


def imported_at_load(statements):
    for statement in statements:
        if isinstance(statement, ast.Import):
            yield from (alias.name for alias in statement.names)
        elif isinstance(statement, ast.ImportFrom):
            yield statement.module
            yield from (f"{statement.module}.{alias.name}" for alias in statement.names)


def test_the_launch_files_need_only_what_the_systems_python_has():
    launch_files = [*(ROOT / "launch").glob("*.py"), ROOT / "nico_gaze/nodes/launching.py"]
    names = {name for path in launch_files for name in imported_at_load(ast.walk(ast.parse(path.read_text())))}
    assert {name.split(".")[0] for name in names} - sys.stdlib_module_names == {
        "launch",
        "launch_ros",
        "yaml",
        "nico_gaze",
    }

    ours = [name for name in names if name.startswith("nico_gaze") and (ROOT / f"{name.replace('.', '/')}.py").exists()]
    ours.remove("nico_gaze.nodes.launching")
    assert "nico_gaze.nodes.parameters" in ours
    without_packages = [sys.executable, "-S", "-E", "-c", f"import {', '.join(ours)}"]
    assert subprocess.run(without_packages, cwd=ROOT).returncode == 0


def megabytes(need, room, monkeypatch):
    monkeypatch.setattr(shutil, "disk_usage", lambda _: SimpleNamespace(free=room * 2**20))
    settings = tuned({}, SHARE, need)
    (profile,) = {settings[name] for name in PROFILE_VARIABLES}
    return int(Path(profile).read_text().split("segment_size>")[1].strip("</")) / 2**20


def test_the_shared_memory_fits_the_work_and_dockers_64_mb(monkeypatch):
    needs = (environment.TWO_CAMERAS, environment.STAGE, environment.SHELL)
    assert [megabytes(need, 8000, monkeypatch) for need in needs] == [128, 24, 64]
    cameras, stage, shell = (megabytes(need, 63, monkeypatch) for need in needs)
    assert cameras >= 24
    assert cameras + 5 * stage + shell < 64


@pytest.mark.parametrize("name", [*PROFILE_VARIABLES, "FASTDDS_BUILTIN_TRANSPORTS"])
def test_a_users_own_settings_stay(name):
    own = {name: "mine", "MALLOC_TRIM_THRESHOLD_": "1"}
    assert tuned(own, SHARE, environment.SHELL) == own | {"MALLOC_MMAP_THRESHOLD_": "33554432"}


def test_our_profile_goes_again_when_humble_is_kept_to_this_computer():
    activated = tuned({}, SHARE, environment.SHELL)
    assert tuned(activated | {"ROS_LOCALHOST_ONLY": "1"}, SHARE, environment.SHELL).keys().isdisjoint(PROFILE_VARIABLES)


def test_a_node_finds_its_own_python_without_the_environment_on_the_path(graph):
    bare = ["env", "PATH=/usr/bin:/bin", PIPELINE, "--ros-args", "-p", "camera:=middle"]
    assert graph.spawn(bare).wait(30) == 1
    assert "left, right, stereo" in graph.log.read_text()


@pytest.mark.parametrize("content", ["camera: left", "/**:\n  ros__parameters: {timeout: [1", None])
def test_a_bad_parameter_file_is_named(graph, tmp_path, content):
    if content:
        (tmp_path / "lab.yaml").write_text(content)
    assert graph.spawn([PIPELINE, "--ros-args", "--params-file", "lab.yaml"]).wait(30) == 1
    assert "lab.yaml" in graph.log.read_text().partition("the parameter file cannot be read")[2]


def test_ctrl_c_while_a_node_loads_is_quiet(graph):
    process = graph.start("gaze_pipeline", **FILES)
    while "rclpy" not in Path(f"/proc/{process.pid}/maps").read_text():
        time.sleep(0.01)
    process.send_signal(signal.SIGINT)
    assert process.wait(20) == 0


def test_a_second_pipeline_that_stops_leaves_the_first_ones_target(graph):
    graph.start("gaze_pipeline", **FILES)
    second = graph.start("gaze_pipeline", "__node:=second", **FILES)
    show = graph.show(left=looking_at("yellow_ball"))
    graph.diagnoses("another node publishes", show)
    graph.wait(3, show)
    graph.attends("yellow_ball", show)
    graph.heard["gaze/attended_object"].clear()
    second.send_signal(signal.SIGINT)
    graph.until(lambda: second.poll() is not None, show)
    graph.wait(1, show)
    assert set(graph.targets()) == {"yellow_ball"}


def test_a_killed_pipelines_target_can_be_cleared(graph):
    process = graph.start("gaze_pipeline", **FILES)
    graph.attends("yellow_ball", graph.show(left=looking_at("yellow_ball")))
    process.kill()
    graph.start("gaze_clear")
    graph.attends("")
