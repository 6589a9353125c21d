"""Writes bags as a robot would have recorded them."""

import json
from fractions import Fraction

import av
import numpy as np
from rosbags import rosbag1, rosbag2
from rosbags.typesys import Stores, get_typestore
from support import LENS

from nico_gaze.cli.main import main
from nico_gaze.media.bag_types import known_types
from nico_gaze.media.bags import bag_frames
from nico_gaze.scene.rig import Rig
from nico_gaze.settings import Settings


def frames_of(path):
    return [frame for _, frame, _ in bag_frames(path, {"left": None}, "", Rig({}, None, Settings()), None)]


def video_packets(images, encoder="libx264", settings="bframes=0", key_interval=8):
    """Each with its image's number, in the order in which a driver sends them."""
    context = av.CodecContext.create(encoder, "w")
    context.height, context.width = images[0].shape[:2]
    context.pix_fmt, context.time_base = "yuv420p", Fraction(1, 30)
    common = f"keyint={key_interval}:scenecut=0:repeat-headers=1:qp=15" + ":log-level=none" * (encoder == "libx265")
    context.options = {"preset": "ultrafast", f"{encoder[3:]}-params": f"{common}:{settings}"}
    packets = []
    for number, image in enumerate(images):
        picture = av.VideoFrame.from_ndarray(image, "bgr24")
        picture.pts = number
        packets += context.encode(picture)
    return [(packet.pts, bytes(packet)) for packet in packets + context.encode(None)]


class Bag:
    def __init__(self, folder, version, compression=None, **options):
        self.ros1 = version == 1
        self.path = folder / ("run.bag" if self.ros1 else "run")
        self.store = get_typestore(Stores.ROS1_NOETIC) if self.ros1 else known_types()
        self.writer = rosbag1.Writer(self.path) if self.ros1 else rosbag2.Writer(self.path, version=8, **options)
        self.links = {}
        if self.ros1 and compression:
            self.writer.set_compression(rosbag1.Writer.CompressionFormat[compression])
        elif compression:
            self.writer.set_compression(rosbag2.CompressionMode[compression], rosbag2.CompressionFormat.ZSTD)
        self.writer.open()

    def make(self, kind, *values, **fields):
        return self.store.types[kind.replace("/", "/msg/")](*values, **fields)

    def header(self, time, frame_id=""):
        stamp = self.make("builtin_interfaces/Time", *divmod(round(time * 1e9), 10**9))
        return self.make("std_msgs/Header", *[0] * self.ros1, stamp, frame_id)

    def write(self, topic, time, message):
        if topic not in self.links:
            self.links[topic] = self.writer.add_connection(topic, message.__msgtype__, typestore=self.store)
        serialize = self.store.serialize_ros1 if self.ros1 else self.store.serialize_cdr
        self.writer.write(self.links[topic], round(time * 1e9), serialize(message, message.__msgtype__))

    def add(self, topic, kind, time, stamped=True, **fields):
        self.write(topic, time, self.make(f"sensor_msgs/{kind}", header=self.header(time * stamped), **fields))

    def add_joints(self, topic, time, angles):
        rest = {"velocity": np.zeros(0), "effort": np.zeros(0)}
        self.add(topic, "JointState", time, name=["head_z", "head_y"], position=np.array(angles), **rest)

    def add_transform(self, topic, time, parent, child, pose):
        shift = self.make("geometry_msgs/Vector3", *pose.position)
        transform = self.make("geometry_msgs/Transform", shift, self.make("geometry_msgs/Quaternion", *pose.quaternion))
        stamped = self.make("geometry_msgs/TransformStamped", self.header(time, parent), child, transform)
        self.write(topic, time, self.make("tf2_msgs/TFMessage", [stamped]))

    def add_objects(self, time, frame_id, places):
        size = self.make("geometry_msgs/Vector3", 0, 0, 0)
        objects = [
            self.make("nico_gaze/TableObject", id, self.make("geometry_msgs/Point", *at), size, False)
            for id, at in places.items()
        ]
        self.write(
            "/gaze/objects", time, self.make("nico_gaze/TableObjectArray", self.header(time, frame_id), 0.0, objects)
        )

    def add_image(self, topic, time, image, stamped=True):
        self.add(
            topic,
            "Image",
            time,
            stamped,
            height=image.shape[0],
            width=image.shape[1],
            encoding="bgr8",
            is_bigendian=0,
            step=3 * image.shape[1],
            data=image.ravel(),
        )

    def add_info(self, topic, time):
        matrices = {"d": np.array(LENS.coefficients), "k": LENS.matrix.ravel(), "r": np.zeros(9), "p": np.zeros(12)}
        self.add(
            topic,
            "CameraInfo",
            time,
            height=1080,
            width=1920,
            distortion_model=LENS.model,
            binning_x=0,
            binning_y=0,
            roi=self.store.types["sensor_msgs/msg/RegionOfInterest"](0, 0, 0, 0, False),
            **{name.upper() if self.ros1 else name: value for name, value in matrices.items()},
        )

    def close(self):
        if self.links:
            self.writer.close()
            self.links = {}
        return self.path

    def run(self, *arguments):
        self.close()
        output = self.path.with_name("out.jsonl")
        main(["run", str(self.path), "--output", str(output), *map(str, arguments)])
        return [json.loads(line) for line in output.read_text().splitlines()]
