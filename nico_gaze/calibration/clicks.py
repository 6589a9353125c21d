"""What a click in a camera's image means on the table."""

from dataclasses import dataclass

import numpy as np

from nico_gaze.calibration.workspace_edits import height_of_centre
from nico_gaze.capture import Shot
from nico_gaze.errors import GazeError
from nico_gaze.finding.search import Searcher
from nico_gaze.geometry.arrays import Pixels, Vector
from nico_gaze.geometry.pose import Pose
from nico_gaze.geometry.rays import meet_plane
from nico_gaze.scene.workspace import Table, Workspace


@dataclass(frozen=True)
class Click:
    shot: Shot
    camera: Pose
    pixel: Pixels

    @property
    def ray(self) -> Vector:
        return self.camera.rotation @ self.shot.lens.unproject(self.pixel)

    def point(self, workspace: Workspace, id: str) -> Vector | None:
        """Where this object stands, if the click is on its middle."""
        return meet_plane(self.camera.position - np.array([0, 0, height_of_centre(workspace, id)]), self.ray)

    def looks(self, searcher: Searcher, table: Table, id: str) -> str:
        """Of the object there, as a workspace's `clicked` keeps them."""
        candidates = searcher.candidates(self.shot, self.camera, table, around=self.ray)
        if not candidates:
            raise GazeError(f"`{id}`: no object stands on the table there; click its middle")
        return candidates[0].signature.as_text()
