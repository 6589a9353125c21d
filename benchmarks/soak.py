"""The graph under a random run of faults: python benchmarks/soak.py [MINUTES]

After each fault the right target must come back, a fault that hides the person must clear it, and no
message may hold a NaN. It needs the test requirements.
"""

import array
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

from ros_graph import Graph, header, raw_image
from support import DEMO, NECK

from nico_gaze import msg
from nico_gaze.evaluation.scenes import read_truth
from nico_gaze.media.sources import file_frames
from nico_gaze.nodes import messages

IMAGE = cv2.resize(
    [frame.image for frame in file_frames(NECK / "left.mp4")][2], (1280, 720), interpolation=cv2.INTER_AREA
)
NOT_FINITE = re.compile(r"\b(nan|inf)\b")
JOINTS = read_truth(NECK)[2]["joints"]
FILES = {"camera_file": DEMO / "left.yaml", "workspace_file": NECK / "workspace.yaml"}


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
    "covered": {"image": raw_image(cv2.rectangle(IMAGE.copy(), (400, 0), (880, 330), (120, 150, 200), -1))},
    "upside down": {"image": raw_image(np.ascontiguousarray(IMAGE[::-1, ::-1]))},
    "NaN joints": {"joints": [math.nan, math.inf]},
    "no images": {"image": None},
}
HARMLESS = {
    "other resolution": {"image": raw_image(cv2.resize(IMAGE, (1920, 1080)))},
    "8UC3": {"image": changed(encoding="8UC3")},
    "16 bits": {"image": changed(encoding="bgr16", step=6 * 1280, data=array.array("B", IMAGE.repeat(2).tobytes()))},
    "stamps back": {"behind": 500},
    "object in centimetres": {"thing": msg.TableObject(id="giant", size=messages.point([5, 5, 5], Vector3))},
    "NaN object": {"thing": msg.TableObject(id="ghost", position=messages.point([math.nan, 0, 0]))},
}


def own_megabytes(pid: int) -> float:
    """Without Fast DDS's shared memory, which the publisher holds too."""
    sizes = dict(re.findall(r"(Rss\w+):\s+(\d+)", Path(f"/proc/{pid}/status").read_text()))
    return (int(sizes["RssAnon"]) + int(sizes["RssFile"])) / 1024


def soak(graph: Graph, minutes: float) -> None:
    counts: Counter[str] = Counter()

    def send(image=GOOD, joints=JOINTS, behind=0, thing=None) -> None:
        stamped = header(time.time() - behind)
        graph.publish("joints", JointState(header=stamped, name=["head_z", "head_y"], position=joints))
        if thing:
            graph.publish("gaze/objects", msg.TableObjectArray(objects=[thing]), 5)
        if image:
            image.header, counts["frames"] = stamped, counts["frames"] + 1
            graph.publish("left", image)

    node, rng, end, memory = graph.start("gaze_pipeline", **FILES), random.Random(0), time.time() + 60 * minutes, []
    while time.time() < end:
        # The node is killed only early on, so that the rest shows whether one process grows.
        name = "killed" if counts["faults"] in (3, 6, 9) else rng.choice([*HIDING, *HARMLESS])
        if name == "killed":
            node.kill()
            node, memory = graph.start("gaze_pipeline", **FILES), []
            graph.attends("")
        graph.attends("yellow_ball", send)
        graph.wait(1.2, lambda name=name: send(**(HIDING | HARMLESS).get(name, {})))
        expected = "" if name in HIDING else "yellow_ball"
        counts["faults"] += 1
        counts[f"wrong after {name}"] += graph.heard["gaze/attended_object"][-1].data != expected
        graph.wait(2, send)
        counts["results"] += len(graph.heard["gaze/attention"])
        for topic in ("gaze/attention", "gaze/estimates"):
            counts["messages with NaN"] += sum(bool(NOT_FINITE.search(str(m))) for m in graph.heard[topic])
            graph.heard[topic].clear()
        memory.append(own_megabytes(node.pid))
    failures = {name: count for name, count in counts.items() if count and name not in ("frames", "faults", "results")}
    print(
        f"{counts['frames']} frames, {counts['results']} results, {counts['faults']} faults; failures: {failures or 0}"
    )
    print("MB in each fifth of the run:", *(f"{part.max():.0f}" for part in np.array_split(memory, 5)))


if __name__ == "__main__":
    rclpy.init()
    with tempfile.TemporaryDirectory() as folder:
        graph = Graph(Path(folder))
        try:
            soak(graph, float(sys.argv[1]) if sys.argv[1:] else 30)
        finally:
            graph.close()
