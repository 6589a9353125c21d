import os
import sqlite3
import struct
from contextlib import closing

import cv2
import numpy as np
import pytest
from bags import Bag
from rosbags import rosbag2
from rosbags.typesys import get_types_from_msg
from scipy.spatial.transform import Rotation
from support import DEMO, LENS, NECK, ROOT, STEADY, TRUTH, looking_at

from nico_gaze.evaluation.scenes import read_truth
from nico_gaze.geometry.pose import Pose
from nico_gaze.media.bag_types import OUR_TYPES
from nico_gaze.media.sources import file_frames
from nico_gaze.scene.workspace import read_workspace


@pytest.fixture(params=[1, 2], ids=["ros1", "ros2"])
def bag(request, tmp_path):
    return Bag(tmp_path, request.param)


def test_stereo_from_unstamped_and_compressed_images_with_camera_info(bag):
    jpeg = cv2.imencode(".jpg", looking_at("yellow_ball", "right"))[1]
    for time in (100.0, 100.04, 100.08):
        bag.add_image("/nico/vision/left", time, looking_at("yellow_ball"), stamped=False)
        bag.add("/nico/vision/right/compressed", "CompressedImage", time + 0.005, format="jpeg", data=jpeg)
        for eye in ("left", "right"):
            bag.add_info(f"/nico/vision/{eye}/camera_info", time + 0.01)
    lines = bag.run("--right", bag.path, "--workspace", DEMO / "workspace.yaml")
    assert [line["stamp"] for line in lines] == pytest.approx([100.0, 100.04, 100.08])
    assert all(line["people"][0]["attended"] == "yellow_ball" and line["people"][0]["eye_distance"] for line in lines)


def test_a_bags_joints_place_the_camera(bag):
    for number, (truth, frame) in enumerate(zip(read_truth(NECK), file_frames(NECK / "left.mp4"), strict=True)):
        bag.add_image("/eye", 5 + number / 4, frame.image)
        bag.add_joints("/joints", 5.01 + number / 4, truth["joints"])
    lines = bag.run("--camera", DEMO / "left.yaml", "--workspace", NECK / "workspace.yaml")
    assert [line["people"][0]["attended"] for line in lines] == ["yellow_ball"] * 5


def test_a_wrong_topic_lists_the_right_ones(bag):
    bag.add_image("/eye", 1.0, looking_at("robot"))
    with pytest.raises(SystemExit, match=r"no images on /cam.*/eye"):
        bag.run("--topic", "/cam")


YELLOW = TRUTH[STEADY["yellow_ball"]]


def test_only_the_named_joint_topic_moves_the_neck(bag):
    for time in (5.0, 5.05):
        bag.add_joints("/NICOL/goals", time, [0.9, -0.3])
        bag.add_joints("/neck", time, YELLOW["joints"])
        bag.add_image("/eye", time, looking_at("yellow_ball"))
    files = "--camera", DEMO / "left.yaml", "--workspace", NECK / "workspace.yaml"
    with pytest.raises(SystemExit, match="--joint-topic from: /NICOL/goals, /neck"):
        bag.run(*files)
    assert [line["people"][0]["attended"] for line in bag.run(*files, "--joint-topic", "/neck")] == ["yellow_ball"] * 2


def test_a_bags_tf_places_the_camera_and_an_object(tmp_path):
    bag, workspace = Bag(tmp_path, 2), tmp_path / "lab.yaml"
    workspace.write_text("table: {center: [0.38, 0], size: [0.76, 1.2]}")
    camera = read_workspace(DEMO / "workspace.yaml").fixed_poses["left"]
    table = Pose(Rotation.from_euler("z", 1).as_matrix(), np.array([2.0, 1, 0.7]))
    bag.add_transform("/tf_static", 1.0, "room", "table", table)
    bag.add_transform("/tf_static", 1.0, "room", "hand", table @ Pose(np.eye(3), np.array(YELLOW["target"])))
    bag.add_objects(4.9, "hand", {"cup": (0, 0, 0)})
    for time, turn in ((4.95, -0.2), (5.05, 0.2)):  # the image lies halfway
        swung = Pose(camera.rotation @ Rotation.from_euler("y", turn).as_matrix(), camera.position + turn)
        bag.add_transform("/tf", time, "room", "left_eye_optical", table @ swung)
    bag.add_image("/eye", 5.0, looking_at("yellow_ball"))
    bag.add_image("/eye", 6.0, looking_at("yellow_ball"))
    placed, stale = bag.run("--camera", DEMO / "left.yaml", "--workspace", workspace)
    assert placed["people"][0]["attended"] == "cup"
    assert placed["people"][0]["origin"] == pytest.approx(YELLOW["origin"], abs=0.07)
    assert placed["objects"][0]["position"] == pytest.approx(YELLOW["target"], abs=1e-5)
    assert (stale["frame_id"], stale["objects"]) == ("left_eye_optical", [])


@pytest.mark.parametrize("name", OUR_TYPES)
def test_our_messages_in_a_bag_are_read_by_their_real_definitions(name):
    real = (ROOT / "msg" / f"{name.rpartition('/')[2]}.msg").read_text()
    assert get_types_from_msg(OUR_TYPES[name], name) == get_types_from_msg(real, name)


@pytest.mark.parametrize(("topic", "guess"), [("/nico/vision/left", "NICO's See3CAM"), ("/image_raw", "webcam")])
def test_a_missing_lens_is_guessed_from_the_topic(bag, capsys, topic, guess):
    bag.add_image(topic, 1.0, looking_at("robot"))
    bag.run()
    assert guess in capsys.readouterr().err


@pytest.mark.parametrize(
    ("version", "storage", "kept", "metadata"),
    [(1, "MCAP", 0.7, False), (2, "MCAP", 0.7, False), (2, "MCAP", 0.7, True), (2, "SQLITE3", 1, False)],
)
def test_an_unfinished_bag_gives_what_is_there_and_says_so(tmp_path, capsys, version, storage, kept, metadata):
    bag = Bag(tmp_path, version, storage_plugin=rosbag2.StoragePlugin[storage])
    for time in range(1, 11):
        bag.add_image("/eye", time, looking_at("robot"))
    bag.writer.close()
    bag.links, file = {}, max(tmp_path.rglob("run.*"), key=lambda path: path.stat().st_size)
    os.truncate(file, int(kept * file.stat().st_size) - 1000 * (kept < 1))
    if version == 1:
        bag.path = file.rename(tmp_path / "run.bag.active")
    elif not metadata:
        (bag.path / "metadata.yaml").unlink()
    stamps = [line["stamp"] for line in bag.run()]
    assert stamps == list(range(1, len(stamps) + 1))
    assert len(stamps) in ((10,) if kept == 1 else (6, 7))
    assert f"{len(stamps) - 1}.0 s are recovered" in capsys.readouterr().err


def forget_definitions(path):
    """As Humble records."""
    with closing(sqlite3.connect(path / "run.db3")) as database:
        database.executescript("DROP TABLE message_definitions; UPDATE schema SET schema_version = 3")


def cdr(*fields):
    """Texts, counts and floats as ROS 2 lays them out. It knows none of our definitions."""
    data = b""
    for field in fields:
        if isinstance(field, str):
            data += bytes(-len(data) % 4) + struct.pack("<I", len(field) + 1) + field.encode() + b"\0"
        else:
            code = "<d" if isinstance(field, float) else "<I"
            data += bytes(-len(data) % struct.calcsize(code)) + struct.pack(code, field)
    return b"\0\1\0\0" + data


@pytest.mark.parametrize("kind", ["2D", "3D"])
def test_detections_are_read_from_a_bag_without_definitions(tmp_path, kind):
    bag, place = Bag(tmp_path, 2), [float(value) for value in YELLOW["target"]]
    camera = read_workspace(DEMO / "workspace.yaml").fixed_poses["left"]
    if kind == "3D":
        header, box = (5, 0, "table"), [*place, 0.0, 0.0, 0.0, 1.0, 0.06, 0.06, 0.06]
    else:
        pixel = LENS.project(camera.rotation.T @ (place - camera.position))
        header, box = (5, 0, ""), [*pixel, 0.0, 90.0, 90.0]
    link = bag.writer.add_connection(
        f"/gaze/detections_{kind.lower()}", f"vision_msgs/msg/Detection{kind}Array", typestore=bag.store
    )
    bag.add_image("/eye", 5.0, looking_at("yellow_ball"))
    bag.writer.write(link, 5_010_000_000, cdr(*header, 1, *header, 1, "lemon", 0.9, *[0.0] * 43, *box, ""))
    bag.add_image("/eye", 5.03, looking_at("yellow_ball"))
    forget_definitions(bag.close())
    line = bag.run("--camera", DEMO / "left.yaml", "--workspace", DEMO / "workspace.yaml")[-1]
    assert {thing["id"]: thing["position"] for thing in line["objects"]}["lemon"] == pytest.approx(place, abs=0.03)


@pytest.mark.parametrize(
    ("topic", "kind", "definition", "data"),
    [
        ("/gaze/detections_2d", "vision_msgs/msg/Detection2DArray", "", cdr(5, 0, "", 7)),
        ("/gaze/detections_2d", "vision_msgs/msg/Detection2DArray", "uint32 older_field", cdr(7)),
        ("/eye/camera_info", "sensor_msgs/msg/CameraInfo", "no definition !", b"torn"),
    ],
)
def test_an_unreadable_side_topic_is_named_and_costs_no_image(tmp_path, capsys, topic, kind, definition, data):
    bag = Bag(tmp_path, 2)
    link = bag.writer.add_connection(topic, kind, msgdef=definition or " ", rihs01="RIHS01_0")
    for time in (5, 6):
        bag.writer.write(link, time * 10**9, data)
        bag.add_image("/eye", time, np.zeros((90, 160, 3), np.uint8))
    assert len(bag.run("--workspace", DEMO / "workspace.yaml")) == 2
    assert f"messages on {topic} that cannot be read" in capsys.readouterr().err
