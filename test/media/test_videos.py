"""A video is read as its own metadata tells a player to show it."""

import struct
from fractions import Fraction

import av
import cv2
import numpy as np
import pytest
from support import shared

from nico_gaze.media.sources import file_frames

BLOCKS = np.random.default_rng(0).integers(30, 225, (3, 4, 3), np.uint8)
PICTURE = BLOCKS.repeat(16, 0).repeat(16, 1)
IDENTITY = struct.pack(">9i", 1 << 16, 0, 0, 0, 1 << 16, 0, 0, 0, 1 << 30)


def write(path, images=(PICTURE,) * 3, times=None, options=None, conversion=None, **settings):
    """`times` are in milliseconds, and `settings` are the encoder's."""
    with av.open(str(path), "w") as container:
        stream = container.add_stream("libx264", 25, {"qp": "4", **(options or {})})
        stream.codec_context.height, stream.codec_context.width = images[0].shape[:2]
        for name, value in {"time_base": Fraction(1, 1000), **settings}.items():
            setattr(stream.codec_context, name, value)
        for image, time in zip(images, times or range(0, 40 * len(images), 40), strict=True):
            picture = av.VideoFrame.from_ndarray(np.ascontiguousarray(image), "bgr24")
            picture = picture.reformat(format="yuv420p", **conversion or {})
            picture.pts = time
            container.mux(stream.encode(picture))
        container.mux(stream.encode(None))
    return path


def set_matrix(path, a, b, c, d):
    """In the track's header, which comes after the movie's."""
    head, _, tail = path.read_bytes().rpartition(IDENTITY)
    entries = (round(value * 65536) for value in (a, b, 0, c, d, 0, 0, 0, 16384))
    path.write_bytes(head + struct.pack(">9i", *entries) + tail)


def shows(path, expected=PICTURE):
    image = next(file_frames(path)).image
    return image.shape == expected.shape and np.median(cv2.absdiff(image, expected).max(-1)) <= 4


@pytest.mark.parametrize(
    ("stored", "matrix"),
    [
        (PICTURE, (1, 0, 0, 1)),
        (np.rot90(PICTURE, 1), (0, 1, -1, 0)),
        (np.rot90(PICTURE, 2), (-1, 0, 0, -1)),
        (np.rot90(PICTURE, 3), (0, -1, 1, 0)),
        (PICTURE[:, ::-1], (-1, 0, 0, 1)),
        (PICTURE[::-1], (1, 0, 0, -1)),
        (PICTURE.swapaxes(0, 1), (0, 1, 1, 0)),
        (PICTURE[::-1, ::-1].swapaxes(0, 1), (0, -1, -1, 0)),
    ],
)
def test_each_turn_and_mirror_is_undone(tmp_path, stored, matrix):
    set_matrix(path := write(tmp_path / "a.mp4", [stored]), *matrix)
    assert shows(path)


def test_a_turn_that_is_no_right_angle(tmp_path):
    cosine, sine = np.cos(np.radians(160)), np.sin(np.radians(160))
    set_matrix(path := write(tmp_path / "a.mp4"), cosine, sine, -sine, cosine)
    assert shows(path, cv2.warpAffine(PICTURE, cv2.getRotationMatrix2D((31.5, 23.5), -160, 1), (64, 48)))


@pytest.mark.parametrize("name", ["a.mp4", "a.mkv", "a.ts"])
@pytest.mark.parametrize(("width", "aspect"), [(48, Fraction(4, 3)), (72, Fraction(8, 9))])
def test_pixels_are_made_square(tmp_path, name, width, aspect):
    assert shows(write(tmp_path / name, [cv2.resize(PICTURE, (width, 48))] * 3, sample_aspect_ratio=aspect))


def test_pixels_are_made_square_before_the_turn(tmp_path):
    path = write(tmp_path / "a.mp4", [np.rot90(PICTURE)[:, ::2]], sample_aspect_ratio=Fraction(2))
    set_matrix(path, 0, 1, -1, 0)
    assert shows(path)


@pytest.mark.skipif(not hasattr(av.CodecContext, "coded_side_data"), reason="this PyAV cannot see the cropping")
def test_the_containers_clean_aperture_is_cut_out(tmp_path):
    path = write(tmp_path / "a.mov", [np.pad(PICTURE, ((4, 12), (14, 2), (0, 0)))])
    content = bytearray(path.read_bytes())
    aperture = struct.pack(">I4s8i", 40, b"clap", 64, 1, 48, 1, 6, 1, -4, 1)  # its size, and its centre's offset
    for box in (b"moov", b"trak", b"mdia", b"minf", b"stbl", b"stsd", b"avc1"):
        start = content.rindex(box) - 4
        struct.pack_into(">I", content, start, struct.unpack_from(">I", content, start)[0] + len(aperture))
    start = content.rindex(b"avcC") - 4
    path.write_bytes(content[:start] + aperture + content[start:])
    assert shows(path)


@pytest.mark.parametrize(("matrix", "code"), [("ITU601", 5), ("ITU709", 1)])
@pytest.mark.parametrize("colour_range", [1, 2], ids=["limited", "full"])
def test_colours_follow_the_range_and_the_matrix(tmp_path, matrix, code, colour_range):
    conversion = {"dst_colorspace": matrix, "dst_color_range": colour_range}
    assert shows(write(tmp_path / "a.mp4", conversion=conversion, colorspace=code, color_range=colour_range))


def test_an_interlaced_picture_shows_one_moment(tmp_path):
    moments = [np.full((48, 64, 3), 20 * number, np.uint8) for number in range(12)]
    woven = moments[::2]
    for first, second in zip(woven, moments[1::2], strict=True):
        first[1::2] = second[1::2]
    frames = list(file_frames(write(tmp_path / "a.ts", woven, options={"flags": "+ildct", "x264-params": "tff=1"})))
    assert [frame.stamp for frame in frames] == pytest.approx(np.arange(6) / 25)
    assert all(np.ptp(frame.image[8:-8]) < 5 for frame in frames)


GREYS = [np.full((48, 64, 3), 20 * number, np.uint8) for number in range(8)]


def stamps_and_numbers(path):
    frames = list(file_frames(path))  # each is kept while the next is read
    return [(round(1000 * frame.stamp), round(frame.image.mean() / 20)) for frame in frames]


@pytest.mark.parametrize("name", ["a.mp4", "a.mkv", "a.ts"])
@pytest.mark.parametrize("start", [0, 7000])
def test_a_variable_rate_keeps_its_times_from_any_start(tmp_path, name, start):
    times = [0, 40, 60, 200, 900, 920, 1000, 1040]
    path = write(tmp_path / name, GREYS, [start + time for time in times])
    assert stamps_and_numbers(path) == list(zip(times, range(8), strict=True))


def test_what_an_edit_list_trims_is_not_shown(tmp_path):
    path = write(tmp_path / "a.mp4", GREYS, range(-120, 200, 40))
    assert stamps_and_numbers(path) == [(40 * number, number + 3) for number in range(5)]


def test_the_default_track_is_shown(tmp_path):
    with av.open(str(path := tmp_path / "a.mkv"), "w") as container:
        streams = [container.add_stream("mjpeg", 25, width=64, height=48, pix_fmt="yuvj420p") for _ in range(2)]
        streams[1].disposition = av.stream.Disposition.default
        for stream, image in zip(streams, (GREYS[1], GREYS[5]), strict=True):
            container.mux(stream.encode(av.VideoFrame.from_ndarray(image, "bgr24")))
    assert stamps_and_numbers(path) == [(0, 5)]


def test_a_phones_video_is_upright():
    folder = shared("cases/phone-rotated-video")
    assert shows(folder / "portrait.mp4", next(file_frames(folder / "upright.mp4")).image)


def test_an_avi_with_b_frames_keeps_its_times(tmp_path):
    path = write(tmp_path / "a.avi", [PICTURE] * 12, range(12), {"x264-params": "b-adapt=0"}, time_base=Fraction(1, 25))
    assert [frame.stamp for frame in file_frames(path)] == pytest.approx(np.arange(12) / 25)


def test_a_title_need_not_be_utf8(tmp_path):
    path = write(tmp_path / "a.mkv")
    path.write_bytes(path.read_bytes().replace(b"Lavf", b"Zo\xeb "))
    assert shows(path)
