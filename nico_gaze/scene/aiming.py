"""The point to look at, and the neck's angles for it. They are only given: nothing here moves the robot."""

import math
from dataclasses import dataclass

import numpy as np
from scipy.optimize import least_squares

from nico_gaze.errors import GazeError
from nico_gaze.geometry.arrays import Angles, Vector
from nico_gaze.geometry.directions import unit
from nico_gaze.scene.rig import Rig
from nico_gaze.scene.targets import Target

FACE = 0.09 * np.array([[0, 0, 1], [0, 0, -1.2], [0, 1, 0], [0, -1, 0]])  # its edges, from between the eyes
REACHED = math.radians(1)
STEPS = 40  # on the way from the face to the target


@dataclass(frozen=True)
class Aim:
    """Without a neck, it has no joints, and nothing is reached or in view."""

    joints: tuple[str, ...] = ()  # yaw and pitch
    angles: tuple[float, ...] = ()  # radians, as the neck's joints count them
    reached: bool = False  # false where a joint's limit, or keeping the face, stops it short
    face_in_view: bool = False
    target_in_view: bool = False
    point: tuple[float, ...] = ()  # the target's x, y and z in `frame_id`
    frame_id: str = ""
    stamp: float = 0.0  # at which that frame's pose was taken

    @property
    def degrees(self) -> tuple[float, ...]:
        """The angles as nicomotion and pypot take them."""
        return tuple(map(math.degrees, self.angles))


class Aimer:
    def __init__(self, rig: Rig) -> None:
        section = rig.workspace.neck if rig.workspace else None
        if section is None:
            raise GazeError(
                "aiming needs a neck that moves: give a workspace with a `neck` section, "
                "and publish the joints in place of neck_degrees; for another head, ask for the point in a frame_id"
            )
        if not rig.seen_through:
            raise GazeError("aiming needs a lens: give the camera's calibration, or wait for its first image")
        self._neck, self._lenses = section.kinematics, dict(rig.seen_through)
        self._low, self._high = np.transpose(section.limits)

    def aim(self, target: Vector, face: Vector | None, keep_face: bool = False) -> Aim:
        angles = self._toward(target)
        if keep_face and face is not None:
            way = np.linspace(angles, self._toward(face), STEPS)
            angles = next((step for step in way if self._shows(step, face + FACE)), way[-1])
        return Aim(
            self._neck.joints,
            (float(angles[0]), float(angles[1])),
            reached=bool(np.linalg.norm(self._miss(angles, target)) < REACHED),
            face_in_view=face is not None and self._shows(angles, face + FACE),
            target_in_view=self._shows(angles, target),
        )

    def _miss(self, angles: Angles, target: Vector) -> Vector:
        cameras = self._neck.camera_poses(angles)
        axis = unit(sum(camera.rotation[:, 2] for camera in cameras.values()))
        return unit(target - Target.of_robot(cameras).position) - axis

    def _toward(self, target: Vector) -> Angles:
        bounds = self._low, self._high + 1e-9  # a joint may be fixed
        return least_squares(self._miss, (self._low + self._high) / 2, bounds=bounds, args=(target,)).x

    def _shows(self, angles: Angles, points: Vector) -> bool:
        cameras = self._neck.camera_poses(angles)
        return all(
            self._lenses[name].sees(camera.inverse().apply(points)).all()
            for name, camera in cameras.items()
            if name in self._lenses
        )
