"""What a behaviour can ask of the real graph."""

import math
import re
import shutil
import subprocess
import sys
import time
from pathlib import Path

import numpy as np
import pytest
from lifecycle_msgs.msg import Transition
from lifecycle_msgs.srv import ChangeState
from nico_gaze.srv import LookAt, Referent, SetParticipant
from rcl_interfaces.srv import SetParameters
from rclpy.parameter import Parameter
from ros_graph import DEMO_JOINTS, FILES, ON_A_NECK, header, needs_launch, raw_image
from rosgraph_msgs.msg import Clock
from sensor_msgs.msg import JointState
from std_msgs.msg import String
from support import DEMO, LENS, ROOT, STEADY, TRUTH, demo_pipeline, looking_at

from nico_gaze import msg
from nico_gaze.nodes import messages
from nico_gaze.nodes.base import LATCHED
from nico_gaze.nodes.neck_publisher import NeckPublisher
from nico_gaze.nodes.stamps import seconds

SEPARATE = ["gaze_face", "gaze_head_pose", "gaze_estimator", "gaze_attention"]
LAYOUTS = pytest.mark.parametrize("executables", [["gaze_pipeline"], SEPARATE], ids=["one process", "separate"])
NOBODY = np.full((1080, 1920, 3), 120, np.uint8)


def change(graph, node, transition):
    request = ChangeState.Request(transition=Transition(id=getattr(Transition, f"TRANSITION_{transition}")))
    return graph.call(f"{node}/change_state", ChangeState, request).success


@LAYOUTS
def test_every_event_comes_once_and_ends_also_when_the_camera_stops(graph, executables):
    events = graph.listen("gaze/events", msg.GazeEvent)
    for executable in executables:
        graph.start(executable, timeout=2, **FILES)
    graph.next("gaze/attention", graph.show(left=NOBODY))
    graph.until(lambda: graph.node.count_publishers(f"{graph.namespace}/gaze/events"))
    graph.attends("robot", graph.show(left=looking_at("robot")))
    graph.wait(
        0.5,
        lambda: (graph.publish("gaze/robot_target", String(data="red_ball")), graph.show(left=looking_at("robot"))()),
    )
    show, turned = graph.show(left=looking_at("red_ball")), time.time()
    graph.attends("red_ball", show)
    graph.until(lambda: events[-1].kind == "person_left")
    assert [(event.kind, event.target) for event in events] == [
        ("person_arrived", ""),
        ("look_started", "robot"),
        ("eye_contact_started", "robot"),
        ("look_ended", "robot"),
        ("eye_contact_ended", "robot"),
        ("look_started", "red_ball"),
        ("shared_attention_started", "red_ball"),
        ("shared_attention_ended", "red_ball"),
        ("look_ended", "red_ball"),
        ("person_left", ""),
    ]
    assert seconds(events[5].header.stamp) >= turned
    assert (events[6].leader, events[6].latency > 0) == ("robot", True)


def test_several_goals_each_get_their_outcome(graph, tmp_path):
    (lab := tmp_path / "lab.yaml").write_text(
        FILES["workspace_file"].read_text() + "tagged_objects: [{id: cup, tag: 0}]"
    )
    graph.start("gaze_pipeline", **FILES | {"workspace_file": lab})
    robot, red, nobody = (graph.show(left=image) for image in (looking_at("robot"), looking_at("red_ball"), NOBODY))
    graph.attends("robot", robot)
    feedback = []
    follows = graph.ask(robot, "red_ball", "blue_ball", dwell=0.3, feedback=feedback.append)
    never, dropped = graph.ask(robot, "blue_ball", timeout=1.0), graph.ask(robot, "blue_ball")
    assert not graph.ask(robot, dwell=-1.0).accepted
    assert graph.answer(robot, never).outcome == "timed_out"
    dropped.cancel_goal_async()
    cancelled = graph.answer(robot, dropped)
    assert (cancelled.outcome, math.isnan(cancelled.latency)) == ("cancelled", True)
    looked = graph.answer(red, follows)
    assert (looked.outcome, looked.target, looked.person, looked.latency > 1) == ("looked", "red_ball", 1, True)
    assert ("on_target", "robot") in {(entry.feedback.state, entry.feedback.target) for entry in feedback}
    graph.ask(red, "pear")
    graph.diagnoses("`pear` has not been among the targets", red)
    misspelt, unfound = graph.ask(red, "rde_ball", timeout=0.3), graph.ask(red, "cup", timeout=0.3)
    assert "did you mean `red_ball`" in graph.answer(red, misspelt).message
    assert graph.answer(red, unfound).outcome == "could_not_see"
    graph.attends("", nobody)
    for action in (nobody, None):
        assert graph.answer(action, graph.ask(action, "robot", timeout=0.5)).outcome == "could_not_see"


def test_a_wait_follows_simulated_time(graph):
    graph.start("gaze_pipeline", use_sim_time=True, timeout=30, **FILES)
    images, now = {look: raw_image(looking_at(look)) for look in ("robot", "red_ball")}, [100.0]

    def show(look, step):
        now[0] += step
        images[look].header = header(now[0])
        graph.publish("/clock", Clock(clock=images[look].header.stamp))
        graph.wait(0.03)
        graph.publish("left", images[look])

    early = graph.ask(None, "robot", timeout=5.0)
    graph.diagnoses("no /clock has come")
    assert "no /clock" in graph.call("gaze/referent", Referent, Referent.Request()).message
    assert graph.answer(lambda: show("robot", 0), early).outcome == "looked"
    graph.attends("robot", lambda: show("robot", 0))
    graph.wait(0.3, lambda: show("robot", 0))
    goal = graph.ask(None, "red_ball", timeout=1.0)
    graph.wait(1.3, lambda: show("robot", 0))
    looked = graph.answer(lambda: show("red_ball", 0.75 * (now[0] == 100)), goal)
    assert (looked.outcome, looked.latency) == ("looked", pytest.approx(0.75))

    # It is asked before the images of its span have come, and again long after the last of them.
    asked = Referent.Request(start=header(now[0]).stamp, end=header(now[0] + 0.9).stamp)
    meant = graph.call("gaze/referent", Referent, asked, lambda: show("red_ball", 0.15))
    assert (meant.target, meant.evidence, meant.person) == ("red_ball", ["gaze"], 1)
    assert now[0] >= seconds(asked.end) - 1e-6
    graph.wait(0.1, lambda: graph.publish("/clock", Clock(clock=header(now[0] + 10).stamp)))
    stale = graph.call("gaze/referent", Referent, Referent.Request())
    assert (stale.success, stale.target, stale.evidence) == (True, "", [])


@pytest.mark.parametrize("ahead", [-0.8, 0.8])
def test_the_latency_does_not_depend_on_the_cameras_clock(graph, ahead):
    graph.start("gaze_pipeline", **FILES)
    robot, red = (graph.show(ahead=ahead, left=looking_at(look)) for look in ("robot", "red_ball"))
    graph.attends("robot", robot)
    goal, asked = graph.ask(robot, "red_ball"), time.time()
    graph.wait(1, robot)
    latency = time.time() - asked
    assert graph.answer(red, goal).latency == pytest.approx(latency, abs=0.25)


def test_the_lifecycle_stops_the_work_frees_the_models_and_starts_again(graph):
    process, show = graph.start("gaze_pipeline", autostart=False, **FILES), graph.show(left=looking_at("robot"))
    events = graph.listen("gaze/events", msg.GazeEvent)

    def holds_models():
        return "face_landmark" in Path(f"/proc/{process.pid}/maps").read_text()

    for _ in range(2):
        assert change(graph, "gaze_pipeline", "CONFIGURE")
        assert change(graph, "gaze_pipeline", "ACTIVATE")
        graph.attends("robot", show)
        waiting = graph.ask(show, "red_ball")
        assert change(graph, "gaze_pipeline", "DEACTIVATE")
        assert graph.answer(show, waiting).outcome == "could_not_see"
        graph.until(
            lambda: events[-1].kind == "person_left" and not graph.node.count_subscribers(f"{graph.namespace}/left")
        )
        graph.attends("", show)
        assert holds_models()
        assert change(graph, "gaze_pipeline", "CLEANUP")
        graph.until(lambda: not holds_models(), timeout=5)


@LAYOUTS
def test_the_participant_outlasts_a_change_of_workspace(graph, tmp_path, executables):
    lab = Path(shutil.copy(DEMO / "workspace.yaml", tmp_path))
    for executable in executables:
        graph.start(executable, camera_file=DEMO / "left.yaml", workspace_file=lab)
    targets = graph.listen("gaze/targets", msg.TargetArray, LATCHED)
    graph.attends("red_ball", show := graph.show(left=looking_at("red_ball")))
    assert graph.call("gaze/set_participant", SetParticipant, SetParticipant.Request(code="007")).id == 1

    def reread(text):
        lab.write_text(text)
        request = SetParameters.Request(parameters=[Parameter("workspace_file", value=str(lab)).to_parameter_msg()])
        return graph.call(f"{executables[-1]}/set_parameters", SetParameters, request).results[0]

    assert "table" in reread("objects: []").reason
    assert reread((DEMO / "workspace.yaml").read_text().replace("red_ball", "apple")).successful
    graph.attends("apple", show)
    (person,) = graph.next("gaze/attention", show, lambda message: message.people).people
    assert (person.id, person.participant) == (1, "007")
    graph.until(lambda: targets[-1].targets[0].id == "apple")


class Obedient:
    """Looks at the robot, and at a ball for as long as the robot does."""

    def __init__(self, graph, **parameters):
        self.told = graph.listen("gaze/robot_target", String, LATCHED)
        self.shows = {look: graph.show(left=looking_at(look)) for look in STEADY}
        self.neck = NeckPublisher(lambda joint: math.degrees(DEMO_JOINTS[joint]), f"{graph.namespace}/joints")
        graph.start("gaze_pipeline", **ON_A_NECK, **parameters)

    def __call__(self):
        self.shows[(self.told and self.told[-1].data) or "robot"]()


def run_the_guides(graph, number, person):
    """Runs one of the guide's programs, with a `robot` that prints what it is sent. Gives all that was printed."""
    code = re.findall(r"```python\n(.*?)```", (ROOT / "docs/behaviours.md").read_text(), re.DOTALL)[number]
    code = code.replace("GazeClient()", f"GazeClient({graph.namespace!r})")
    robot = "import types; robot = types.SimpleNamespace(getAngle=lambda joint: 1.0, setAngle=print)\n"
    process = graph.spawn([sys.executable, "-c", robot + code])
    graph.until(lambda: process.poll() is not None, person)
    return graph.log.read_text()


def test_the_guides_first_program_runs_with_a_still_neck_as_in_the_readme(graph):
    degrees = ",".join(str(math.degrees(angle)) for angle in DEMO_JOINTS.values())
    person = Obedient(graph, neck_degrees=degrees)
    person.neck.close()
    assert re.search(r"looked yellow_ball [0-2]\.\d", run_the_guides(graph, 0, person))


def test_the_guides_code_runs_and_the_neck_gets_its_angles(graph):
    with (person := Obedient(graph)).neck:
        printed = run_the_guides(graph, 1, person)
    assert 20 < float(re.search(r"head_y (\S+) 0.05\nlooked", printed)[1]) < 41
    free, careful, unknown = (
        graph.call("gaze/look_at", LookAt, LookAt.Request(target=target, keep_face=keep))
        for target, keep in (("green_ball", False), ("green_ball", True), ("cup", True))
    )
    assert (free.joints.name, free.face_in_view, careful.face_in_view) == (["head_z", "head_y"], False, True)
    assert list(free.degrees) == pytest.approx(np.degrees(free.joints.position))
    assert free.joints.position[1] > careful.joints.position[1]
    assert "neither an object" in unknown.message


@pytest.mark.parametrize("launched", [False, pytest.param(True, marks=needs_launch)])
def test_the_example_names_an_object_and_reports_the_latency(graph, launched):
    speech, goals = graph.listen("gaze/example/speech", String), graph.listen("gaze/example/neck_goal", JointState)
    with (person := Obedient(graph)).neck:
        if launched:
            process = graph.launch("example.launch.py", namespace=graph.namespace, rounds=1, autostart="false")
            for transition in ("configure", "activate"):
                command = ["ros2", "lifecycle", "set", "--no-daemon", f"{graph.namespace}/gaze_example", transition]
                graph.until(lambda: not subprocess.run(command, capture_output=True).returncode)
        else:
            process = graph.start("gaze_example", rounds=1)
        graph.until(lambda: process.poll() is not None, person)
    assert process.returncode == 0
    assert re.fullmatch(r"Look at the green ball\. You followed after \d\.\d\d s\.", " ".join(m.data for m in speech))
    assert goals[0].position[1] > 0.3


def test_a_labs_detector_gives_objects_in_two_or_three_dimensions(graph):
    vision = pytest.importorskip("vision_msgs.msg", reason="needs vision_msgs")
    graph.start("gaze_pipeline", **FILES)
    targets, place = (
        graph.listen("gaze/targets", msg.TargetArray, LATCHED),
        np.array(TRUTH[STEADY["red_ball"]]["target"]),
    )
    ray = demo_pipeline().workspace.fixed_poses["left"].inverse().apply(place)
    flat, solid = vision.Detection2D(results=[vision.ObjectHypothesisWithPose()]), vision.Detection3D(id="lamp")
    flat.results[0].hypothesis.class_id = "apple"
    flat.bbox.center.position.x, flat.bbox.center.position.y = LENS.project(ray).tolist()
    flat.bbox.size_x = flat.bbox.size_y = float(LENS.focal[0] * 0.05 / np.linalg.norm(ray))
    solid.bbox.center.position = messages.point(ray)

    def send():
        graph.publish("gaze/detections_2d", vision.Detection2DArray(detections=[flat]))
        graph.publish(
            "gaze/detections_3d", vision.Detection3DArray(header=header(0, "left_eye_optical"), detections=[solid])
        )

    graph.until(lambda: targets and len(targets[-1].targets) == 8, send)
    found = {thing.id: messages.from_point(thing.pose.position) for thing in targets[-1].targets}
    assert np.array([found["apple"], found["lamp"]]) == pytest.approx(np.array([place, place]), abs=0.01)


def test_the_topics_of_rep_155(graph):
    hri = pytest.importorskip("hri_msgs.msg", reason="needs hri_msgs")
    graph.start("gaze_pipeline", **FILES)
    tracked, gazing = (
        graph.listen("/humans/faces/tracked", hri.IdsList),
        graph.listen("/humans/interactions/gazing", hri.Gaze),
    )
    regions = graph.listen("/humans/faces/p1/roi", hri.NormalizedRegionOfInterest2D)
    marks = graph.listen("/humans/faces/p1/landmarks", hri.FacialLandmarks)
    graph.until(lambda: gazing and regions and marks, graph.show(left=looking_at("robot")))
    assert (tracked[-1].ids, gazing[0].sender, gazing[0].receiver) == (["p1"], "p1", "")
    x, y = (
        LENS.project(
            demo_pipeline().workspace.fixed_poses["left"].inverse().apply(np.array(TRUTH[STEADY["robot"]]["origin"]))
        )
        / LENS.size
    )
    sellion, chin, corner = (marks[0].landmarks[index] for index in (27, 8, hri.FacialLandmarks.RIGHT_EYE_OUTSIDE))
    assert (sellion.x, sellion.y) == pytest.approx((x, y), abs=0.015)
    assert regions[0].xmin < corner.x < x < regions[0].xmax
    assert regions[0].ymin < y < chin.y <= regions[0].ymax
    graph.until(lambda: not tracked[-1].ids)
