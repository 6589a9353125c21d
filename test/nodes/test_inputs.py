"""NICO's images in each form, and each way in which they stop."""

import array
import sys
import time

import cv2
import numpy as np
import pytest
from bags import video_packets
from ros_graph import BEST_EFFORT, FILES, LATCHED, STEREO, header, raw_image
from rosgraph_msgs.msg import Clock
from sensor_msgs.msg import CameraInfo, CompressedImage, Image
from support import DEMO, LENS, degrees_between, demo_pipeline, looking_at, seen_through

from nico_gaze.nodes.image_messages import info_message
from nico_gaze.nodes.messages import from_point
from nico_gaze.nodes.stamps import seconds


def forms(bgr):
    yield raw_image(bgr)
    yield raw_image(bgr, padding=64)
    yield raw_image(cv2.cvtColor(bgr, cv2.COLOR_BGR2RGB), "rgb8", padding=2)
    yield raw_image(cv2.cvtColor(bgr, cv2.COLOR_BGR2BGRA), "bgra8")
    yield raw_image(cv2.cvtColor(bgr, cv2.COLOR_BGR2GRAY), "mono8")
    yield raw_image(cv2.cvtColor(bgr, cv2.COLOR_BGR2YUV_UYVY), "yuv422")
    yield raw_image(cv2.cvtColor(bgr, cv2.COLOR_BGR2YUV_YUY2), "yuv422_yuy2")
    yield raw_image(cv2.resize(bgr, (2560, 1440), interpolation=cv2.INTER_CUBIC))
    yield CompressedImage(format="jpeg", data=array.array("B", cv2.imencode(".jpg", bgr)[1].tobytes()))


def test_every_image_form_gives_the_same_gaze_with_the_images_stamp(graph):
    """On a frame that is easy to read. On a hard one, a single grey level of noise moves the gaze by as much."""
    graph.start("gaze_pipeline", **FILES)
    expected = demo_pipeline().process(looking_at("red_ball"), 0.0).people[0].direction
    for number, image in enumerate(forms(looking_at("red_ball")), 1):
        if isinstance(image, CompressedImage):
            graph.unplug("left")
        topic = "left/compressed" if isinstance(image, CompressedImage) else "left"
        image.header = header(100 * number)
        image.header.stamp.nanosec = 123456789
        result = graph.next(
            "gaze/estimates", lambda: graph.publish(topic, image), lambda m: m.header.stamp == image.header.stamp
        )
        assert degrees_between(from_point(result.estimates[0].direction), expected) < 1.5
        graph.attends("red_ball")


def test_video_is_joined_between_key_frames_and_survives_slow_frames(graph):
    graph.start("gaze_pipeline", slowed=0.1, **FILES)
    robot, ball = (cv2.resize(looking_at(target), (960, 540)) for target in ("robot", "yellow_ball"))
    packets = [data for _, data in video_packets([robot] * 60 + [ball] * 140, key_interval=1000)]

    def send(packet):
        message = CompressedImage(header=header(time.time()), format="h264", data=array.array("B", packet))
        graph.publish("left/compressed", message, 200)
        return message.header.stamp

    graph.diagnoses("next key frame", lambda: send(packets[5]))
    stamps = [send(packet) for packet in packets[:100]]  # all at once, and each depends on all before it
    estimates = graph.heard["gaze/estimates"]
    graph.until(lambda: estimates and estimates[-1].header.stamp == stamps[-1])
    assert len(estimates) < 50
    rest = iter(packets[100:])
    graph.attends("yellow_ball", lambda: send(next(rest)))


def test_late_reliable_and_best_effort_cameras_come_and_go(graph):
    graph.start("gaze_pipeline", **FILES)
    graph.diagnoses(f"nothing publishes {graph.namespace}/left")
    for qos, target in ((1, "yellow_ball"), (BEST_EFFORT, "robot"), (1, "purple_ball")):
        graph.attends(target, graph.show(qos, left=looking_at(target)))
        graph.attends("", timeout=1)
        if qos is BEST_EFFORT:
            graph.diagnoses("QoS is best effort")
        graph.unplug("left")
    assert "No messages will be received" not in graph.log.read_text()


def test_unstamped_images_get_the_time_of_arrival_and_leaving_clears_the_target(graph):
    graph.start("gaze_pipeline", **FILES)
    image = raw_image(looking_at("robot"))
    result = graph.next("gaze/attention", lambda: graph.publish("left", image))
    assert seconds(result.header.stamp) == pytest.approx(time.time(), abs=2)
    assert result.people[0].eye_contact
    empty = graph.show(left=np.zeros((1080, 1920, 3), np.uint8))
    graph.attends("robot")
    graph.attends("", empty, timeout=1)
    assert graph.next("gaze/estimates", empty).estimates == []


def test_a_guessed_lens_gives_no_table_result_until_camera_info_comes(graph):
    graph.start("gaze_pipeline", workspace_file=FILES["workspace_file"])
    show = graph.show(left=looking_at("yellow_ball"))
    graph.publish("left/camera_info", CameraInfo(), LATCHED)  # an uncalibrated driver's
    graph.diagnoses("no calibration", show)
    result = graph.next("gaze/estimates", show)
    assert (result.header.frame_id, result.located, len(result.estimates)) == ("left_eye_optical", False, 1)
    graph.publish("left/camera_info", info_message(LENS, header(0)))
    graph.attends("yellow_ball", show)


def test_bad_images_are_named_and_survived(graph):
    graph.start("gaze_pipeline", **FILES)
    small = np.zeros((480, 640, 3), np.uint8)
    cut = Image(height=1080, width=1920, encoding="bgr8", step=5760, data=[0] * 10)
    for image, words in (
        (raw_image(small), "another aspect"),
        (raw_image(small, "16UC1"), "encoding `16UC1`"),
        (cut, "cut short"),
    ):
        graph.diagnoses(words, lambda: graph.publish("left", image))
    tiny = cv2.resize(looking_at("robot"), (640, 360), interpolation=cv2.INTER_AREA)
    graph.diagnoses("face too small", graph.show(left=tiny))
    graph.attends("yellow_ball", graph.show(left=looking_at("yellow_ball")))


def test_a_burst_is_not_queued(graph):
    graph.start("gaze_pipeline", slowed=0.2, **FILES)
    graph.attends("robot", graph.show(left=looking_at("robot")))
    image = raw_image(cv2.resize(looking_at("robot"), (640, 360)))
    graph.heard["gaze/estimates"].clear()
    for _ in range(60):
        image.header = header(time.time())
        graph.publish("left", image)
    graph.until(lambda: any(m.header.stamp == image.header.stamp for m in graph.heard["gaze/estimates"]))
    assert len(graph.heard["gaze/estimates"]) < 30


def test_a_looping_bag_under_sim_time(graph):
    graph.start("gaze_pipeline", use_sim_time="true", **FILES)
    for start, target in ((500.0, "yellow_ball"), (20.0, "purple_ball")):
        image, stamps = raw_image(looking_at(target)), iter(start + np.arange(1000) / 15)

        def play():
            image.header = header(next(stamps))
            graph.publish("/clock", Clock(clock=image.header.stamp))
            graph.publish("left", image)

        result = graph.next("gaze/attention", play, lambda m: m.people and 0 <= seconds(m.header.stamp) - start < 100)
        assert result.people[0].target == target
        assert 0 <= result.people[0].dwell_time < 0.5
    graph.attends("", timeout=1)  # although the bag's clock has stopped


def test_stereo_carries_on_with_either_eye_and_reports_a_wrong_zoom(graph):
    graph.start("gaze_pipeline", **STEREO)
    left, right = looking_at("yellow_ball"), looking_at("yellow_ball", "right")
    both = graph.show(left=left, right=right)
    paired = graph.next("gaze/estimates", both, lambda m: m.estimates and m.estimates[0].eye_distance)
    assert 0.055 < paired.estimates[0].eye_distance < 0.072
    for eye, target in (("right", "purple_ball"), ("left", "robot")):
        graph.attends(target, graph.show(**{eye: looking_at(target, eye)}))
    zoomed_out = seen_through(right, type(LENS)(LENS.size, (450, 450), LENS.centre, LENS.model, LENS.coefficients))
    graph.diagnoses("right camera's zoom is 0.5", graph.show(left=left, right=zoomed_out))
    swapped = graph.show(left=right, right=left)
    graph.diagnoses("do not fit the calibration", swapped)
    graph.attends("", swapped)
    graph.attends("yellow_ball", both)


def test_the_right_eye_alone(graph):
    graph.start("gaze_pipeline", camera="right", **FILES)
    graph.attends("yellow_ball", graph.show(right=looking_at("yellow_ball", "right")))


def test_the_camera_node_waits_for_its_source_and_sends_camera_info(graph, tmp_path):
    folder = tmp_path / "frames"
    graph.start("gaze_camera", source=folder, topic="left", camera_file=DEMO / "left.yaml", rate=15.0)
    graph.start("gaze_pipeline", workspace_file=FILES["workspace_file"])
    for target in ("yellow_ball", "robot"):
        graph.diagnoses("no such file or folder; trying again")
        (tmp_path / "new").mkdir()
        cv2.imwrite(str(tmp_path / "new/0.jpg"), looking_at(target))
        (tmp_path / "new").rename(folder)
        graph.attends(target)
        folder.rename(tmp_path / target)
        graph.attends("")


# A device that has only 64x48 at 10 Hz, and whose images are 80 ms old when they are read. Each holds that moment.
SLOW_DEVICE = """
import time, types, cv2, numpy
from nico_gaze.nodes import executables
mode = {cv2.CAP_PROP_FRAME_WIDTH: 64, cv2.CAP_PROP_FRAME_HEIGHT: 48, cv2.CAP_PROP_FPS: 10}
cv2.VideoCapture = lambda *_: types.SimpleNamespace(
    isOpened=lambda: True, set=lambda *_: True, release=lambda: None, grab=lambda: not time.sleep(0.1),
    get=lambda name: mode.get(name, 1000 * time.monotonic() - 80),
    retrieve=lambda: (True, numpy.frombuffer(numpy.full(1152, time.time()).tobytes(), "u1").reshape(48, 64, 3)),
)
executables.run("gaze_camera")
"""


def test_the_camera_node_stamps_at_the_capture_and_names_a_lower_rate(graph):
    images = graph.listen("left", Image)
    arguments = ["--ros-args", "-r", f"__ns:={graph.namespace}", "-p", "source:=/dev/null", "-p", "topic:=left"]
    graph.spawn([sys.executable, "-c", SLOW_DEVICE, *arguments])
    graph.diagnoses("gives 10 images a second at 64x48, not 30")
    graph.until(lambda: len(images) > 5)
    ages = [np.frombuffer(image.data)[0] - seconds(image.header.stamp) for image in images[1:]]  # when they were read
    assert np.median(ages) == pytest.approx(0.08, abs=0.02)


def test_two_videos_stay_in_step_through_a_restart(graph, tmp_path):
    for eye, frames in (("left", 6), ("right", 4)):
        video = cv2.VideoWriter(str(tmp_path / f"{eye}.mp4"), cv2.VideoWriter.fourcc(*"mp4v"), 10, (64, 48))
        for number in range(frames):
            video.write(np.full((48, 64, 3), 40 * number, np.uint8))
        video.release()
    left, right = graph.listen("left", Image), graph.listen("right", Image)
    graph.start("gaze_camera", source=tmp_path / "left.mp4", right_source=tmp_path / "right.mp4", topic="left")
    graph.until(lambda: len(right) > 14)
    lefts = {seconds(image.header.stamp): image.data[0] for image in left}
    pairs = [(lefts.get(seconds(image.header.stamp)), image.data[0]) for image in right[4:-1]]
    assert all(in_left == in_right for in_left, in_right in pairs if in_left is not None)
    assert sum(in_left is not None for in_left, _ in pairs) > 7
