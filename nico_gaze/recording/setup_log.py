"""The lab, the settings and the weights of a sitting, whenever they change."""

from collections.abc import Mapping
from typing import Any, NamedTuple

from nico_gaze import labs
from nico_gaze.attention.result import Result
from nico_gaze.capture import Capture
from nico_gaze.defaults import Camera
from nico_gaze.geometry.camera_file import CameraFile
from nico_gaze.geometry.lens import Lens, Trust
from nico_gaze.recording.disk import Disk
from nico_gaze.recording.layout import LABS, SETUPS, WEIGHTS, SetupChange
from nico_gaze.scene.background_file import BACKGROUND_FILE, Background
from nico_gaze.scene.workspace import Workspace
from nico_gaze.stages import Stage, Stages
from nico_gaze.yaml_files import as_yaml


class _Lab(NamedTuple):
    """As it is in use. Its files may have been edited since they were read, and a lens may come from a topic."""

    workspace: Workspace | None
    lenses: Mapping[Camera, Lens]

    def files(self) -> dict[str, str]:
        files = {}
        for camera, lens in self.lenses.items():
            if lens.trust is not Trust.ASSUMED:
                stored = CameraFile.of(lens).model_copy(update={"nominal": lens.trust is Trust.NOMINAL})
                files[labs.LENS_FILES[camera]] = as_yaml(stored)
        if self.workspace:
            files[labs.WORKSPACE] = as_yaml(self.workspace)
        if self.workspace and self.workspace.keyframes:
            background = Background(poses=self.workspace.poses_digest, keyframes=self.workspace.keyframes)
            files[BACKGROUND_FILE] = background.model_dump_json()
        return files


class SetupLog:
    def __init__(self, disk: Disk, stages: Stages) -> None:
        self._disk, self._rig = disk, stages.rig
        if Stage.GAZE in stages.stages and (weights := stages.people.model.own_weights):
            disk.append(WEIGHTS, weights)
        self._cameras: set[Camera] = set()  # that have given an image
        self._code = ""
        self._labs: list[_Lab] = []  # each is stored once, however often it comes back
        self._newest: tuple[object, ...] = ()

    def add(self, result: Result, capture: Capture | None, made_with: Mapping[str, Any]) -> None:
        """A lab may hold the lens of a camera that is not in use. A stage that gets no images has none such."""
        calibrated = self._rig.calibrated
        self._cameras.update([shot.camera for shot in capture.shots] if capture else calibrated)
        lab = _Lab(self._rig.workspace, {camera: calibrated[camera] for camera in self._cameras})
        self._code = next((person.participant for person in result.people if person.participant), self._code)
        earlier, self._newest = self._newest, (lab, made_with, self._code)
        if self._newest != earlier:
            time, folder = round(result.time, 6), self._folder_of(lab)
            change = SetupChange(time=time, lab=folder, made_with=dict(made_with), participant=self._code)
            self._disk.append(SETUPS, change.as_bytes())

    def _folder_of(self, lab: _Lab) -> str:
        if lab not in self._labs:
            self._labs.append(lab)
            for name, text in lab.files().items():
                self._disk.append(f"{LABS}/{len(self._labs)}/{name}", text.encode())
        return f"{LABS}/{self._labs.index(lab) + 1}"
