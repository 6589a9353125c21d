"""A bag that is cut off, split, compressed or damaged gives all that can be read, and says what is lost."""

import os
import shutil
import sqlite3
from contextlib import closing

import cv2
import numpy as np
import pytest
import yaml
import zstandard
from bags import Bag, frames_of
from rosbags import rosbag2
from support import shared

from nico_gaze.errors import GazeError
from nico_gaze.media.bag_files import is_bag
from nico_gaze.media.markers import read_markers

# At this size SQLite starts a page for each row. A cut costs all the rows of a page that lies beyond it.
NOISE = np.random.default_rng(0).integers(0, 255, (30, 120, 158, 3), np.uint8)
ROS2 = [(storage, packing) for storage in ("db3", "mcap") for packing in (None, "FILE", "MESSAGE")]
KINDS = [*ROS2, ("mcap", "STORAGE"), ("bag", None), ("bag", "LZ4")]


def new_bag(folder, storage, packing=None):
    plugin = rosbag2.StoragePlugin["MCAP" if storage == "mcap" else "SQLITE3"]
    return Bag(folder, 1 if storage == "bag" else 2, packing, storage_plugin=plugin)


def split_bag(folder, storage, packing=None, metadata=False, starts=(100, 110, 120)):
    """Three parts of ten images, a second apart. It gives the bag and its parts."""
    (path := folder / "session #1").mkdir()
    parts = []
    for number, start in enumerate(starts):
        (scratch := folder / str(number)).mkdir()
        bag = new_bag(scratch, storage, packing)
        for count in range(10):
            bag.add_image("/eye", start + count, NOISE[10 * number + count])
        bag.close()
        file = next(scratch.rglob("run.*"))
        time = f"_2026-03-01-10-00-{number}0" * (storage == "bag")
        parts.append(file.rename(path / file.name.replace("run", f"run{time}_{number}")))
    if metadata and storage != "bag":
        content = yaml.safe_load((bag.path / "metadata.yaml").read_text())
        content["rosbag2_bagfile_information"].update(
            relative_file_paths=[part.name for part in parts], message_count=30
        )
        (path / "metadata.yaml").write_text(yaml.safe_dump(content))
    return path, parts


def read(path):
    """The numbers of its images, which must be whole, and what it says is lost."""
    assert is_bag(path)
    frames = frames_of(path)
    numbers = [round(frame.stamp) - 100 for frame in frames]
    assert all(np.array_equal(frame.image, NOISE[number]) for frame, number in zip(frames, numbers, strict=True))
    return numbers, frames[0].loss


def cut(file, share=0.57):
    os.truncate(file, int(share * file.stat().st_size) // 4096 * 4096)


@pytest.mark.parametrize(("storage", "packing"), KINDS)
@pytest.mark.parametrize("metadata", [True, False])
def test_each_lost_stretch_of_a_split_bag_is_named(tmp_path, storage, packing, metadata):
    path, parts = split_bag(tmp_path, storage, packing, metadata)
    numbers, loss = read(path)
    assert numbers == list(range(30))
    assert "29.0 s are recovered" in loss if not metadata and storage != "bag" else loss == ""

    cut(parts[1])
    numbers, loss = read(path)
    kept = len(numbers) - 10
    assert numbers == [*range(kept), *range(20, 30)]
    assert 14 <= kept <= 15
    assert f"_1.{storage} is cut short or damaged (from {kept - 1}.0 s to 20.0 s)" in loss

    parts[1].unlink()
    cut(parts[2])
    numbers, loss = read(path)
    assert numbers[:14] == [*range(10), *range(20, 24)]
    assert f"run_1.{storage} is missing (from 9.0 s to 20.0 s)" in loss
    assert f"_2.{storage} is cut short or damaged (nothing after {numbers[-1]}.0 s)" in loss
    assert f"{len(numbers) - 2}.0 s are recovered" in loss


@pytest.mark.parametrize("storage", ["db3", "mcap"])
def test_a_missing_first_or_last_part_is_named(tmp_path, storage):
    path, parts = split_bag(tmp_path, storage, "FILE", metadata=True)
    parts[0].unlink()
    parts[2].write_bytes(b"")
    numbers, loss = read(path)
    assert numbers == list(range(10, 20))
    assert all(words in loss for words in (f"run_0.{storage} is missing", f"run_2.{storage} is cut", "20 of its 30"))


@pytest.mark.parametrize("storage", ["db3", "mcap"])
def test_a_recorder_killed_while_packing_loses_nothing(tmp_path, storage):
    path, parts = split_bag(tmp_path, storage, "FILE")
    for part in parts[1:]:
        part.with_suffix("").write_bytes(zstandard.ZstdDecompressor().decompressobj().decompress(part.read_bytes()))
    cut(parts[1])
    parts[2].unlink()
    (path / "metadata.yaml").touch()
    numbers, loss = read(path)
    assert (numbers, "cut short" in loss) == (list(range(30)), False)
    assert read(parts[0]) == (list(range(10)), "")


def test_messages_in_a_databases_write_ahead_log_are_read(tmp_path):
    _, parts = split_bag(tmp_path, "db3")
    (left := tmp_path / "left").mkdir()
    with closing(sqlite3.connect(parts[0])) as database:
        database.execute("PRAGMA journal_mode = WAL")
        database.execute("ATTACH ? AS later", [str(parts[1])])
        database.execute("INSERT INTO messages SELECT id + 10, topic_id, timestamp, data FROM later.messages")
        database.commit()
        for name in ("run_0.db3", "run_0.db3-wal"):
            shutil.copy(parts[0].with_name(name), left)
    assert read(left)[0] == list(range(20))
    assert len(list(left.iterdir())) == 2


def test_many_missing_parts_are_named_in_short(tmp_path):
    path, parts = split_bag(tmp_path, "mcap")
    parts[2].rename(path / "run_40.mcap")
    assert "run_2.mcap is missing, run_39.mcap is missing, and the 36 parts between" in read(path)[1]


def test_a_folder_of_several_recordings_is_not_taken_for_one(tmp_path):
    path, parts = split_bag(tmp_path, "bag", starts=(100, 110, 900))
    with pytest.raises(GazeError, match=r"several recordings .*781 s apart"):
        frames_of(path)
    parts[2].rename(path / "other_0.bag")
    with pytest.raises(GazeError, match=r"several recordings \(other_0.bag, run"):
        frames_of(path)


@pytest.mark.parametrize("storage", ["bag", "db3", "mcap"])
def test_a_damaged_bag_gives_every_frame_or_says_that_it_does_not(tmp_path, storage):
    bag, random = new_bag(tmp_path, storage), np.random.default_rng(0)
    jpeg = cv2.imencode(".jpg", NOISE[0, :60, :80])[1]
    for time in range(1, 11):
        bag.add("/eye", "CompressedImage", time, format="jpeg", data=jpeg)
    bag.close()
    file = next(tmp_path.rglob("run.*"))
    whole, counts = file.read_bytes(), []
    for start in range(0, len(whole), 4000):
        for filler in (bytes(2048), random.bytes(2048)):
            file.write_bytes(whole[:start] + filler + whole[start + 2048 :])
            try:
                frames = frames_of(bag.path)
                count, said = len(frames), frames[-1].loss
            except GazeError as error:
                count, said = 0, str(error)
            assert count == 10 or said.startswith(str(bag.path))
            counts.append(count)
    assert any(0 < count < 10 for count in counts)


@pytest.mark.parametrize(("storage", "packing"), [("mcap", "STORAGE"), ("bag", "LZ4")])
def test_a_damaged_chunk_does_not_cost_the_chunks_after_it(tmp_path, storage, packing):
    bag = new_bag(tmp_path, storage, packing)
    for time in range(1, 91):
        bag.add_image("/eye", time, np.roll(NOISE[time % 30], time) // 64)
    bag.close()
    file = next(tmp_path.rglob("run.*"))
    whole = file.read_bytes()
    middle = len(whole) // 2
    file.write_bytes(whole[:middle] + b"\xff" * 100_000 + whole[middle + 100_000 :])
    frames = frames_of(bag.path)
    assert (frames[-1].stamp, 60 < len(frames) < 90) == (90, True)
    assert f"{90 - len(frames)} messages on /eye are lost" in frames[-1].loss


def test_an_unreadable_marker_is_not_passed_over(tmp_path):
    bag = new_bag(tmp_path, "db3")
    bag.add_image("/eye", 1, NOISE[0])
    bag.write("/trial", 2, bag.make("std_msgs/String", "first"))
    bag.writer.write(bag.links["/trial"], 3 * 10**9, b"torn")
    with pytest.raises(GazeError, match="/trial that cannot be read"):
        read_markers(bag.close(), "/trial", None)


def test_packed_parts_without_metadata():
    frames = frames_of(shared("cases/bag-zstd-no-metadata/bag"))
    assert (len(frames), "no readable metadata.yaml" in frames[0].loss) == (16, True)


def test_the_loss_of_the_first_part_says_that_it_shifts_the_times(tmp_path):
    path, parts = split_bag(tmp_path, "db3")
    parts[0].unlink()
    numbers, loss = read(path)
    assert (numbers[0], "times count from a later frame" in loss) == (10, True)
