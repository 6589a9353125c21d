"""The whole pipeline, as Python and the command line call it."""

import atexit
import math
import time
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from dataclasses import fields, replace
from pathlib import Path
from typing import Any

import numpy as np

from nico_gaze.attention.events import Event
from nico_gaze.attention.referent import Referent
from nico_gaze.attention.result import Result
from nico_gaze.capture import Capture, Frame
from nico_gaze.defaults import Camera
from nico_gaze.errors import GazeError
from nico_gaze.geometry.arrays import Image
from nico_gaze.geometry.camera_file import read_lenses
from nico_gaze.geometry.lens import Lens
from nico_gaze.geometry.pose import Pose
from nico_gaze.labs import absolute, is_own_workspace, lab_files
from nico_gaze.people.profile import Profile, read_profile
from nico_gaze.problems import Cause, Problem
from nico_gaze.recording.controls import RecordingControls
from nico_gaze.recording.layout import Check
from nico_gaze.recording.prompts import LOOK_TIME
from nico_gaze.recording.recorder import Recorder
from nico_gaze.recording.sitting import read_sitting
from nico_gaze.scene.aiming import Aim
from nico_gaze.scene.workspace import Workspace, open_workspace, read_workspace
from nico_gaze.settings import Settings
from nico_gaze.stages import Stages, Work


class GazePipeline(Stages, RecordingControls):
    """An image goes in and a `Result` comes out."""

    def __init__(
        self,
        lenses: Mapping[Camera, Lens] | None = None,
        workspace: Workspace | None = None,
        settings: Settings | None = None,
        profile: Profile | None = None,
    ) -> None:
        """`profile` is for the first primary person."""
        super().__init__(lenses, workspace, settings, profile)
        self._newest: Result | None = None
        self._read_at = time.monotonic()  # the newest
        self._ended: list[Event] = []  # by `reset`, for the next result
        self.recorder = Recorder(self, lambda: self.made_with, self._now)
        self.watchers: list[Callable[[Result, Capture], None]] = []  # each is given every result, and must be quick
        self.lab: Path | None = None  # the folder in use, if one was given
        self.workspace_file: Path | None = None  # in use
        self.neck_degrees: Sequence[float] | None = None
        self._lens_files: tuple[Path | None, Path | None] = None, None

    @classmethod
    def from_files(
        cls,
        camera: str | Path | None = None,
        workspace: str | Path | None = None,
        right_camera: str | Path | None = None,
        person: str | Path | None = None,
        neck_degrees: Sequence[float] | None = None,
        lab: str | Path | None = None,
        **settings: Any,
    ) -> "GazePipeline":
        """`lab` is a folder that stands for `camera`, `right_camera` and `workspace`, where those are not given.

        `neck_degrees` are the yaw and pitch of a neck that stands still.
        `settings` are the fields of `Settings`, such as `gaze_model="synthetic"` or `switch_time=0.2`.
        """
        if unknown := settings.keys() - {setting.name for setting in fields(Settings)}:
            raise GazeError(f"`{min(unknown)}` is not a setting")
        files = lab_files(lab, camera, right_camera, workspace)
        lenses = read_lenses(files.camera, files.right_camera)
        pipeline = cls(
            lenses,
            open_workspace(files.workspace, neck_degrees, files.camera),
            Settings(**settings),
            read_profile(person),
        )
        pipeline.lab, pipeline.workspace_file = absolute(lab), absolute(files.workspace)
        pipeline.neck_degrees = neck_degrees
        pipeline._lens_files = absolute(files.camera), absolute(files.right_camera)
        return pipeline

    def read(self, capture: Capture) -> Result:
        now = self._now()
        with self.frame_lock:
            result = self.run(Work.of(capture)).result
        assert result
        self.recorder.see(result, capture, now)
        if problems := self.recorder.problems:
            result = replace(result, problems=[*result.problems, *problems])
        if self._ended:
            result, self._ended = replace(result, events=[*self._ended, *result.events]), []
        self._newest, self._read_at = result, time.monotonic()
        for watch in self.watchers:
            watch(result, capture)
        return result

    def process(
        self, image: Image | None, stamp: float, right: Image | None = None, poses: Mapping[Camera, Pose] | None = None
    ) -> Result:
        """Read the gaze in a BGR image from the left camera, the right one, or both.

        `stamp` is in seconds. `poses` places the cameras of a moving head in the workspace's frame.
        A frame whose stamp is out of order is dropped: it gives the result before it again, without events.
        """
        images = {camera: given for camera, given in zip(Camera, (image, right), strict=True) if given is not None}
        if not images or not math.isfinite(stamp):
            raise GazeError("process() needs an image and a finite stamp")
        frames = {camera: Frame(self._taken(given), stamp) for camera, given in images.items()}
        with self.frame_lock:
            if capture := self.rig.capture(frames, poses=poses):
                return self.read(capture)
        assert self._newest
        return replace(self._newest, events=(), problems=(*self._newest.problems, Problem(Cause.LATE_FRAME)))

    def finish(self) -> list[Event]:
        """The ends of all that is still going on, for when the frames stop."""
        ended, self._ended = self._ended, []
        return ended + self._end_all()

    def reset(self) -> None:
        """Forget earlier frames, so that the next is treated alone. A profile goes to its primary person."""
        self._faces.reset()
        self.people.reset()
        self._ended += self._end_all()
        self.attention.history.clear()
        self.rig.reset()
        self._localiser.reset()
        self._forget_hands()
        if self._lookout:
            self._lookout.reset()

    def referent(
        self, start: float | None = None, end: float | None = None, candidates: Collection[str] = (), person: int = 0
    ) -> Referent:
        """Which object somebody meant in a span of the last minute, by the stamps that `process` was given.

        By default it is the last two seconds, and the primary person. `candidates` are those that the words allow.
        """
        now, newest = self._now(), self.attention.history.newest
        if now is not None and newest is not None:
            now = newest + (now - self._read_at)  # a camera that has stopped must not answer for the present
        return self.attention.history.referent(start, end, candidates, person, now)

    def look_at(self, target: str = "", keep_face: bool = False, frame_id: str = "") -> Aim:
        """The neck's angles for looking at an object, at `person_<id>`, or by default at the primary person.

        With a `frame_id` it needs no neck, and gives the `point` to look at in that frame.
        """
        return self.attention.look_at(target, keep_face, self.scene.objects, frame_id)

    def robot_looks_at(self, target: str, stamp: float | None = None) -> None:
        """For joint attention, and as a hint that people will look there too. Empty leaves it to the neck again."""
        self.attention.joint.tell(target, stamp)
        self.people.hint(target)

    def change_workspace(self, workspace: Workspace | str | Path) -> None:
        """For the next trial. Everybody keeps their id, and what has been learned about them."""
        path, lenses = None, None
        if not isinstance(workspace, Workspace):
            path, workspace = absolute(workspace), read_workspace(workspace, self._lens_files[0])
        if path and is_own_workspace(self.lab, path):
            lenses = read_lenses(*self._lens_files)  # it may have been set up again, and its poses need its lenses
        self.use(workspace.standing_at(self.neck_degrees), lenses)
        self.workspace_file = path

    def change_lab(self, folder: str | Path) -> None:
        """Its lenses and its workspace, in place of all earlier files. Everybody keeps their id."""
        lab = Path(folder).expanduser().absolute()
        left, right, path = lab_files(lab)
        assert path
        if right is None and Camera.RIGHT in self.rig.lenses and Camera.RIGHT in self.rig.image_sizes:
            raise GazeError(f"{lab}: this lab has no right camera, but that is in use; set it up with both")
        self.use(read_workspace(path).standing_at(self.neck_degrees), read_lenses(left, right))
        self.lab, self.workspace_file, self._lens_files = lab, path, (left, right)

    def start_recording(self, folder: Path | str, video: bool = False) -> Path:
        atexit.unregister(self.recorder.close)
        atexit.register(self.recorder.close)  # for a program that ends without stopping it
        return self.recorder.start(folder, video)

    def stop_recording(self) -> Path:
        folder = self.recorder.stop()
        if not self.recorder.problems:
            atexit.unregister(self.recorder.close)  # which would keep this pipeline in memory
        return folder

    def replay(self, sitting: Path | str) -> Iterator[tuple[Capture, Result]]:
        """Reads a sitting's video anew, with its own lab unless this pipeline has been given another."""
        from nico_gaze.recording.replay import Replay

        replay = Replay(read_sitting(sitting), self)
        for capture in replay.captures():
            result = self.read(capture)
            replay.follow(result)
            yield capture, result

    def prompt_look(self, target: str, seconds: float = LOOK_TIME, first: bool = False) -> None:
        """For a recording's check of accuracy: they have just been asked to look at `target`, for this long."""
        self.recorder.prompt_look(target, seconds, first)

    def finish_check(self) -> Check:
        """The accuracy and precision of the looks that were prompted, which the recording keeps."""
        return self.recorder.finish_check()

    def close(self) -> None:
        """It also stops a recording."""
        super().close()
        atexit.unregister(self.recorder.close)
        self.recorder.close()

    def _start_trial(self, name: str, target: str, labels: Mapping[str, str]) -> str:
        return self.recorder.start_trial(name, target, labels)

    def _end_trial(self, name: str, labels: Mapping[str, str], is_aborted: bool) -> str:
        return self.recorder.end_trial(name, labels, is_aborted)

    def _add_note(self, text: str) -> str:
        return self.recorder.add_note(text)

    def _now(self) -> float | None:
        return time.monotonic() if self.settings.live else None

    def _end_all(self) -> list[Event]:
        ends = self.attention.finish()
        self.recorder.see_ends(ends)
        return ends

    def _taken(self, image: Image) -> Image:
        """Live, other threads read it after `process` has returned, when the caller may have filled it anew."""
        if not isinstance(image, np.ndarray) or image.dtype != np.uint8 or image.shape[2:] != (3,):
            raise GazeError("an image must be a uint8 array of rows x columns x 3, in BGR order")
        return image.copy() if self.settings.live else np.ascontiguousarray(image)
