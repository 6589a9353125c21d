"""One session, three ways: live in one process, live in separate ones, and from its bag."""

import itertools
import time

import numpy as np
import pytest
from bags import Bag
from ros_graph import header, raw_image
from scipy.spatial.transform import Rotation
from sensor_msgs.msg import JointState
from support import DEMO, LENS, NECK, STEADY, TRUTH, looking_at, seen_through, tag_picture

from nico_gaze import msg, read_results
from nico_gaze.geometry.pose import Pose
from nico_gaze.nodes import messages
from nico_gaze.scene.workspace import read_workspace

WORKSPACE = read_workspace(NECK / "workspace.yaml")
SMALL = LENS.resized((1280, 720))
SEPARATE = ["gaze_face", "gaze_head_pose", "gaze_estimator", "gaze_attention", "gaze_tags"]
PLACES = {name: np.array(TRUTH[number]["target"]) for name, number in STEADY.items()}
LOOKS = [("yellow_ball", 0.0), ("purple_ball", 0.15), ("robot", -0.15), ("yellow_ball", 0.1)]  # with the neck's turn


def scene(look, turn):
    """The demo's picture after the neck has turned, with a tag in place of the yellow ball; and the joints."""
    joints = np.add(TRUTH[0]["joints"], [turn, 0])
    still, turned = (
        WORKSPACE.neck.kinematics.camera_poses(np.array(at))["left"] for at in (TRUTH[0]["joints"], joints)
    )
    tag = still.inverse() @ Pose(Rotation.from_euler("z", 0.3).as_matrix(), PLACES["yellow_ball"] + [0, 0, 0.025])
    image, (x, y) = looking_at(look), LENS.project(tag.position).astype(int)
    image[y - 70 : y + 70, x - 90 : x + 90] = tag_picture(3, 0.05, tag, LENS)[y - 70 : y + 70, x - 90 : x + 90]
    return seen_through(image, SMALL, still.rotation.T @ turned.rotation), joints.tolist()


@pytest.mark.parametrize("executables", [["gaze_pipeline"], SEPARATE], ids=["one process", "separate processes"])
def test_a_session_gives_the_same_targets_live_and_from_its_bag(graph, tmp_path, executables):
    lab, bag = tmp_path / "lab.yaml", Bag(tmp_path, 2)
    bare = WORKSPACE.model_copy(update={"objects": ()}).model_dump_json(exclude_defaults=True)
    lab.write_text(bare[:-1] + ', "tagged_objects": [{"id": "box", "tag": 3, "tag_size": 0.05}]}')
    for executable in executables:
        graph.start(executable, camera_file=DEMO / "left.yaml", workspace_file=lab)
    cup = msg.TableObjectArray(objects=[msg.TableObject(id="cup", position=messages.point(PLACES["purple_ball"]))])

    def send(pixels, image, joints, recorded):
        now = time.time()
        image.header = header(now)
        graph.publish("joints", JointState(header=image.header, name=["head_z", "head_y"], position=joints), 5)
        graph.publish("gaze/objects", cup, 5)
        graph.publish("left", image, 5)
        if recorded:
            bag.add_joints("/joints", now, joints)
            bag.add_objects(now, "", {"cup": PLACES["purple_ball"]})
            bag.add_image("/left", now, pixels)

    moments = [(pixels, raw_image(pixels), joints) for pixels, joints in itertools.starmap(scene, LOOKS)]
    graph.attends("box", lambda: send(*moments[0], recorded=False), timeout=60)
    graph.heard["gaze/attended_object"][:-1] = []
    for moment, target in zip(moments, ("box", "cup", "robot", "box"), strict=True):
        graph.attends(target, lambda: send(*moment, recorded=True))
        graph.wait(0.4, lambda: send(*moment, recorded=True))
    live = [target for target, _ in itertools.groupby(filter(None, graph.targets()))]

    bag.run("--camera", DEMO / "left.yaml", "--workspace", lab)
    frames = list(read_results(tmp_path / "out.jsonl"))
    replayed = [event.target for frame in frames for event in frame.events if event.kind == "look_started"]
    assert live == replayed == ["box", "cup", "robot", "box"]
    assert {thing.id for thing in frames[-1].objects} == {"box", "cup"}
