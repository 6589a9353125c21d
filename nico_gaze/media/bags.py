"""ROS 1 and ROS 2 bags, read without ROS."""

from collections.abc import Generator, Iterator, Mapping, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from nico_gaze.capture import Frame
from nico_gaze.defaults import DETECTION_TOPICS, JOINT_TOPIC, OBJECTS_TOPIC, Camera
from nico_gaze.errors import GazeError
from nico_gaze.geometry.arrays import Image
from nico_gaze.geometry.lens import Lens
from nico_gaze.media.bag_messages import note_unreadable, read_messages
from nico_gaze.media.bag_reader import BagReader
from nico_gaze.media.bag_records import Link
from nico_gaze.media.bag_types import IMAGE_TYPES, JOINTS, OBJECTS, TRANSFORMS
from nico_gaze.media.camera_info import info_topic, lens_from_info, without_transport
from nico_gaze.media.image_topics import Picture
from nico_gaze.media.recorded_transforms import RecordedTransforms
from nico_gaze.scene.reports import Report, report_of
from nico_gaze.scene.rig import Rig
from nico_gaze.scene.scene import Scene


def image_topic(path: Path, reader: BagReader, wanted: str | None) -> str:
    topics = sorted({link.topic for link in reader.connections if link.msgtype in IMAGE_TYPES})
    if not topics:
        kinds = ", ".join(sorted({link.msgtype for link in reader.connections}))
        raise GazeError(f"{path}: holds no images of a type that can be read, only {kinds}")
    name = (wanted or Camera.LEFT.topic).strip("/")
    matches = [topic for topic in topics if name in (topic.strip("/"), without_transport(topic).strip("/"))]
    if matches or (wanted is None and len(topics) == 1):
        return (matches or topics)[0]
    raise GazeError(f"{path}: no images on /{name}; choose with --topic from: {', '.join(topics)}")


def stamp_of(message: Any, recorded: float) -> float:
    return message.header.stamp.sec + message.header.stamp.nanosec / 1e9 or recorded


def _joint_links(path: Path, reader: BagReader, wanted: str) -> list[Link]:
    """A robot often publishes its goals as JointState too, so only one topic may move the neck."""
    links = [link for link in reader.connections if link.msgtype == JOINTS]
    topics = sorted({link.topic for link in links})
    named = [link for link in links if link.topic.strip("/") == wanted.strip("/")]
    if named or (wanted == JOINT_TOPIC and len(topics) <= 1):
        return named or links
    raise GazeError(f"{path}: no joints on {wanted}; choose with --joint-topic from: {', '.join(topics) or 'none'}")


def _object_links(path: Path, reader: BagReader) -> list[Link]:
    """`gaze/objects` and the detections, in whichever namespace the pipeline ran."""
    kinds = {f"vision_msgs/msg/{kind}": topic for kind, topic in DETECTION_TOPICS.items()} | {OBJECTS: OBJECTS_TOPIC}
    links = [link for link in reader.connections if link.msgtype in kinds and link.topic.endswith(kinds[link.msgtype])]
    topics = sorted({link.topic for link in links})
    if len(topics) > len({link.msgtype for link in links}):
        raise GazeError(f"{path}: holds the objects of several pipelines ({', '.join(topics)}); keep one of the topics")
    return links


@dataclass(frozen=True, eq=False)
class _Undecoded:
    topic: str
    picture: Picture
    image: Future[Image]


class _SideTopics:
    """What a bag holds beside its images: lenses, joints, transforms and objects."""

    def __init__(self, cameras: Mapping[str, Camera], rig: Rig, scene: Scene | None) -> None:
        self._rig, self._scene = rig, scene
        self._infos = {info_topic(topic): camera for topic, camera in cameras.items() if camera not in rig.lenses}
        self._transforms = RecordedTransforms()
        self._reports: list[tuple[Report, float]] = []
        self.lenses: dict[Camera, Lens | None] = {}
        rig.follow(self._transforms)

    def links(self, path: Path, reader: BagReader, joint_topic: str) -> list[Link]:
        rig, scene = self._rig, self._scene
        links = [link for link in reader.connections if link.topic in self._infos]
        links += _joint_links(path, reader, joint_topic) if rig.neck else []
        objects = _object_links(path, reader) if scene else []
        if objects or rig.pose_source == "tf" or rig.robot_frame or (scene and scene.attached):
            links += objects + [link for link in reader.connections if link.msgtype == TRANSFORMS]
        return links

    def add(self, topic: str, message: Any, recorded: float) -> None:
        if topic in self._infos:
            self.lenses[self._infos[topic]] = lens_from_info(message, topic)
        elif message.__msgtype__ == TRANSFORMS:
            self._transforms.add(message, static=topic.endswith("static"))
        elif message.__msgtype__ != JOINTS:
            self._reports.append((report_of(message), recorded))
        elif self._rig.neck:
            self._rig.neck.add(stamp_of(message, recorded), dict(zip(message.name, message.position, strict=False)))

    def report_until(self, recorded: float) -> None:
        """Live, a later report would not count yet."""
        while self._scene and self._reports and self._reports[0][1] <= recorded:
            self._scene.report(*self._reports.pop(0))


def bag_frames(
    path: Path, topics: Mapping[Camera, str | None], joint_topic: str, rig: Rig, scene: Scene | None
) -> Generator[tuple[Camera, Frame, float], None, None]:
    """Each camera's frames with the time they were recorded. Poses go to `rig` and objects to `scene` on the way."""
    with closing(BagReader(path)) as reader, ThreadPoolExecutor(len(topics)) as decoder:
        cameras = {image_topic(path, reader, wanted): camera for camera, wanted in topics.items()}
        side = _SideTopics(cameras, rig, scene)
        links = [link for link in reader.connections if link.topic in cameras] + side.links(path, reader, joint_topic)
        held: list[_Undecoded] = []

        def drop_unreadable(entries: Sequence[_Undecoded]) -> None:
            for entry in entries:
                if isinstance(error := entry.image.exception(), GazeError):
                    note_unreadable(reader, entry.topic, entry.picture.received, error)
                    held.remove(entry)

        def release(count: int) -> Iterator[tuple[Camera, Frame, float]]:
            while len(held) > count:
                entry = held.pop(0)
                camera, picture, recorded = cameras[entry.topic], entry.picture, entry.picture.received
                side.report_until(recorded)
                stamp, lens, frame_id = stamp_of(picture, recorded), side.lenses.get(camera), picture.header.frame_id
                image = entry.image.result()
                yield (
                    camera,
                    Frame(image, stamp, path.name, entry.topic, lens, frame_id, recorded, reader.loss),
                    recorded,
                )

        for topic, message, recorded in read_messages(path, reader, links):
            if topic in cameras:
                held.append(_Undecoded(topic, message, decoder.submit(message.to_bgr)))
                drop_unreadable(held[: -len(cameras)])
                # Each camera's newest image is held while it is decoded, and the CameraInfo and poses after it come in.
                # One good frame more is held, to carry the message if the bag's last images prove unreadable.
                yield from release(len(cameras) + 1)
                continue
            try:
                side.add(topic, message, recorded)
            except (GazeError, AttributeError, ValueError) as error:  # such as the fields of another ROS release
                note_unreadable(reader, topic, recorded, error)
        drop_unreadable(list(held))
        yield from release(0)
