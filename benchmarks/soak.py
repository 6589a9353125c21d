"""The graph under a random run of faults: python benchmarks/soak.py PORTRAITS [MINUTES]

After each fault the right target must come back, a fault that hides the participant must clear it, and no
message may hold a NaN. The participant is locked, and their code must be on them and on nobody else. The bystanders are
photos from the folder PORTRAITS. It needs the test requirements.
"""

import array
import itertools
import math
import random
import re
import sys
import tempfile
import time
from collections import Counter
from pathlib import Path

import cv2
import numpy as np
import rclpy
from geometry_msgs.msg import Vector3
from sensor_msgs.msg import JointState

sys.path.insert(0, str(Path(__file__).parents[1] / "test"))

from nico_gaze.srv import ConfirmParticipant
from ros_graph import Graph, header, raw_image
from support import DEMO, NECK

from nico_gaze import msg
from nico_gaze.evaluation.scenes import read_truth
from nico_gaze.media.sources import file_frames, image_files, read_image
from nico_gaze.nodes import messages

IMAGE = cv2.resize(
    [frame.image for frame in file_frames(NECK / "left.mp4")][2], (1280, 720), interpolation=cv2.INTER_AREA
)
NOT_FINITE = re.compile(r"\b(nan|inf)\b")
JOINTS = read_truth(NECK)[2]["joints"]
FILES = {"camera_file": DEMO / "left.yaml", "workspace_file": NECK / "workspace.yaml", "participant": "P07"}
EYES = read_truth(NECK)[2]["origin"]
COVERED = cv2.rectangle(IMAGE.copy(), (400, 0), (880, 330), (120, 150, 200), -1)


def changed(**fields: object) -> object:
    message = raw_image(IMAGE)
    for name, value in fields.items():
        setattr(message, name, value)
    return message


GOOD = raw_image(IMAGE)
HIDING = {
    "truncated": {"image": changed(data=GOOD.data[:9999])},
    "empty": {"image": changed(data=array.array("B"), width=0, height=0)},
    "oversized": {"image": changed(width=20000, height=20000)},
    "unknown encoding": {"image": changed(encoding="32FC1")},
    "other aspect": {"image": raw_image(IMAGE[:, :960])},
    "black": {"image": raw_image(IMAGE * 0)},
    "blown out": {"image": raw_image(IMAGE | 255)},
    "covered": {"image": raw_image(COVERED)},
    "upside down": {"image": raw_image(np.ascontiguousarray(IMAGE[::-1, ::-1]))},
    "NaN joints": {"joints": [math.nan, math.inf]},
    "no images": {"image": None},
}
HARMLESS = {
    "other resolution": {"image": raw_image(cv2.resize(IMAGE, (1920, 1080)))},
    "8UC3": {"image": changed(encoding="8UC3")},
    "16 bits": {"image": changed(encoding="bgr16", step=6 * 1280, data=array.array("B", IMAGE.repeat(2).tobytes()))},
    "object in centimetres": {"thing": msg.TableObject(id="giant", size=messages.point([5, 5, 5], Vector3))},
    "NaN object": {"thing": msg.TableObject(id="ghost", position=messages.point([math.nan, 0, 0]))},
}

# What is added to the stamp of a fault's n-th frame: for the camera alone, or for the neck too.
BAD_STAMPS = {
    "stamps back": {"both": lambda _: -500},
    "stamps ahead": {"both": lambda _: 500},
    "one stamp late": {"camera": lambda n: -0.07 * (n == 5)},
    "one stamp wild": {"camera": lambda n: 1e6 * (n == 5)},
    "one stamp ahead": {"camera": lambda n: 0.2 * (n == 5) + 60 * (n == 12)},
    "stamps to and fro": {"camera": lambda n: n // 4 % 2},
}
BYSTANDERS = {"a bystander": IMAGE, "a bystander alone": COVERED}


def with_bystander(image: np.ndarray, photo: Path) -> object:
    image = image.copy()
    image[60:335, 930:1155] = cv2.resize(read_image(photo), (225, 275))
    return raw_image(image)


def misfiled(estimates: list[msg.GazeEstimateArray]) -> int:
    """The frames in which somebody who is not in the participant's place has the code."""
    return sum(
        any(
            one.participant and math.dist(messages.from_point(one.origin)[1:], EYES[1:]) > 0.15
            for one in frame.estimates
        )
        for frame in estimates
        if frame.located and all(one.calibration_fits for one in frame.estimates)
    )


def own_megabytes(pid: int) -> float:
    """Without Fast DDS's shared memory, which the publisher holds too."""
    sizes = dict(re.findall(r"(Rss\w+):\s+(\d+)", Path(f"/proc/{pid}/status").read_text()))
    return (int(sizes["RssAnon"]) + int(sizes["RssFile"])) / 1024


def soak(graph: Graph, photos: list[Path], minutes: float) -> None:
    counts: Counter[str] = Counter()

    numbers = itertools.count()

    def send(image=GOOD, joints=JOINTS, thing=None, both=lambda _: 0, camera=lambda _: 0) -> None:
        number = next(numbers)
        stamp = time.time() + both(number)
        graph.publish("joints", JointState(header=header(stamp), name=["head_z", "head_y"], position=joints))
        if thing:
            graph.publish("gaze/objects", msg.TableObjectArray(objects=[thing]), 5)
        if image:
            image.header, counts["frames"] = header(stamp + camera(number)), counts["frames"] + 1
            graph.publish("left", image)

    faults = HIDING | HARMLESS | BAD_STAMPS
    node, rng, end, memory = graph.start("gaze_pipeline", **FILES), random.Random(0), time.time() + 60 * minutes, []
    while time.time() < end:
        # The node is killed only early on, so that the rest shows whether one process grows.
        name = "killed" if counts["faults"] in (3, 6, 9) else rng.choice([*faults, *BYSTANDERS, *BYSTANDERS])
        if name == "killed":
            node.kill()
            node, memory = graph.start("gaze_pipeline", **FILES), []
            graph.attends("")
        graph.attends("yellow_ball", send)
        fault, numbers = faults.get(name, {}), itertools.count()
        if name in BYSTANDERS:
            fault = {"image": with_bystander(BYSTANDERS[name], rng.choice(photos))}
        graph.wait(1.2, lambda fault=fault: send(**fault))
        expected = "" if name in HIDING or name == "a bystander alone" else "yellow_ball"
        counts["faults"] += 1
        counts[f"wrong after {name}"] += graph.heard["gaze/attended_object"][-1].data != expected
        graph.wait(2, send)
        counts["results"] += len(graph.heard["gaze/attention"])
        counts["frames with a bystander"] += sum(len(m.people) > 1 for m in graph.heard["gaze/attention"])
        counts[f"code on another after {name}"] += misfiled(graph.heard["gaze/estimates"])
        newest = graph.heard["gaze/attention"][-1].people
        if [person.participant for person in newest[:1]] != ["P07"]:
            counts[f"code missing after {name}"] += 1
            graph.call("gaze/confirm_participant", ConfirmParticipant, ConfirmParticipant.Request())
        for topic in ("gaze/attention", "gaze/estimates"):
            counts["messages with NaN"] += sum(bool(NOT_FINITE.search(str(m))) for m in graph.heard[topic])
            graph.heard[topic].clear()
        memory.append(own_megabytes(node.pid))
    totals = {name: counts.pop(name, 0) for name in ("frames", "results", "frames with a bystander", "faults")}
    print(*(f"{count} {name};" for name, count in totals.items()), f"failures: {dict(+counts) or 0}")
    print("MB in each fifth of the run:", *(f"{part.max():.0f}" for part in np.array_split(memory, 5)))


if __name__ == "__main__":
    rclpy.init()
    with tempfile.TemporaryDirectory() as folder:
        graph = Graph(Path(folder))
        try:
            soak(graph, image_files(Path(sys.argv[1])), float(sys.argv[2]) if sys.argv[2:] else 30)
        finally:
            graph.close()
