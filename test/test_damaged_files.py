"""Seeded damage to each kind of file that we read: the outcome is a value or a `GazeError`, never another error."""

import os
import random
from contextlib import suppress

import cv2
import pytest
from support import DEMO, LENS, NECK, ROOT

from nico_gaze.analysis.coding import read_labels, write_elan
from nico_gaze.analysis.timeline import read_timeline
from nico_gaze.analysis.trial_table import read_trials
from nico_gaze.calibration.trials import read_cues
from nico_gaze.errors import GazeError
from nico_gaze.geometry.camera_file import read_lens
from nico_gaze.media.sources import file_frames
from nico_gaze.scene.workspace import read_workspace

ROUNDS = int(os.environ.get("FUZZING_ROUNDS", "60"))
PIECES = [b"[", b"{", b":", b"-", b'"', b"\0", b"\n", b",", b"~x", b"1e999", b"nan", b"\xff", b"*a", b"&a ", b"0"]
RESULTS = ROOT / "test/data/released/results.jsonl"


def storage(path):
    file = cv2.FileStorage(str(path), cv2.FILE_STORAGE_WRITE)
    for name, value in {"image_width": 1920, "image_height": 1080, "camera_matrix": LENS.matrix}.items():
        file.write(name, value)
    file.write("distortion_coefficients", LENS.matrix[:1, :1].repeat(5, 1) * 0)
    file.release()


def video(path):
    writer = cv2.VideoWriter(str(path), cv2.VideoWriter.fourcc(*"mp4v"), 30, (32, 32))
    for _ in range(5):
        writer.write(LENS.matrix.astype("uint8").repeat(32, 0)[:32, None].repeat(32, 1))
    writer.release()


READERS = {
    "camera.yaml": (DEMO / "left.yaml", read_lens),
    "storage.yml": (storage, read_lens),
    "workspace.yaml": (NECK / "workspace.yaml", read_workspace),
    "named.yaml": (DEMO / "named.yaml", read_workspace),
    "trials.csv": (DEMO / "trials.csv", lambda path: read_trials(path, False)),
    "looks.csv": (DEMO / "labels.csv", read_cues),
    "labels.csv": (DEMO / "labels.csv", read_labels),
    "labels.eaf": (lambda path: write_elan(path, read_timeline(RESULTS)), read_labels),
    "results.jsonl": (RESULTS, read_timeline),
    "video.mkv": (video, lambda path: list(file_frames(path))),
    "video.avi": (video, lambda path: list(file_frames(path))),
}


@pytest.mark.parametrize("name", READERS)
def test_damage_gives_a_value_or_a_clear_error(tmp_path, name):
    (source, read), path, rng = READERS[name], tmp_path / name, random.Random(0)
    if callable(source):
        source(path)
        source = path
    whole = source.read_bytes()
    errors = 0
    for _ in range(ROUNDS):
        content = bytearray(whole)
        for _ in range(rng.randint(1, 3)):
            start = rng.randrange(len(content))
            content[start : start + rng.choice([0, 1, 4, 30])] = rng.choice(PIECES)
        path.write_bytes(content)
        errors += 1
        with suppress(GazeError):
            read(path)
            errors -= 1
    assert errors
