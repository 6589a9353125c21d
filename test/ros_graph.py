"""Starts the built executables, and stands in for NICO and for a lab's subscriber."""

import array
import itertools
import os
import shutil
import signal
import subprocess
import sys
import threading
import time
from collections import defaultdict
from contextlib import contextmanager

import pytest
import rclpy
from ament_index_python import get_package_prefix
from diagnostic_msgs.msg import DiagnosticArray
from nico_gaze.action import WaitForLook
from rcl_interfaces.srv import GetParameters
from rclpy.action import ActionClient
from rclpy.executors import SingleThreadedExecutor
from rclpy.parameter import parameter_value_to_python
from rclpy.qos import QoSProfile, ReliabilityPolicy
from rclpy.time import Time
from sensor_msgs.msg import Image
from std_msgs.msg import Header, String
from support import DEMO, NECK, TRUTH

from nico_gaze import msg
from nico_gaze.nodes.base import LATCHED

FILES = {"camera_file": DEMO / "left.yaml", "workspace_file": DEMO / "workspace.yaml"}
STEREO = FILES | {"camera": "stereo", "right_camera_file": DEMO / "right.yaml"}
ON_A_NECK = {"camera_file": DEMO / "left.yaml", "workspace_file": NECK / "workspace.yaml"}
DEMO_JOINTS = dict(zip(("head_z", "head_y"), TRUTH[0]["joints"], strict=True))
BEST_EFFORT = QoSProfile(depth=1, reliability=ReliabilityPolicy.BEST_EFFORT)
SLOWED = """
import time
from nico_gaze.nodes import executables
from nico_gaze.perception.faces.tracker import FaceTracker
track = FaceTracker.track
FaceTracker.track = lambda *arguments: (time.sleep({seconds}), track(*arguments))[1]
executables.run("{executable}")
"""
needs_launch = pytest.mark.skipif(not shutil.which("ros2"), reason="needs `ros2 launch`")
_namespaces = (f"/test{number}" for number in itertools.count())


def raw_image(pixels, encoding="bgr8", padding=0):
    rows = pixels.reshape(len(pixels), -1)
    data = array.array("B", b"".join(row.tobytes() + bytes(padding) for row in rows))
    return Image(
        height=pixels.shape[0], width=pixels.shape[1], encoding=encoding, step=rows.shape[1] + padding, data=data
    )


def header(seconds, frame_id=""):
    return Header(stamp=Time(nanoseconds=round(seconds * 1e9)).to_msg(), frame_id=frame_id)


class Graph:
    def __init__(self, folder):
        self.namespace, self.log = next(_namespaces), folder / "nodes.log"
        self.log.touch()
        self.node = rclpy.create_node("lab", namespace=self.namespace)
        self.executor = SingleThreadedExecutor()
        self.executor.add_node(self.node)
        self.processes, self.heard, self._publishers = [], defaultdict(list), {}
        self._waits = None
        self.listen("gaze/attended_object", String, QoSProfile(depth=20, durability=LATCHED.durability))
        self.listen("gaze/estimates", msg.GazeEstimateArray)
        self.listen("gaze/attention", msg.AttentionArray)
        self.listen("/diagnostics", DiagnosticArray)

    def spawn(self, command):
        with self.log.open("a") as log:
            self.processes.append(
                subprocess.Popen(command, stdout=log, stderr=log, cwd=self.log.parent, start_new_session=True)
            )
        return self.processes[-1]

    def start(self, executable, *remaps, slowed=0, **parameters):
        """`slowed` is the seconds that each frame's faces take on top, as on a small computer."""
        parameters = {"left_topic": "left", "right_topic": "right", "joint_topic": "joints"} | parameters
        command = [f"{get_package_prefix('nico_gaze')}/lib/nico_gaze/{executable}"]
        if slowed:
            command = [sys.executable, "-c", SLOWED.format(seconds=slowed, executable=executable)]
        command += ["--ros-args"]
        command += [part for rule in (f"__ns:={self.namespace}", *remaps) for part in ("-r", rule)]
        return self.spawn(command + [part for name, value in parameters.items() for part in ("-p", f"{name}:={value}")])

    def listen(self, topic, kind, qos=50):
        self.node.create_subscription(kind, topic, self.heard[topic].append, qos)
        return self.heard[topic]

    def publish(self, topic, message, qos=1):
        if topic not in self._publishers:
            self._publishers[topic] = self.node.create_publisher(type(message), topic, qos)
        self._publishers[topic].publish(message)

    def unplug(self, topic):
        self.node.destroy_publisher(self._publishers.pop(topic))

    def show(self, qos=1, ahead=0, **images):
        """An action that publishes the images, freshly stamped by a clock that is `ahead` seconds fast."""
        messages = {topic: raw_image(image) for topic, image in images.items()}

        def action():
            for topic, message in messages.items():
                message.header = header(time.time() + ahead)
                self.publish(topic, message, qos)

        return action

    def until(self, condition, action=None, timeout=30):
        """Repeat `action` at 15 Hz until `condition` gives something true, and return that."""
        deadline = time.monotonic() + timeout
        while not (outcome := condition()):
            assert time.monotonic() < deadline, f"timed out. The nodes said:\n{self.log.read_text()}"
            if action:
                action()
            pause = time.monotonic() + 1 / 15
            while (left := pause - time.monotonic()) > 0:
                self.executor.spin_once(timeout_sec=left)
        return outcome

    def wait(self, seconds, action=None):
        end = time.monotonic() + seconds
        self.until(lambda: time.monotonic() > end, action)

    def attends(self, target, action=None, timeout=30):
        self.until(lambda: [m.data for m in self.heard["gaze/attended_object"][-1:]] == [target], action, timeout)

    def next(self, topic, action, condition=lambda message: True):
        self.heard[topic].clear()
        return self.until(lambda: next(filter(condition, self.heard[topic]), None), action)

    def targets(self):
        return [message.data for message in self.heard["gaze/attended_object"]]

    @contextmanager
    def repeating(self, rate, action):
        """Runs `action` on a thread of its own, at a rate that `until` cannot reach."""
        stop = threading.Event()

        def run():
            while not stop.wait(1 / rate):
                action()

        thread = threading.Thread(target=run)
        thread.start()
        try:
            yield
        finally:
            stop.set()
            thread.join()

    def diagnoses(self, words, action=None):
        def matches(array):
            return array.status[0].name.startswith(f"{self.namespace}/") and words in array.status[0].message

        return self.next("/diagnostics", action, matches).status[0]

    def call(self, service, kind, request, action=None):
        client = self.node.create_client(kind, service)
        self.until(client.service_is_ready)
        future = client.call_async(request)
        self.until(future.done, action)
        return future.result()

    def ask(self, action, *targets, feedback=None, **goal):
        """Sends a goal to `gaze/wait_for_look`, while repeating `action`."""
        self._waits = self._waits or ActionClient(self.node, WaitForLook, "gaze/wait_for_look")
        self.until(self._waits.server_is_ready, action)
        sent = self._waits.send_goal_async(WaitForLook.Goal(targets=list(targets), **goal), feedback)
        self.until(sent.done, action)
        return sent.result()

    def answer(self, action, goal):
        result = goal.get_result_async()
        self.until(result.done, action)
        return result.result().result

    def parameters(self, node, *names):
        answer = self.call(f"{node}/get_parameters", GetParameters, GetParameters.Request(names=names))
        return [parameter_value_to_python(value) for value in answer.values]

    def launch(self, file, **arguments):
        return self.spawn(["ros2", "launch", "nico_gaze", file, *(f"{name}:={v}" for name, v in arguments.items())])

    def close(self):
        """Ctrl-C must end every node that still runs, quietly."""
        running = [process for process in self.processes if process.poll() is None]
        for process in running:
            os.killpg(process.pid, signal.SIGINT)
        try:
            codes = [process.wait(15) for process in running]
        finally:
            for process in running:
                process.kill()
            self.executor.shutdown()
            self.node.destroy_node()
        assert not any(codes), self.log.read_text()
        assert "Traceback" not in self.log.read_text()
