"""ROS 1 and ROS 2 bags, read without ROS."""

from collections.abc import Generator, Iterator, Mapping, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import closing, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from rosbags.highlevel import AnyReader
from rosbags.typesys import Stores, get_types_from_msg, get_typestore
from rosbags.typesys.store import Typestore

from nico_gaze.capture import Frame
from nico_gaze.defaults import DETECTION_TOPICS, JOINT_TOPIC, OBJECTS_TOPIC, Camera
from nico_gaze.errors import GazeError
from nico_gaze.geometry.arrays import Image
from nico_gaze.geometry.lens import Lens
from nico_gaze.media.camera_info import info_topic, lens_from_info
from nico_gaze.media.pixels import decode, raw_to_bgr
from nico_gaze.media.recorded_transforms import RecordedTransforms
from nico_gaze.media.unfinished_bags import UnfinishedBag, is_unfinished
from nico_gaze.scene.reports import Report, report_of
from nico_gaze.scene.rig import Rig
from nico_gaze.scene.scene import Scene

IMAGE, COMPRESSED = "sensor_msgs/msg/Image", "sensor_msgs/msg/CompressedImage"
JOINTS, TRANSFORMS, OBJECTS = "sensor_msgs/msg/JointState", "tf2_msgs/msg/TFMessage", "nico_gaze/msg/TableObjectArray"
# Bags from Humble hold no definitions, and an install without ROS has no msg folder.
OUR_TYPES = {
    "nico_gaze/msg/TableObject": "string id\ngeometry_msgs/Point position\ngeometry_msgs/Vector3 size\nbool remove",
    OBJECTS: "std_msgs/Header header\nfloat64 lifetime\nTableObject[] objects",
}

Reader = AnyReader | UnfinishedBag


def known_types() -> Typestore:
    store = get_typestore(Stores.ROS2_HUMBLE)
    for name, definition in OUR_TYPES.items():
        store.register(get_types_from_msg(definition, name))
    return store


def image_topic(path: Path, reader: Reader, wanted: str | None) -> str:
    topics = sorted({link.topic for link in reader.connections if link.msgtype in (IMAGE, COMPRESSED)})
    name = (wanted or Camera.LEFT.topic).strip("/")
    matches = [topic for topic in topics if topic.strip("/") in (name, f"{name}/compressed")]
    if matches or (wanted is None and len(topics) == 1):
        return (matches or topics)[0]
    raise GazeError(f"{path}: no images on /{name}; choose with --topic from: {', '.join(topics) or 'none'}")


def _stamp(message: Any, recorded: float) -> float:
    return message.header.stamp.sec + message.header.stamp.nanosec / 1e9 or recorded


@contextmanager
def _reading(path: Path) -> Iterator[None]:
    try:
        yield
    except Exception as error:  # the storage formats' errors share no narrower base
        raise GazeError(f"{path}: not a readable bag: {error}") from error


def open_bag(path: Path) -> Reader:
    with _reading(path):
        if is_unfinished(path):
            return UnfinishedBag(path, known_types())
        reader = AnyReader([path], default_typestore=known_types())
        reader.open()
        return reader


def read_messages(path: Path, reader: Reader, links: Sequence[Any]) -> Iterator[tuple[str, Any, float]]:
    """Each message with its topic and the time it was recorded."""
    missing = sum(link.msgcount for link in links)
    with _reading(path):
        for link, nanoseconds, data in reader.messages(links):
            missing -= 1
            yield link.topic, reader.deserialize(data, link.msgtype), nanoseconds / 1e9
    if missing > 0:  # MCAP's reader steps over damage without a word
        raise GazeError(f"{path}: damaged: {missing} of the messages that it lists cannot be read")


def _pixels(path: Path, message: Any, recorded: float) -> Image:
    try:
        return raw_to_bgr(message) if message.__msgtype__ == IMAGE else decode(message.data)
    except GazeError as error:
        raise GazeError(f"{path}, at {recorded:.3f} s: {error}") from error


def _joint_links(path: Path, reader: Reader, wanted: str) -> list[Any]:
    """A robot often publishes its goals as JointState too, so only one topic may move the neck."""
    links = [link for link in reader.connections if link.msgtype == JOINTS]
    topics = sorted({link.topic for link in links})
    named = [link for link in links if link.topic.strip("/") == wanted.strip("/")]
    if named or (wanted == JOINT_TOPIC and len(topics) <= 1):
        return named or links
    raise GazeError(f"{path}: no joints on {wanted}; choose with --joint-topic from: {', '.join(topics) or 'none'}")


def _object_links(path: Path, reader: Reader) -> list[Any]:
    """`gaze/objects` and the detections, in whichever namespace the pipeline ran."""
    kinds = {f"vision_msgs/msg/{kind}": topic for kind, topic in DETECTION_TOPICS.items()} | {OBJECTS: OBJECTS_TOPIC}
    links = [link for link in reader.connections if link.msgtype in kinds and link.topic.endswith(kinds[link.msgtype])]
    topics = sorted({link.topic for link in links})
    if len(topics) > len({link.msgtype for link in links}):
        raise GazeError(f"{path}: holds the objects of several pipelines ({', '.join(topics)}); keep one of the topics")
    return links


@dataclass(frozen=True)
class _Undecoded:
    camera: Camera
    topic: str
    image: Future[Image]
    stamp: float
    frame_id: str
    recorded: float


def bag_frames(
    path: Path, topics: Mapping[Camera, str | None], joint_topic: str, rig: Rig, scene: Scene | None
) -> Generator[tuple[Camera, Frame, float], None, None]:
    """Each camera's frames with the time they were recorded. Poses go to `rig` and objects to `scene` on the way."""
    reader = open_bag(path)
    loss = reader.loss if isinstance(reader, UnfinishedBag) else ""
    with closing(reader), ThreadPoolExecutor(len(topics)) as decoder:
        cameras = {image_topic(path, reader, wanted): camera for camera, wanted in topics.items()}
        infos = {info_topic(topic): camera for topic, camera in cameras.items() if camera not in rig.lenses}
        links = [link for link in reader.connections if link.topic in cameras | infos]
        links += _joint_links(path, reader, joint_topic) if rig.neck else []
        objects = _object_links(path, reader) if scene else []
        if objects or rig.pose_source == "tf" or (scene and scene.attached):
            links += objects + [link for link in reader.connections if link.msgtype == TRANSFORMS]
        transforms = RecordedTransforms()
        rig.follow(transforms)
        lenses: dict[Camera, Lens | None] = {}
        held: list[_Undecoded] = []
        reports: list[tuple[Report, float]] = []

        def release(count: int) -> Iterator[tuple[Camera, Frame, float]]:
            while len(held) > count:
                entry = held.pop(0)
                while scene and reports and reports[0][1] <= entry.recorded:  # live, a later one would not count yet
                    scene.report(*reports.pop(0))
                image, lens = entry.image.result(), lenses.get(entry.camera)
                frame = Frame(image, entry.stamp, path.name, entry.topic, lens, entry.frame_id, entry.recorded, loss)
                yield entry.camera, frame, entry.recorded

        for topic, message, recorded in read_messages(path, reader, links):
            if topic in cameras:
                image, stamp = decoder.submit(_pixels, path, message, recorded), _stamp(message, recorded)
                held.append(_Undecoded(cameras[topic], topic, image, stamp, message.header.frame_id, recorded))
                # An image waits for the next, so that the CameraInfo and poses just after it count.
                yield from release(len(cameras))
            elif topic in infos:
                lenses[infos[topic]] = lens_from_info(message, topic)
            elif message.__msgtype__ == TRANSFORMS:
                transforms.add(message, static=topic.endswith("static"))
            elif message.__msgtype__ != JOINTS:
                reports.append((report_of(message), recorded))
            elif rig.neck:
                rig.neck.add(_stamp(message, recorded), dict(zip(message.name, message.position, strict=False)))
        yield from release(0)
