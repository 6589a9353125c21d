"""Every form in which a ROS driver sends a picture gives the same picture."""

import struct
import zlib
from types import SimpleNamespace

import cv2
import numpy as np
import pytest
from bags import Bag, frames_of, video_packets
from support import shared

from nico_gaze.errors import GazeError
from nico_gaze.media.h264 import FrameNumbers
from nico_gaze.media.image_topics import ImageTopic
from nico_gaze.media.markers import read_markers

COLOURS = np.random.default_rng(1).integers(30, 225, (3, 16, 3), np.uint8)
BGR = COLOURS[:, :4].repeat(16, 0).repeat(16, 1)
RGB, GREY = BGR[..., ::-1], cv2.cvtColor(BGR, cv2.COLOR_BGR2GRAY)
HEIGHT, WIDTH = GREY.shape
Y, U, V = np.split(cv2.cvtColor(BGR, cv2.COLOR_BGR2YUV_I420), [HEIGHT, HEIGHT * 5 // 4])
U, V = (plane.reshape(HEIGHT // 2, WIDTH // 2) for plane in (U, V))


def mosaic(pattern):
    image = np.zeros_like(GREY)
    for place, colour in enumerate(pattern):
        image[place // 2 :: 2, place % 2 :: 2] = BGR[::2, ::2, "bgr".index(colour)]
    return image


def with_alpha(image):
    return np.dstack([image, np.full_like(GREY, 255)])


NAMED = {
    "bgr": BGR,
    "rgb": RGB,
    "bgra": with_alpha(BGR),
    "rgba": with_alpha(RGB),
    "mono": GREY,
    **{f"bayer_{pattern}": mosaic(pattern) for pattern in ("rggb", "bggr", "gbrg", "grbg")},
}
# Each encoding's planes.
RAW = {
    **{f"{name}8": [image] for name, image in NAMED.items()},
    **{f"{name}16": [image.astype("u2") * 256 + 7] for name, image in NAMED.items()},
    "8UC1": [GREY],
    "8UC3": [BGR],
    "8UC4": [with_alpha(BGR)],
    "16UC3": [BGR.astype("u2") * 16],
    "16SC4": [with_alpha(BGR).astype("i2")],
    "32SC3": [BGR.astype("i4")],
    "32FC3": [BGR.astype("f4") / 255],
    "64FC3": [BGR.astype("f8")],
    **{name: [cv2.cvtColor(BGR, cv2.COLOR_BGR2YUV_UYVY)] for name in ("uyvy", "yuv422")},
    **{name: [cv2.cvtColor(BGR, cv2.COLOR_BGR2YUV_YUY2)] for name in ("yuyv", "yuv422_yuy2")},
    "nv12": [Y, np.dstack([U, V])],
    "nv21": [Y, np.dstack([V, U])],
    "nv24": [Y, np.dstack([U, V]).repeat(2, 0).repeat(2, 1)],
}


def raw(encoding, planes, order="<", padded=False):
    planes = [np.ascontiguousarray(plane, plane.dtype.newbyteorder(order)) for plane in planes]
    rows = [plane.reshape(len(plane), -1).view(np.uint8) for plane in planes]
    rows = [np.pad(plane, ((0, 0), (0, padded * plane.shape[1] // WIDTH * 3))) for plane in rows]
    data, is_big = b"".join(plane.tobytes() for plane in rows), order == ">"
    return SimpleNamespace(
        header=None,
        encoding=encoding,
        width=WIDTH,
        height=HEIGHT,
        step=rows[0].shape[1],
        is_bigendian=is_big,
        data=data,
    )


def compressed(format, data):
    return SimpleNamespace(header=None, format=format, data=data)


def read(message):
    return ImageTopic().add(message, 0.0)[0].to_bgr()


def is_the_picture(image, is_grey=False):
    """In the middle of each block of colour."""
    expected = np.dstack([GREY] * 3) if is_grey else BGR
    return image.shape == BGR.shape and cv2.absdiff(image, expected)[8::16, 8::16].max() <= 4


@pytest.mark.parametrize("encoding", RAW)
def test_each_raw_encoding_in_either_byte_order_and_with_padded_rows(encoding):
    for order, padded in (("<", False), ("<", True), (">", True)):
        assert is_the_picture(
            read(raw(encoding, RAW[encoding], order, padded)), RAW[encoding][0] is GREY or "mono" in encoding
        )
    message = raw(encoding, RAW[encoding])
    message.data = message.data[:-1]
    with pytest.raises(GazeError, match="cut short"):
        read(message)


@pytest.mark.parametrize(("encoding", "field"), [("nv21", "step"), ("nv12", "height"), ("nv24", "step")])
def test_a_planar_image_whose_step_or_height_counts_both_planes(encoding, field):
    message = raw(encoding, RAW[encoding])
    setattr(message, field, getattr(message, field) * len(message.data) // GREY.size)
    assert is_the_picture(read(message))


def file(suffix, image):
    return cv2.imencode(suffix, image, [cv2.IMWRITE_JPEG_QUALITY, 100] if suffix == ".jpg" else [])[1].tobytes()


def without_huffman_tables(jpeg):
    """As USB cameras send it, with the rest of their buffer behind it."""
    while (start := jpeg.find(b"\xff\xc4", 0, jpeg.index(b"\xff\xda"))) > 0:
        jpeg = jpeg[:start] + jpeg[start + 2 + int.from_bytes(jpeg[start + 2 : start + 4], "big") :]
    return jpeg + bytes(500)


COMPRESSED = {
    "": file(".jpg", BGR),
    "jpeg": file(".jpg", BGR),
    "png": file(".png", with_alpha(BGR)),
    "mjpeg": without_huffman_tables(file(".jpg", BGR)),
    "rgb8; jpeg compressed bgr8": file(".jpg", BGR),
    "yuv422; jpeg compressed bgr8": file(".jpg", BGR),
    "bgr8; jpeg compressed rgb8": file(".jpg", RGB),
    "rgb16; png compressed bgr16": file(".png", BGR.astype("u2") * 16),
    "mono8; jpeg compressed mono8": file(".jpg", GREY),
    "mono16; png compressed ": file(".png", GREY.astype("u2") * 4),
    "bayer_grbg8; jpeg compressed ": file(".jpg", mosaic("grbg")),
    "bayer_rggb16; png compressed ": file(".png", mosaic("rggb").astype("u2") * 256),
    "bgr8; tiff compressed ": file(".tiff", BGR),
    "rgba8; tiff compressed ": file(".tiff", with_alpha(RGB)),
    "rgb16; tiff compressed ": file(".tiff", RGB.astype("u2") * 256),
    "zstd": struct.pack("<IIBII4s", HEIGHT, WIDTH, 0, 3 * WIDTH, 4, b"rgb8") + zlib.compress(RGB.tobytes()),
}


@pytest.mark.parametrize("format", COMPRESSED)
def test_each_compressed_format(format):
    assert is_the_picture(read(compressed(format, COMPRESSED[format])), "mono" in format)


@pytest.mark.parametrize(
    ("message", "words"),
    [
        (raw("16UC1", [GREY.astype("u2")]), "`16UC1` holds depths"),
        (raw("32FC1", [GREY.astype("f4")]), "`32FC1` holds depths"),
        (raw("32FC3", [BGR.astype("f4") - 100]), "negative or missing values"),
        (raw("8UC2", RAW["uyvy"]), "`uyvy` or `yuyv`"),
        (raw("rgb565", RAW["uyvy"]), "`rgb565` is not one"),
        (
            compressed("16UC1; compressedDepth png", bytes(12) + file(".png", GREY)),
            "compressedDepth png`: it holds depths",
        ),
        (compressed("16UC1; png compressed ", file(".png", GREY.astype("u2"))), "`16UC1` holds depths"),
        (compressed("vp9", bytes(100)), "`vp9`"),
    ],
)
def test_what_is_no_picture_is_refused_by_name(message, words):
    with pytest.raises(GazeError, match=words):
        read(message)


SCENE = COLOURS.repeat(32, 0).repeat(16, 1)
PAN = [np.ascontiguousarray(SCENE[:, 4 * number : 4 * number + 128]) for number in range(24)]


def video_bag(folder, packets, format="h264", kind="CompressedImage", start=0):
    bag = Bag(folder, 2)
    for place, (number, data) in enumerate(packets):
        header, data = bag.header(100 + number / 10), np.frombuffer(data, np.uint8)
        fields = {
            "CompressedImage": ("sensor_msgs", header, format, data),
            "FFMPEGPacket": ("ffmpeg_image_transport_msgs", header, 128, 96, format, number, 0, False, data),
            "CompressedVideo": ("foxglove_msgs", header.stamp, "", data, format),
        }[kind]
        bag.write("/eye/compressed", 100.3 + start + place / 10, bag.make(f"{fields[0]}/{kind}", *fields[1:]))
    return bag


def numbers_in(bag):
    """Each picture must be the one of its stamp."""
    frames = frames_of(bag.close())
    numbers = [round(10 * (frame.stamp - 100)) for frame in frames]
    assert all(cv2.absdiff(frame.image, PAN[number]).mean() < 4 for frame, number in zip(frames, numbers, strict=True))
    assert np.diff([frame.received for frame in frames]).min() >= 0
    return numbers, frames[-1].loss


@pytest.mark.parametrize(
    ("encoder", "settings", "format", "kind"),
    [
        ("libx264", "bframes=0", "h264", "CompressedVideo"),
        ("libx264", "bframes=3:b-adapt=0:b-pyramid=normal", "H.264", "CompressedImage"),
        ("libx264", "bframes=0:slices=3:8x8dct=1:cqm=jvt", "libx264", "FFMPEGPacket"),
        ("libx265", "bframes=2", "h265", "CompressedImage"),
        ("libx265", "bframes=0", "hevc;yuv420p;bgr8;bgr8", "FFMPEGPacket"),
    ],
)
def test_each_picture_of_a_video_has_its_own_stamp(tmp_path, encoder, settings, format, kind):
    assert numbers_in(video_bag(tmp_path, video_packets(PAN, encoder, settings), format, kind)) == (list(range(24)), "")


@pytest.mark.parametrize("encoder", ["libx264", "libx265"])
def test_a_video_waits_for_a_key_frame_at_its_start_and_after_a_lost_packet(tmp_path, encoder):
    packets = video_packets(PAN, encoder)
    numbers, loss = numbers_in(video_bag(tmp_path, packets[3:11] + packets[12:], encoder))
    assert numbers == [8, 9, 10, *range(16, 24)]
    assert all(f"lacks packets from {time} s" in loss for time in (0.0, 0.8))


def test_frame_numbers_are_found_behind_scaling_lists():
    """Hardware encoders put these lists into the sequence's parameters, and x264 does not."""

    def unit(first_byte, bits):
        return bytes([first_byte]) + int(bits.ljust(400, "1"), 2).to_bytes(50, "big")

    full, default, flat = "1" + "010" * 16, "1" + "000010001", "1" + "1" * 64
    high_profile = f"{100:08b}{0:08b}{40:08b}" + "1" + "010" + "110"
    numbers = FrameNumbers()
    numbers.follows_on(unit(0x67, high_profile + "1" + full + default + "0000" + flat + "0" + "011"))  # six bits
    verdicts = [numbers.follows_on(unit(0x41, f"111{number:06b}")) for number in (62, 63, 0, 2, 3)]
    assert verdicts == [True, True, True, False, True]


def test_a_video_starts_afresh_after_a_missing_part(tmp_path):
    """H.264 counts its frames only up to 16, so the stream itself does not show this hole."""
    packets, parts = video_packets(PAN, key_interval=22), tmp_path / "parts"
    parts.mkdir()
    for number, kept in ((0, packets[:3]), (2, packets[19:24])):
        (folder := tmp_path / str(number)).mkdir()
        bag = video_bag(folder, kept, start=number)
        (bag.close() / "run.db3").rename(parts / f"run_{number}.db3")
    bag.path = parts
    assert numbers_in(bag)[0] == [0, 1, 2, 22, 23]


def test_parameter_sets_may_come_in_a_message_of_their_own(tmp_path):
    (_, first), *rest = video_packets(PAN)
    start = first.index(b"\0\0\1\x65")
    packets = [(0, first[:start]), (0, first[start:]), *rest]
    assert numbers_in(video_bag(tmp_path, packets)) == (list(range(24)), "")


def test_markers_count_from_the_first_picture_of_a_video(tmp_path):
    bag = video_bag(tmp_path, video_packets(PAN)[3:])
    bag.write("/trial", 101.8, bag.make("std_msgs/String", "a"))
    assert read_markers(bag.close(), "/trial", None) == [(pytest.approx(1.0), "a")]


def test_a_video_without_a_key_frame_is_refused_by_name(tmp_path):
    with pytest.raises(GazeError, match="h264 video on /eye/compressed has no key frame"):
        frames_of(video_bag(tmp_path, video_packets(PAN)[1:8]).close())


def test_a_bag_of_depths_is_refused_and_a_torn_image_is_left_out(tmp_path):
    jpeg = file(".jpg", BGR)
    frames = frames_of(video_bag(tmp_path, enumerate([jpeg, jpeg, b"torn"]), "jpeg").close())
    assert [frame.stamp for frame in frames] == [100, 100.1]
    assert "left out (the first at 0.2 s" in frames[-1].loss
    (tmp_path / "depth").mkdir()
    with pytest.raises(GazeError, match="it holds depths"):
        frames_of(video_bag(tmp_path / "depth", [(0, jpeg)], "16UC1; compressedDepth").close())


def test_a_drivers_h264():
    assert len(frames_of(shared("cases/bag-h264/bag"))) == 39
