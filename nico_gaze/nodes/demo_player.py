"""Plays the rendered clip into the graph, and prints what comes out beside the truth."""

import time
from pathlib import Path

from ament_index_python import get_package_share_path
from sensor_msgs.msg import Image
from std_msgs.msg import Header, String

from nico_gaze.defaults import Camera
from nico_gaze.errors import GazeError
from nico_gaze.evaluation.scenes import read_truth, true_target
from nico_gaze.labs import lab_files
from nico_gaze.media.overlays import overlay_writer
from nico_gaze.media.pairing import pair_by_time
from nico_gaze.media.pixels import raw_to_bgr
from nico_gaze.media.sources import FOLDER_RATE, file_frames
from nico_gaze.nodes.base import LATCHED, GazeNode, Part
from nico_gaze.nodes.image_messages import image_message
from nico_gaze.nodes.outputs.announcer import ATTENDED_OBJECT
from nico_gaze.nodes.outputs.overlay import OVERLAY
from nico_gaze.nodes.stamps import seconds

START_TIMEOUT = 60.0


class DemoPlayer(Part):
    def __init__(self, node: GazeNode) -> None:
        super().__init__(node)
        folder = get_package_share_path("nico_gaze") / "demo"
        self._truth = [true_target(line) or "" for line in read_truth(folder)]
        self._frames = pair_by_time(file_frames(folder / "left.mp4"), file_frames(folder / "right.mp4"))
        self._publishers = {camera: self.publisher(Image, node.values[f"{camera}_topic"], 1) for camera in Camera}
        lab = node.values["lab"]
        is_stereo = not lab or lab_files(lab).right_camera
        self._awaited = list(self._publishers.values()) if is_stereo else [self._publishers[Camera.LEFT]]
        self._answers: list[str] = []
        self._answer: str | None = None
        self._deadline = time.monotonic() + START_TIMEOUT
        self.subscribe(String, ATTENDED_OBJECT, self._on_answer, LATCHED)
        self._overlay_file = node.values["overlay_file"]
        if self._overlay_file:
            write = self.opened.enter_context(overlay_writer(Path(self._overlay_file)))
            self.subscribe(Image, OVERLAY, lambda image: write(raw_to_bgr(image), seconds(image.header.stamp)), 5)
        self.every(1 / FOLDER_RATE, self._step)

    def _on_answer(self, message: String) -> None:
        self._answer = message.data
        if self._answers:
            frame = len(self._answers) - 1
            print(
                f"{frame / FOLDER_RATE:5.1f} s  {message.data or 'nothing':14}{self._truth[frame] or 'nothing'}",
                flush=True,
            )

    def _step(self) -> None:
        if not self.node.is_active:
            return
        if not self._answers:
            if self._answer is None or not all(out.get_subscription_count() for out in self._awaited):
                if time.monotonic() > self._deadline:
                    raise GazeError("the gaze pipeline did not start; its own messages say why")
                return
            print(f"{'time':>7}  {'attended':14}truth", flush=True)
        frames = next(self._frames, None)
        if frames is None:
            self._finish()
            return
        header = Header(stamp=self.node.get_clock().now().to_msg())
        for name, frame in frames.items():
            self._publishers[name].publish(image_message(frame.image, header))
        self._answers.append(self._answer or "")

    def _finish(self) -> None:
        ends = [n for n, target in enumerate(self._truth) if self._truth[n + 1 : n + 2] != [target]]
        right = sum(self._answers[n] == self._truth[n] for n in ends)
        print(f"{right} of {len(ends)} looks ended on the right answer (rendered clip).", flush=True)
        if self._overlay_file:
            print(f"Overlay video: {Path(self._overlay_file).resolve()}", flush=True)
        self.node.finished = True
