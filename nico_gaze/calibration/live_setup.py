"""Setting up a lab from the frames of a running pipeline."""

import math
import threading
import time
from collections.abc import Mapping
from concurrent.futures import Future
from copy import copy
from dataclasses import dataclass, field, replace
from pathlib import Path

import numpy as np

from nico_gaze.calibration.kept_places import SAME_ANGLE
from nico_gaze.calibration.lab import FILES, EarlierLab
from nico_gaze.calibration.lab_holder import CHANGING, LabHolder, undone_on_failure
from nico_gaze.calibration.neck import NICO_NECK
from nico_gaze.calibration.setup import SetupReport, print_scale, save_lab, survey_of
from nico_gaze.calibration.sheet_gathering import MIRRORED, PAUSE, Gathering, is_mirrored, sizes_of
from nico_gaze.calibration.sheet_views import LAY_IT, LONG_REST
from nico_gaze.capture import Capture, Frame, Tick
from nico_gaze.defaults import Camera
from nico_gaze.errors import GazeError
from nico_gaze.finding.workers import Worker
from nico_gaze.geometry.arrays import Angles, Pixels
from nico_gaze.geometry.pose import Pose
from nico_gaze.labs import is_in_sitting
from nico_gaze.problems import Cause, Problem
from nico_gaze.scene.neck import NeckHistory
from nico_gaze.stages import Stages

NICENESS = 10
UNATTENDED = 600.0  # seconds after which a search stops by itself
SILENCE = 3.0  # seconds without a frame, after which the sheet is no longer in view
UNPAIRED = 1.0  # seconds for which one eye's frames may go missing without a word

NOT_STARTED = "Lay the printed sheet on the table, and start the search."
NO_PICTURE = "Waiting for the camera's picture."
NO_SHEET = f"The sheet is not in view: {LAY_IT}, where the camera sees most of it."
HOLD_STILL = "The sheet is in view: leave it lying still for a moment."
FOUND = "The sheet is found, and the lab can be saved."
SAVED = "The lab is saved and in use."


@dataclass(frozen=True)
class SetupStatus:
    is_searching: bool = False
    corners: Mapping[Camera, Pixels] = field(default_factory=dict)  # in the newest searched frames
    can_save: bool = False
    advice: str = NOT_STARTED
    report: SetupReport | None = None  # of the last lab that was saved


class LiveSetup:
    """Give `see` every capture. The other methods may be called from any thread."""

    def __init__(self, stages: Stages, holder: LabHolder, new_lab: Path) -> None:
        """`new_lab` is the folder to save to while the holder has none."""
        self._stages, self._holder, self._new_lab = stages, holder, Path(new_lab).expanduser()
        self._worker = Worker(live=True, niceness=NICENESS)
        self._lock = threading.RLock()  # never held during slow work
        self._status = SetupStatus()
        self._gathering: Gathering | None = None  # while it searches; the worker replaces it, and never changes it
        self._busy: Future[None] | None = None
        self._attended = self._heard = self._searched = -math.inf

    @property
    def folder(self) -> Path:
        lab = self._holder.lab
        return lab if lab and not is_in_sitting(lab) else self._new_lab

    @property
    def status(self) -> SetupStatus:
        with self._lock:
            self._stop_if_unattended()
            if self._status.is_searching and time.monotonic() - self._heard > SILENCE:
                return SetupStatus(True, advice=NO_PICTURE, report=self._status.report)
            return self._status

    @property
    def problems(self) -> list[Problem]:
        report = self._status.report
        return (
            [Problem(Cause.UNCHECKED_PLACES, detail=", ".join(report.unchecked))] if report and report.unchecked else []
        )

    def start(self) -> None:
        """A search that is going on keeps what it has seen."""
        workspace = self._stages.workspace
        with self._lock:
            self._attended = time.monotonic()
            if self._gathering is None:
                self._stages.rig.neck_to_set_up = NeckHistory(((workspace and workspace.neck) or NICO_NECK).kinematics)
                self._gathering, self._searched = Gathering(), -math.inf
                self._status = SetupStatus(True, advice=NO_PICTURE, report=self._status.report)

    def accept_places(self) -> None:
        """Somebody has checked the objects that the last report left `unchecked`."""
        with self._lock:
            if report := self._status.report:
                self._status = replace(self._status, report=replace(report, unchecked=()))

    def cancel(self) -> None:
        with self._lock:
            self._gathering = self._stages.rig.neck_to_set_up = None
            self._status = SetupStatus(report=self._status.report)

    def close(self) -> None:
        with self._lock:
            self.cancel()
            self._worker.close()

    def see(self, capture: Capture) -> None:
        """It returns at once, and skips the frames that come during a search."""
        if self._gathering is None:
            return
        with self._lock:
            self._stop_if_unattended()
            self._heard, earlier = time.monotonic(), self._gathering
            is_busy = self._busy is not None and not self._busy.done()
            pause = UNPAIRED if len(capture.frames) < len(self._stages.rig.image_sizes) else PAUSE
            if earlier is None or is_busy or 0 <= capture.tick.time - self._searched < pause:
                return
            self._searched = capture.tick.time
            # The source may fill its image anew.
            frames = {camera: replace(frame, image=frame.image.copy()) for camera, frame in capture.frames.items()}
            self._busy = self._worker.submit(lambda: self._search(earlier, frames, capture.tick))

    def save(self, ruler_mm: float | None = None) -> SetupReport:
        """Takes some seconds. `ruler_mm` is the length of the page's ruler as printed. If refused, it searches on."""
        scale = print_scale(ruler_mm)
        with self._lock:
            status, seen, self._attended = self._status, self._gathering, time.monotonic()
        if seen is None or not status.can_save:
            raise GazeError(f"The lab cannot be saved yet. {status.advice}")
        found = survey_of(seen, self._earlier(), scale)
        with CHANGING:
            folder, earlier = self.folder, self._earlier()  # anew, with the objects that were added meanwhile
            with undone_on_failure([folder / name for name in FILES], self._holder):
                report = save_lab(folder, found, earlier)
                self._holder.change_lab(folder)
        with self._lock:
            if self._status.report and not report.unchecked:  # saving again does not check them
                report = replace(report, unchecked=self._status.report.unchecked)
            self.cancel()
            self._status = SetupStatus(advice=SAVED, report=report)
        return report

    def _earlier(self) -> EarlierLab:
        """What is in use counts for more than what the folder holds."""
        file = self._holder.workspace_file
        earlier = EarlierLab.read(self.folder, file)
        if file is None and self._stages.workspace:
            earlier = EarlierLab(self._stages.workspace, earlier.lenses)
        return replace(earlier, lenses={**earlier.lenses, **self._stages.rig.lenses}, followed=self._followed())

    def _followed(self) -> Pose | None:
        """A fixed left camera's pose, if the lab's stored background bears it out."""
        workspace, correction = self._stages.workspace, self._stages.rig.corrections.get(Camera.LEFT)
        if workspace is None or workspace.neck or not workspace.keyframes:
            return None
        if correction is None:
            return workspace.fixed_poses.get(Camera.LEFT)
        return correction.pose if correction.uncertainty.angle < math.radians(SAME_ANGLE) else None

    def _stop_if_unattended(self) -> None:
        if self._gathering and time.monotonic() - self._attended > UNATTENDED:
            self.cancel()

    def _search(self, earlier: Gathering, frames: Mapping[Camera, Frame], tick: Tick) -> None:
        gathering, status = earlier, SetupStatus(True)
        if silent := [camera for camera in self._stages.rig.image_sizes.copy() if camera not in frames]:
            status = replace(status, advice=f"The {silent[0]} camera gives no picture: check its cable.")
        elif Camera.LEFT not in frames:
            status = replace(status, advice="A set-up needs the left camera, alone or with the right one.")
        else:
            gathering = copy(earlier) if earlier.sizes == sizes_of(frames) else Gathering()
            found = gathering.add(frames, tick.time, self._joints(frames[Camera.LEFT].stamp, tick))
            corners = {camera: seen.pixels for camera, seen in found.items()}
            advice = _advice(gathering, corners)
            status = SetupStatus(True, corners, advice == FOUND, advice)
        with self._lock:
            if self._gathering is earlier:  # or it has been cancelled
                self._gathering, self._status = gathering, replace(status, report=self._status.report)

    def _joints(self, stamp: float, tick: Tick) -> Angles | None:
        """Given angles stand for the joints, so that the lab keeps its neck and is right at those angles."""
        if (degrees := self._holder.neck_degrees) is not None:
            return np.radians(degrees)
        rig = self._stages.rig
        neck = rig.neck or rig.neck_to_set_up
        stamps = [tick.stamp, tick.host_time, stamp]
        return neck.angles(neck.nearest(stamps), self._stages.settings.max_pose_age) if neck else None


def _advice(gathering: Gathering, corners: Mapping[Camera, Pixels]) -> str:
    blind = [camera for camera in gathering.frames if camera not in corners]
    for camera in blind:
        if not gathering.has_seen(camera) and is_mirrored(gathering.frames[camera].image):
            return f"The {camera} camera's picture {MIRRORED}."
    if not corners:
        return NO_SHEET
    if blind:
        return f"The {blind[0]} camera does not see the sheet: lay it where both cameras do."
    return FOUND if gathering.rest >= LONG_REST else HOLD_STILL
