"""From a bag's bytes to messages."""

import re
from functools import cache, lru_cache
from types import SimpleNamespace
from typing import Any

import zstandard
from rosbags.typesys import Stores, get_types_from_idl, get_types_from_msg, get_typestore
from rosbags.typesys.store import Typestore

from nico_gaze.media.bag_records import Link

IMAGE, COMPRESSED = "sensor_msgs/msg/Image", "sensor_msgs/msg/CompressedImage"
FFMPEG_PACKET, FOXGLOVE_VIDEO = "ffmpeg_image_transport_msgs/msg/FFMPEGPacket", "foxglove_msgs/msg/CompressedVideo"
IMAGE_TYPES = (IMAGE, COMPRESSED, FFMPEG_PACKET, FOXGLOVE_VIDEO)
JOINTS, TRANSFORMS, OBJECTS = "sensor_msgs/msg/JointState", "tf2_msgs/msg/TFMessage", "nico_gaze/msg/TableObjectArray"
# Bags from Humble hold no definitions, and an install without ROS has no msg folder.
OUR_TYPES = {
    "nico_gaze/msg/TableObject": "string id\ngeometry_msgs/Point position\ngeometry_msgs/Vector3 size\nbool remove",
    OBJECTS: "std_msgs/Header header\nfloat64 lifetime\nTableObject[] objects",
}
_DETECTION = "std_msgs/Header header\nObjectHypothesisWithPose[] results\nBoundingBox{} bbox\nstring id"
# The fields of other packages' messages, as they are in Humble.
OTHER_TYPES = {
    "vision_msgs/msg/Point2D": "float64 x\nfloat64 y",
    "vision_msgs/msg/Pose2D": "Point2D position\nfloat64 theta",
    "vision_msgs/msg/BoundingBox2D": "Pose2D center\nfloat64 size_x\nfloat64 size_y",
    "vision_msgs/msg/BoundingBox3D": "geometry_msgs/Pose center\ngeometry_msgs/Vector3 size",
    "vision_msgs/msg/ObjectHypothesis": "string class_id\nfloat64 score",
    "vision_msgs/msg/ObjectHypothesisWithPose": "ObjectHypothesis hypothesis\ngeometry_msgs/PoseWithCovariance pose",
    "vision_msgs/msg/Detection2D": _DETECTION.format("2D"),
    "vision_msgs/msg/Detection3D": _DETECTION.format("3D"),
    "vision_msgs/msg/Detection2DArray": "std_msgs/Header header\nDetection2D[] detections",
    "vision_msgs/msg/Detection3DArray": "std_msgs/Header header\nDetection3D[] detections",
    FFMPEG_PACKET: (
        "std_msgs/Header header\nint32 width\nint32 height\nstring encoding\nuint64 pts\nuint8 flags\n"
        "bool is_bigendian\nuint8[] data"
    ),
    FOXGLOVE_VIDEO: "builtin_interfaces/Time timestamp\nstring frame_id\nuint8[] data\nstring format",
}
IDL_SEPARATOR = re.compile(r"^={80}\nIDL: .*\n", re.MULTILINE)


@cache
def known_types() -> Typestore:
    store = get_typestore(Stores.ROS2_HUMBLE)
    types = {}
    for name, definition in (OUR_TYPES | OTHER_TYPES).items():
        types.update(get_types_from_msg(definition, name))
    store.register(types)
    return store


@lru_cache(64)
def _types_for(link: Link) -> Typestore:
    """Each topic has its own, so that one faulty definition spoils no other topic."""
    try:
        if IDL_SEPARATOR.match(link.definition):
            files = map(get_types_from_idl, IDL_SEPARATOR.split(link.definition)[1:])
            types = {name: fields for file in files for name, fields in file.items()}
        else:
            types = get_types_from_msg(link.definition, link.msgtype)
        store = get_typestore(Stores.EMPTY)
        store.register(types)
        if link.definition and store.get_msgdef(link.msgtype):
            return store
    except Exception:  # the parsers' errors share no narrower base
        pass
    return get_typestore(Stores.ROS1_NOETIC) if link.is_ros1 else known_types()


def deserialize(link: Link, data: bytes) -> Any:
    """Other packages' packets of video are given the fields of a `CompressedImage`."""
    if link.is_ros1:
        message: Any = _types_for(link).deserialize_ros1(data, link.msgtype)
    else:
        if data.startswith(zstandard.FRAME_HEADER):  # compressed message by message; CDR starts with a zero
            data = zstandard.ZstdDecompressor().decompressobj().decompress(data)
        message = _types_for(link).deserialize_cdr(data, link.msgtype)
    if link.msgtype == FFMPEG_PACKET:
        return SimpleNamespace(header=message.header, format=message.encoding, data=message.data)
    if link.msgtype == FOXGLOVE_VIDEO:
        header = SimpleNamespace(stamp=message.timestamp, frame_id=message.frame_id)
        return SimpleNamespace(header=header, format=message.format, data=message.data)
    return message
