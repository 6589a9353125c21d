"""What a lab keeps of the room, so that a knock between two sessions is noticed."""

from collections.abc import Iterator

from nico_gaze.calibration.survey import Survey
from nico_gaze.capture import Shot
from nico_gaze.localisation.foreground import Foreground, boxes_of
from nico_gaze.localisation.keyframes import Features, Keyframe
from nico_gaze.localisation.thumbnail import Thumbnail
from nico_gaze.perception.gaze.eye_patches import Strip
from nico_gaze.perception.stages import FaceStage
from nico_gaze.scene.background_file import Background, StoredKeyframe
from nico_gaze.scene.workspace import Table, Workspace
from nico_gaze.settings import Models


def background_of(survey: Survey, workspace: Workspace) -> Background:
    return Background(poses=workspace.poses_digest, keyframes=tuple(_keyframes(survey, workspace.table)))


def _keyframes(survey: Survey, table: Table) -> Iterator[StoredKeyframe]:
    faces = FaceStage(Models(), Strip())
    for camera, snapshots in survey.snapshots.items():
        lens = survey.lenses[camera]
        for snapshot in snapshots:
            faces.reset()
            (seen,) = faces.find([Shot(camera, snapshot.image, 0.0, lens, camera.frame_id)])
            people = boxes_of(seen.faces, lens)
            features = Features.of(Thumbnail(snapshot.image), people)
            if keyframe := Keyframe.of(features, Foreground(people, table, snapshot.pose, lens)):
                yield keyframe.stored(camera)
