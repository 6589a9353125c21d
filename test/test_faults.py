"""What goes wrong in a lab: hands, crossings, odd files, a full disk and Ctrl-C."""

import json
import resource
import signal
import struct
import subprocess
import sys
import time
import zlib
from itertools import groupby

import cv2
import numpy as np
import pytest
from PIL import Image
from support import DEMO, LENS, ROOT, STEADY, crowd, demo_pipeline, looking_at

from nico_gaze import GazePipeline
from nico_gaze.errors import GazeError
from nico_gaze.media.sources import read_image
from nico_gaze.perception.gaze.model import GazeModel, Predictions


def command(*arguments, limits=()):
    def restrict():
        signal.signal(signal.SIGINT, signal.SIG_DFL)  # a shell's background jobs inherit it ignored
        for kind, most in limits:
            resource.setrlimit(kind, (most, most))

    program = [sys.executable, "-B", "-c", "from nico_gaze.cli.main import main; main()", *map(str, arguments)]
    return subprocess.Popen(
        program, cwd=ROOT, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True, preexec_fn=restrict
    )


@pytest.mark.parametrize("speed", [6, 12, 20])
def test_ids_do_not_swap_when_one_person_passes_behind_another(speed):
    pipeline, left_to_right, primaries = GazePipeline({"left": LENS}), [], set()
    for number, shift in enumerate(range(-300, 301, speed)):
        people = pipeline.process(crowd((860 + shift, 390, 0.85), (820 - shift // 2, 350, 1.15)), number / 30).people
        left_to_right.append([person.id for person in sorted(people, key=lambda person: person.origin[0])])
        primaries.add(people[0].id)
    far, near = left_to_right[0]
    assert [ids for ids, _ in groupby(left_to_right)] == [[far, near], [near], [near, far]]
    assert primaries == {near}


@pytest.mark.parametrize("reach", [(70, 32), (75, 90)], ids=["eyes", "face"])
def test_a_hand_over_the_face_gives_no_table_point_and_soon_no_object(reach):
    pipeline, image = demo_pipeline(), looking_at("yellow_ball")
    (person,) = pipeline.process(image, 0.0).people
    x, y = LENS.project(pipeline.workspace.fixed_poses["left"].inverse().apply(person.origin)).astype(int).tolist()
    covered = cv2.ellipse(image.copy(), (x, y), reach, 0, 0, 360, image[y + 25, x + 25].tolist(), -1)
    results = [pipeline.process(covered, n / 30) for n in range(1, 31)]
    assert all(person.table_point is None for result in results for person in result.people)
    assert results[-1].attended is None
    assert [pipeline.process(image, 1 + n / 30).attended for n in range(1, 16)][-1] == "yellow_ball"


def test_an_image_saved_in_other_ways_reads_the_same(tmp_path):
    bgr = cv2.resize(looking_at("robot"), (320, 180))
    rgb, turned = Image.fromarray(bgr[..., ::-1]), Image.Exif()
    turned[0x0112] = 6
    rgb.transpose(Image.ROTATE_90).save(tmp_path / "tête tournée.JPG", "JPEG", exif=turned, quality=98, subsampling=0)
    rgb.convert("RGBA").save(tmp_path / "alpha.png")
    cv2.imwrite(str(tmp_path / "deep.png"), bgr.astype(np.uint16) * 257)
    for path in tmp_path.iterdir():
        assert np.abs(read_image(path) - bgr.astype(int)).mean() < 1.5


@pytest.mark.parametrize("side", [9000, 30000])
def test_a_huge_image_is_refused_from_its_header(tmp_path, side):
    png = bytearray(cv2.imencode(".png", np.zeros((16, 16), np.uint8))[1])
    png[16:24] = struct.pack(">II", side, side)
    png[29:33] = struct.pack(">I", zlib.crc32(png[12:29]))
    (tmp_path / "huge.png").write_bytes(png)
    with pytest.raises(GazeError, match=r"huge.png: .*8192 pixels"):
        read_image(tmp_path / "huge.png")


@pytest.mark.parametrize(("option", "name"), [("--output", "out.jsonl"), ("--overlay", "out.mp4")])
def test_a_full_disk_is_one_line_and_keeps_what_was_finished(tmp_path, option, name):
    (tmp_path / "out.jsonl").write_text("earlier")
    process = command(
        "run",
        DEMO / "left.mp4",
        "--camera",
        DEMO / "left.yaml",
        option,
        tmp_path / name,
        limits=[(resource.RLIMIT_FSIZE, 20_000)],
    )
    (line,) = process.communicate()[1].splitlines()
    assert (process.returncode, name in line) == (1, True)
    assert (tmp_path / "out.jsonl").read_text() == "earlier"
    if option == "--output":
        assert json.loads((tmp_path / "out.partial.jsonl").read_text().splitlines()[10])["frame"] == 10


def test_ctrl_c_keeps_the_finished_frames(tmp_path):
    process = command("run", DEMO / "left.mp4", "--camera", DEMO / "left.yaml", "--output", tmp_path / "out.jsonl")
    while process.poll() is None and not any(path.stat().st_size for path in tmp_path.iterdir()):
        time.sleep(0.01)
    process.send_signal(signal.SIGINT)
    assert "Traceback" not in process.communicate()[1]
    (kept,) = tmp_path.iterdir()
    assert kept.name == "out.partial.jsonl"
    assert 0 < len([json.loads(line) for line in kept.read_text().splitlines()]) < 312


def with_sunglasses(image, eyes):
    for side in (-1, 1):
        cv2.ellipse(image, (eyes[0] + 33 * side, eyes[1] + 2), (29, 20), 0, 0, 360, (22, 20, 20), -1)
    return image


SPOILT = {
    "a nod's blur": lambda image, _: cv2.blur(image, (1, 9)),
    "defocus": lambda image, _: cv2.GaussianBlur(image, (0, 0), 3.5),
    "heavy JPEG": lambda image, _: cv2.imdecode(cv2.imencode(".jpg", image, [cv2.IMWRITE_JPEG_QUALITY, 4])[1], 1),
    "sunglasses": with_sunglasses,
}


@pytest.mark.parametrize("fault", SPOILT)
def test_a_spoilt_picture_raises_the_doubt_and_names_nothing_wrong(fault):
    pipeline, growth = demo_pipeline(), []
    for target in STEADY:
        pipeline.reset()
        result = pipeline.process(looking_at(target), 0.0)
        eyes = LENS.project(result.viewpoint.inverse().apply(result.people[0].origin)).astype(int).tolist()
        pipeline.reset()
        for person in pipeline.process(SPOILT[fault](looking_at(target), eyes), 0.0).people:
            assert person.attended in (target, None)
            growth.append(person.sigma / result.people[0].sigma)
    assert np.median(growth) > 1.2


def test_a_small_face_is_doubted_more_than_the_network_says(monkeypatch):
    def predict(self, eyes, *_):
        return Predictions(np.zeros((1, 2)), np.array([[0.04, 0.06]]), np.zeros(1), np.ones(1))

    monkeypatch.setattr(GazeModel, "predict", predict)
    small = cv2.resize(looking_at("robot"), (384, 216), interpolation=cv2.INTER_AREA)
    large, tiny = (demo_pipeline().process(image, 0.0).people[0] for image in (looking_at("robot"), small))
    assert (large.sigma_yaw, large.sigma_pitch) == pytest.approx((0.04, 0.06))
    assert tiny.sigma_pitch >= 0.0599 * 16 / tiny.eye_pixels > 0.063
