"""Rate, latency and CPU through the ROS graph, with the demo's clip published at 30 Hz from this process.

With --hands it publishes a rendered person who points instead, with hands off and on.
"""

import argparse
import array
import os
import subprocess
import sys
import threading
import time
from collections.abc import Mapping
from itertools import islice
from pathlib import Path

import cv2
import numpy as np
import rclpy
from ament_index_python import get_package_prefix
from nico_gaze.msg import AttentionArray, HandArray, TargetArray
from rclpy.executors import SingleThreadedExecutor
from sensor_msgs.msg import CompressedImage, Image
from std_msgs.msg import Header
from visualization_msgs.msg import MarkerArray

from nico_gaze.finding.owl import detector_folder
from nico_gaze.media.sources import file_frames
from nico_gaze.nodes.base import LATCHED
from nico_gaze.nodes.image_messages import image_message
from nico_gaze.nodes.stamps import seconds
from nico_gaze.settings import Settings

DEMO = Path(__file__).parents[1] / "demo"
WARM_UP, FRAMES = 240, 300
STAGES = ["gaze_face", "gaze_head_pose", "gaze_estimator", "gaze_attention"]


def cpu_seconds(processes: list[subprocess.Popen]) -> float:
    ticks = (Path(f"/proc/{process.pid}/stat").read_text().split()[13:15] for process in processes)
    return sum(int(user) + int(system) for user, system in ticks) / os.sysconf("SC_CLK_TCK")


def start(executable: str, camera: str, workspace: Path, more: dict) -> subprocess.Popen:
    parameters = {"camera": camera, "left_topic": "left", "right_topic": "right", "camera_file": DEMO / "left.yaml"}
    parameters |= {"right_camera_file": DEMO / "right.yaml", "workspace_file": workspace} | more
    command = [f"{get_package_prefix('nico_gaze')}/lib/nico_gaze/{executable}", "--ros-args", "-r", "__ns:=/benchmark"]
    return subprocess.Popen(
        command + [part for name, value in parameters.items() for part in ("-p", f"{name}:={value}")]
    )


def message_of(image: np.ndarray, jpeg: bool) -> Image | CompressedImage:
    if jpeg:
        return CompressedImage(format="jpeg", data=array.array("B", cv2.imencode(".jpg", image)[1].tobytes()))
    return image_message(image, Header())


def measure(
    name: str,
    executables: list[str],
    camera: str,
    size: tuple[int, int] = (1920, 1080),
    jpeg: bool = False,
    watched: bool = False,
    workspace: Path = DEMO / "workspace.yaml",
    pictures: Mapping[str, list[np.ndarray]] | None = None,
    **parameters: object,
) -> None:
    eyes = ["left", "right"] if camera == "stereo" else [camera]
    pictures = pictures or {
        eye: [one.image for one in islice(file_frames(DEMO / f"{eye}.mp4"), 30, 55)] for eye in eyes
    }
    clips = {eye: [message_of(cv2.resize(image, size), jpeg) for image in pictures[eye]] for eye in eyes}
    node, latencies = rclpy.create_node("benchmark", namespace="/benchmark"), {}
    publishers = {eye: node.create_publisher(type(clip[0]), eye, 1) for eye, clip in clips.items()}
    for kind, topic in [(Image, "gaze/overlay"), (MarkerArray, "gaze/markers")] if watched else []:
        node.create_subscription(kind, topic, lambda _: None, 1, raw=True)

    def arrived(message: AttentionArray) -> None:
        if message.people:
            latencies[seconds(message.header.stamp)] = time.time() - seconds(message.header.stamp)

    node.create_subscription(AttentionArray, "gaze/attention", arrived, 10)
    looks: set[float] = set()  # the stamps of the images in which a hand was found
    node.create_subscription(
        HandArray, "gaze/hands", lambda found: looks.update(seconds(hand.stamp) for hand in found.hands), 10
    )
    complete = []
    node.create_subscription(
        TargetArray, "gaze/targets", lambda known: complete.extend([time.time()] * (len(known.targets) == 6)), LATCHED
    )
    executor = SingleThreadedExecutor()
    executor.add_node(node)
    (spinner := threading.Thread(target=executor.spin)).start()
    started = time.time()
    processes, stamps, begin = (
        [start(executable, camera, workspace, parameters) for executable in executables],
        [],
        time.monotonic(),
    )
    try:
        for number in range(WARM_UP + FRAMES):
            if number == WARM_UP:
                used, since, stamps = cpu_seconds(processes), time.monotonic(), []
            time.sleep(max(begin + number / 30 - time.monotonic(), 0))
            stamp = node.get_clock().now().to_msg()
            stamps.append(seconds(stamp))
            for eye, clip in clips.items():
                message = clip[abs(number % 48 - 24)]  # there and back
                message.header.stamp = stamp
                publishers[eye].publish(message)
        used, elapsed = cpu_seconds(processes) - used, time.monotonic() - since
        time.sleep(0.3)
        peak = sum(int(Path(f"/proc/{one.pid}/status").read_text().split("VmHWM:")[1].split()[0]) for one in processes)
    finally:
        for process in processes:
            process.terminate()
            process.wait()
        executor.shutdown()
        spinner.join()
        node.destroy_node()
    answered = [1000 * latencies[stamp] for stamp in stamps if stamp in latencies]
    print(
        f"{name:28} {len(answered)} of {FRAMES} frames, {len(answered) / elapsed:.1f} Hz, "
        f"median {np.median(answered):.1f} ms, {used / elapsed:.0%} of a core, "
        f"first result after {min(latencies) - started:.1f} s, "
        f"all objects after {min(complete, default=np.nan) - started:.1f} s, {peak / 1024:.0f} MB"
        + (f", hands at {len(looks.intersection(stamps)) / elapsed:.1f} Hz" if looks else "")
    )


def measure_hands() -> None:
    """The arm goes out and back all the time, so that the hands are never at rest for long."""
    sys.path.insert(0, str(DEMO.parent / "test"))
    from pointing_film import POINTING, film

    shots = list(islice(film("point"), 24, 49))
    scene = {
        "pictures": {"left": [shot[1] for shot in shots], "right": [shot[2] for shot in shots]},
        "workspace": POINTING / "workspace.yaml",
        "camera_file": POINTING / "left.yaml",
        "right_camera_file": POINTING / "right.yaml",
    }
    measure("1080p, hands off", ["gaze_pipeline"], "left", **scene)
    measure("1080p, hands", ["gaze_pipeline"], "left", hands=True, **scene)
    measure("1080p stereo, hands", ["gaze_pipeline"], "stereo", hands=True, **scene)
    measure("1080p separate, hands", [*STAGES, "gaze_tags"], "left", hands=True, **scene)


def measure_gaze() -> None:
    measure("1080p", ["gaze_pipeline"], "left")
    measure("1080p, separate processes", STAGES, "left")
    measure("1080p stereo", ["gaze_pipeline"], "stereo")
    measure("3840x2160", ["gaze_pipeline"], "left", (3840, 2160))
    measure("1080p as JPEG", ["gaze_pipeline"], "left", jpeg=True)
    measure("1080p, overlay and markers", ["gaze_pipeline"], "left", watched=True)
    if detector_folder(Settings.object_model).is_dir():
        measure("1080p, six objects by name", ["gaze_pipeline"], "left", workspace=DEMO / "named.yaml")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--hands", action="store_true")
    chosen = measure_hands if parser.parse_args().hands else measure_gaze
    rclpy.init()
    chosen()
    rclpy.shutdown()
