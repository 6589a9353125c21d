"""Corrects a capture's poses and lenses by what its cameras see, and says so."""

import math
from collections.abc import Iterator, Mapping, Sequence

from nico_gaze.capture import Capture, Correction, Shot
from nico_gaze.defaults import Camera
from nico_gaze.finding.workers import Worker
from nico_gaze.geometry.lens import Trust
from nico_gaze.geometry.pose import Pose, angle_of, apart
from nico_gaze.geometry.uncertainty import UNKNOWN
from nico_gaze.localisation.camera import WIDENING, CameraLocaliser
from nico_gaze.localisation.estimate import Estimate, Standing
from nico_gaze.localisation.keyframes import Keyframe
from nico_gaze.localisation.rim import Rim
from nico_gaze.perception.faces.face import CameraFaces
from nico_gaze.problems import Cause, Problem
from nico_gaze.scene.rig import Rig

NICENESS = 5
TOGETHER = math.radians(2)  # two eyes whose turns differ by less have turned as one head
ZOOM_STEP = 0.01  # a lens is changed for no less, because much is worked out for each
REMEDIES = {  # by whether the workspace says where the sheet lies
    True: "show the sheet where it lay at the set-up, or run `nico-gaze setup` again",
    False: "put the camera back, or show the sheet to `nico-gaze setup`",
}


class Localiser:
    def __init__(self, rig: Rig, live: bool) -> None:
        self._rig, self._worker = rig, Worker(live, NICENESS)
        self.reset()

    def reset(self) -> None:
        self._cameras: dict[Camera, CameraLocaliser] = {}
        self._made_for: dict[Camera, float] = {}
        self._rims = {camera: Rim() for camera in Camera}
        self._zooms = dict.fromkeys(Camera, 1.0)

    def close(self) -> None:
        self._worker.close()

    def correct(self, capture: Capture) -> Capture:
        shots = [shot for shot in capture.shots if self._can_be_placed(shot)]
        for shot in shots:
            own = self._camera_of(shot)
            for other in self._cameras.values():
                if other is not own:
                    own.go_along(other)
            own.see(shot, capture.poses.known.get(shot.camera))
        seeing = {shot.camera: self._cameras[shot.camera] for shot in shots}
        corrections = self._corrections(seeing, capture.poses.known)
        problems = list(self._problems(seeing, corrections, capture.poses.known))
        for shot in shots:
            correction = corrections.get(shot.camera)
            pose = correction.pose if correction else capture.poses.known.get(shot.camera)
            zoom = correction.zoom if correction else 1.0
            if pose and self._rims[shot.camera].contradicts(shot, zoom):
                corrections[shot.camera] = Correction(pose, zoom, UNKNOWN)
                problems.insert(0, Problem(Cause.WRONG_ZOOM))
        return capture.corrected(corrections, problems) if corrections or problems else capture

    def learn(self, capture: Capture, views: Sequence[CameraFaces]) -> None:
        """After `correct`, with the faces in the same capture."""
        faces = {view.camera: view.faces for view in views}
        for shot in capture.shots:
            if shot.camera in self._cameras:
                self._cameras[shot.camera].learn(faces.get(shot.camera, ()))

    def _can_be_placed(self, shot: Shot) -> bool:
        """An eye that the lab does not place gets no pose from the sheet: stereo needs better than that."""
        workspace = self._rig.workspace
        if workspace is None or shot.lens.trust is Trust.ASSUMED:
            return False
        return self._rig.pose_source == "tf" or shot.camera in (workspace.neck or workspace).cameras

    def _camera_of(self, shot: Shot) -> CameraLocaliser:
        """A source that sends another lens starts afresh."""
        workspace, focal = self._rig.workspace, round(shot.lens.focal[0] / shot.lens.size[0], 3)
        assert workspace
        if self._made_for.get(shot.camera) != focal:
            stored = [Keyframe.from_stored(one) for one in workspace.keyframes if one.camera is shot.camera]
            at_rest = workspace.poses_at_rest.get(shot.camera)
            self._cameras[shot.camera] = CameraLocaliser(workspace, stored, at_rest, self._worker)
            self._made_for[shot.camera] = focal
        return self._cameras[shot.camera]

    def _corrections(
        self, seeing: Mapping[Camera, CameraLocaliser], given: Mapping[Camera, Pose]
    ) -> dict[Camera, Correction]:
        """One eye leads. The other keeps its place in the head, unless it has seen otherwise: stereo needs that."""
        if all(camera in given and _is_quiet(one) for camera, one in seeing.items()):
            return {}
        name = min(seeing, key=lambda camera: _rank(seeing[camera]))
        leader = seeing[name]
        if name not in given and not leader.is_placed:
            return {}
        head = given if name in given else self._at_rest(name, leader)
        has_moved = name not in given or leader.estimate.has_moved
        move = leader.estimate.pose(leader.reference) @ head[name].inverse()

        corrections = {}
        for camera, pose in head.items():
            own = seeing.get(camera)
            uncertainty = leader.uncertainty
            if own and own is not leader and not _goes_along(own, leader) and camera in given:
                pose, uncertainty = (
                    own.estimate.pose(own.reference) if own.estimate.has_moved else pose,
                    own.uncertainty,
                )
            elif has_moved:
                pose = move @ pose
            zoom = self._zoom_of(camera, own.estimate, leader.estimate) if own else 1.0
            corrections[camera] = Correction(pose, zoom, uncertainty)
        return corrections

    def _at_rest(self, name: Camera, leader: CameraLocaliser) -> Mapping[Camera, Pose]:
        """The eyes as they sit in the head, for while the rig has no pose."""
        poses = self._rig.workspace.poses_at_rest if self._rig.workspace else {}
        return poses if name in poses else {name: leader.reference}

    def _zoom_of(self, camera: Camera, own: Estimate, leader: Estimate) -> float:
        estimate = leader if abs(math.log(own.zoom / leader.zoom)) < 2 * ZOOM_STEP else own
        if not estimate.has_zoomed:
            self._zooms[camera] = 1.0
        elif abs(math.log(estimate.zoom / self._zooms[camera])) > ZOOM_STEP:
            self._zooms[camera] = estimate.zoom
        return self._zooms[camera]

    def _problems(
        self,
        seeing: Mapping[Camera, CameraLocaliser],
        corrections: Mapping[Camera, Correction],
        given: Mapping[Camera, Pose],
    ) -> Iterator[Problem]:
        remedy = REMEDIES[bool(self._rig.workspace and self._rig.workspace.sheet)]
        for camera, own in seeing.items():
            if drift := own.sheet_drift:
                yield Problem(Cause.SHEET_DRIFT, detail=_in_words(*drift))
            if (correction := corrections.get(camera)) is None:
                continue
            if not correction.uncertainty.is_believed:
                yield Problem(Cause.POSE_LOST, camera, remedy)
            elif correction.uncertainty is WIDENING[Standing.UNSURE]:
                yield Problem(Cause.POSE_UNSURE, camera, remedy)
            if correction.zoom != 1:
                yield Problem(Cause.ZOOMED, camera, f"{correction.zoom:.2f}")
            # A neck's slow joints may be about to explain a turn.
            is_lasting = self._rig.pose_source == "fixed" or any(one.settled.has_moved for one in seeing.values())
            if camera in given and correction.pose is not given[camera] and is_lasting:
                yield Problem(Cause.MOVED, camera, _in_words(*apart(correction.pose, given[camera])))


def _in_words(distance: float, angle: float) -> str:
    return f"{math.degrees(angle):.0f}°" + (f" and {100 * distance:.0f} cm" if distance >= 0.015 else "")


def _is_quiet(camera: CameraLocaliser) -> bool:
    return camera.estimate.is_as_filed and not camera.may_be_shoved


def _rank(camera: CameraLocaliser) -> int:
    """An eye that has lost its background knows more than one that never had any."""
    if not camera.estimate.standing.is_trusted:
        return 1 if camera.is_placed else 2
    if not camera.is_placed:
        return 4
    return 0 if camera.is_watched or camera.estimate.standing is Standing.CHECKED else 3


def _goes_along(own: CameraLocaliser, leader: CameraLocaliser) -> bool:
    if _rank(own) > 2:
        return True
    if own.estimate.standing is Standing.LOST:
        return False
    is_unchecked = own.estimate.standing is not Standing.CHECKED and leader.estimate.standing is Standing.CHECKED
    is_unsure = own.estimate.standing is Standing.UNSURE
    return is_unchecked or is_unsure or angle_of(own.estimate.turn.T @ leader.estimate.turn) < TOGETHER
