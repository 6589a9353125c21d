"""Calibration from the live graph."""

import shutil
import time

import numpy as np
import pytest
from boards import BOARD, CAMERAS, HALF, apart
from geometry_msgs.msg import PointStamped
from nico_gaze.srv import CalibratePerson
from ros_graph import FILES, header
from sensor_msgs.msg import JointState
from sheets import VGA_200, sheet_picture
from std_srvs.srv import Trigger
from support import CONFIG, DEMO, NECK, board_picture, looking_at

from nico_gaze.finding.sheet import lying_at
from nico_gaze.nodes import messages
from nico_gaze.scene.workspace import read_workspace


def command(graph, *arguments):
    return graph.spawn(["nico-gaze", *map(str, arguments), "--camera", str(DEMO / "left.yaml")])


def test_a_behaviour_calibrates_a_person_saves_the_profile_and_gives_it_back(graph):
    graph.start("gaze_pipeline", self_calibration=False, **FILES)

    def ask(**request):
        return graph.call("gaze/calibrate_person", CalibratePerson, CalibratePerson.Request(**request))

    def personalised(show):
        return graph.next("gaze/estimates", show, lambda m: m.estimates).estimates[0].personalised

    assert ask(target="robot").message == "nobody is in view"
    for number, target in enumerate(("robot", "yellow_ball"), 1):
        graph.attends(target, show := graph.show(left=looking_at(target)))
        graph.wait(0.6, show)
        answer = ask(target=target)
        assert (answer.success, answer.looks) == (True, number)
    assert personalised(show)
    for target, complaint in (("robot", "were not looking at"), ("cup", "neither an object")):
        graph.wait(0.3, show)
        assert complaint in ask(target=target).message
    assert graph.call("gaze/get_profile", Trigger, Trigger.Request()).message == answer.profile
    assert "nested deeper" in ask(profile="[" * 600).message
    assert ask().success
    graph.until(lambda: not personalised(show))
    assert ask(profile=answer.profile).success
    graph.until(lambda: personalised(show))


def test_validate_prompts_for_looks_on_a_live_topic(graph):
    shows = {target: graph.show(left=looking_at(target)) for target in ("robot", "yellow_ball")}
    options = ["--workspace", DEMO / "workspace.yaml", "--targets", "yellow_ball", "robot", "--seconds", 2]
    process = command(graph, "validate", f"ros:{graph.namespace}/left", *options)

    def obey():
        prompts = graph.log.read_text().split("Please look at: ")[1:]
        shows[prompts[-1].split()[0] if prompts else "robot"]()

    graph.until(lambda: process.poll() is not None, obey)
    assert "100%" in graph.log.read_text().split("nico_gaze ")[1]


def test_the_neck_is_calibrated_while_it_moves_from_rest_to_rest(graph, tmp_path):
    true = read_workspace(NECK / "workspace.yaml").neck.kinematics
    stops = [np.array([yaw, pitch]) for yaw in (-0.45, -0.15, 0.15, 0.45) for pitch in (0.55, 0.75, 0.95)]
    pictures = (
        board_picture(BOARD, true.camera_poses(at)["left"].inverse() @ lying_at(0.42, 0, 0), HALF) for at in stops
    )
    shows = [graph.show(left=picture) for picture in pictures]
    files = ["--workspace", CONFIG / "workspace_bratislava.yaml", "--output", tmp_path / "lab.yaml", "--at", 0.42, 0]
    topics = [f"ros:{graph.namespace}/left", "--joint-topic", f"{graph.namespace}/joints"]
    process = command(graph, "calibrate", "table", *topics, *files)

    def move_on_when_told():
        stop = graph.log.read_text().count("Still needed")
        joints = JointState(header=header(time.time()), name=["head_z", "head_y"], position=stops[stop].tolist())
        graph.publish("joints", joints)
        shows[stop]()

    graph.until(lambda: process.poll() is not None, move_on_when_told, timeout=90)
    found = read_workspace(tmp_path / "lab.yaml").neck.kinematics
    assert (apart(found.camera_poses(stops[0])["left"], true.camera_poses(stops[0])["left"]) < [5, 0.5]).all()


def test_a_lab_is_set_up_from_live_topics_once_the_sheet_has_rested(graph):
    show = graph.show(**{eye: sheet_picture(VGA_200, pose) for eye, pose in CAMERAS.items()})
    topics = [f"ros:{graph.namespace}/left", "--right", f"ros:{graph.namespace}/right"]
    process = graph.spawn(["nico-gaze", "setup", *topics, "--output", "lab", "--at", "0.44", "0", "--wait", "0.5"])
    graph.until(lambda: process.poll() is not None, show)
    found = read_workspace(graph.log.parent / "lab/workspace.yaml").fixed_poses
    assert all((apart(found[eye], pose) < [10, 1]).all() for eye, pose in CAMERAS.items())


def test_an_object_is_placed_by_rvizs_publish_point(graph, tmp_path):
    lab = shutil.copy(DEMO / "workspace.yaml", tmp_path / "lab.yaml")
    process = command(graph, "calibrate", "objects", "--rviz", "--workspace", lab, "--ids", "cup")
    click = PointStamped(header=header(0, "table"), point=messages.point([0.5, -0.1, 0]))
    graph.until(lambda: process.poll() is not None, lambda: graph.publish("/clicked_point", click))
    assert read_workspace(lab).objects[-1].position == pytest.approx([0.5, -0.1, 0.025])
