"""A recording's results for Rerun's viewer: the rays and targets in 3D, the timeline, and the video beside them."""

from collections.abc import Iterator
from pathlib import Path

import cv2
import numpy as np
import rerun
from rerun import blueprint

from nico_gaze.files import replacing
from nico_gaze.media.saved_results import SavedFrame, read_results
from nico_gaze.media.sources import file_frames
from nico_gaze.scene.workspace import Table

OBJECT, ATTENDED, RAY, TABLE = (190, 190, 200), (60, 230, 60), (255, 200, 0), (140, 110, 80)
FREE_RAY = 0.5  # metres drawn of a ray that meets nothing
VIDEO_HEIGHT = 360


def _layout(with_video: bool) -> blueprint.Blueprint:
    top = [blueprint.Spatial3DView(origin="table"), *[blueprint.Spatial2DView(origin="video")] * with_video]
    bottom = blueprint.TimeSeriesView(origin="probability"), blueprint.TextLogView(origin="events")
    return blueprint.Blueprint(blueprint.Vertical(blueprint.Horizontal(*top), blueprint.Horizontal(*bottom)))


def _pictures(video: Path) -> Iterator[bytes]:
    for frame in file_frames(video):
        scale = min(VIDEO_HEIGHT / len(frame.image), 1)
        yield cv2.imencode(".jpg", cv2.resize(frame.image, None, fx=scale, fy=scale))[1].tobytes()


def _log_people(stream: rerun.RecordingStream, frame: SavedFrame) -> None:
    people = frame.people
    rays = [
        np.subtract(one.table_point, one.origin) if one.table_point else FREE_RAY * np.array(one.direction)
        for one in people
    ]
    labels = [f"{one.participant or one.id}: {one.attended or one.state or ''}" for one in people]
    stream.log(
        "table/rays", rerun.Arrows3D(origins=[one.origin for one in people], vectors=rays, colors=RAY, labels=labels)
    )
    for event in frame.events:
        who = f"person {event.person}" if event.person else f"hand {event.hand}"
        stream.log("events", rerun.TextLog(f"{event.kind}: {who} {event.target}"))


def write_review(path: Path, results: Path, table: Table | None, video: Path | None) -> None:
    with replacing(path) as scratch, rerun.RecordingStream("nico_gaze") as stream:
        stream.save(scratch, _layout(video is not None))
        stream.log("table", rerun.ViewCoordinates.RIGHT_HAND_Z_UP, static=True)
        if table:
            top = rerun.Boxes3D(centers=[*table.center, -0.005], sizes=[*table.size, 0.01], colors=TABLE)
            stream.log("table/top", top, static=True)
        pictures, drawn = _pictures(video) if video else iter(()), None
        times: list[float] = []
        probabilities: list[dict[str, float]] = []
        for frame in read_results(results):
            stream.set_time("time", duration=frame.time)
            objects, attended = frame.objects or [], {person.attended for person in frame.people}
            if drawn != (objects, attended):
                drawn = objects, attended
                boxes = rerun.Boxes3D(
                    centers=[thing.position for thing in objects],
                    sizes=[thing.size for thing in objects],
                    labels=[thing.id for thing in objects],
                    colors=[ATTENDED if thing.id in attended else OBJECT for thing in objects],
                )
                stream.log("table/objects", boxes)
            _log_people(stream, frame)
            if picture := next(pictures, None):
                stream.log("video", rerun.EncodedImage(contents=picture, media_type="image/jpeg"))
            times.append(frame.time)
            probabilities.append(frame.people[0].probabilities if frame.people else {})
        for target in sorted({target for moment in probabilities for target in moment}):
            series = rerun.Scalars.columns(scalars=[moment.get(target, 0.0) for moment in probabilities])
            name = rerun.new_entity_path(["probability", target or "nothing"])
            stream.send_columns(name, [rerun.TimeColumn("time", duration=times)], series)
