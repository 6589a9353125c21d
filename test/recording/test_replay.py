"""Recording from Python with real models, and reading the video anew."""

import math
import shutil
import subprocess
import sys
import time

import cv2
import numpy as np
import pytest
from scipy.spatial.transform import Rotation
from support import DEMO, LENS, NECK, ROOT, TRUTH, looking_at, run, seen_through

from nico_gaze import GazePipeline, read_results
from nico_gaze.errors import GazeError
from nico_gaze.media.videos import video_frames
from nico_gaze.people.profile import Profile
from nico_gaze.recording.layout import VideoFrame
from nico_gaze.recording.sitting import read_lines, read_sitting
from nico_gaze.scene.reports import Change, Report

pytestmark = pytest.mark.xdist_group("replay")
JOINTS = dict(zip(("head_z", "head_y"), TRUTH[0]["joints"], strict=True))


@pytest.fixture(scope="module")
def sitting(tmp_path_factory):
    """On a neck, at uneven times, begun in mid-run, with all that a behaviour can tell the pipeline."""
    pipeline = GazePipeline.from_files(DEMO / "left.yaml", NECK / "workspace.yaml", switch_time=0.2)
    stamps = iter(1e9 + np.cumsum(np.random.default_rng(0).uniform(0.05, 0.11, 100)))
    buffer = np.zeros((720, 1280, 3), np.uint8)

    def show(target, frames):
        picture = cv2.resize(looking_at(target), (1280, 720), interpolation=cv2.INTER_AREA)
        for _ in range(frames):
            buffer[:], stamp = picture, float(next(stamps))
            pipeline.rig.neck.add(stamp, JOINTS)
            pipeline.process(buffer, stamp)
            buffer[:] = 0  # as a camera's library may

    show("robot", 3)
    with pipeline.recording(tmp_path_factory.mktemp("study"), video=True) as folder:
        show("robot", 6)
        pipeline.people.lock("P1")
        pipeline.people.give_profile(Profile(offset=(0.03, 0), gaze_model=pipeline.people.model.fingerprint))
        changes = [Change("blue_ball", remove=True), Change("mug", (0.335, 0.221, 0.025))]  # the demo's red ball
        pipeline.scene.report(Report(changes, lifetime=-1), 0)
        with pipeline.trial(1, target="mug", condition="voice") as labels:
            pipeline.robot_looks_at("mug")
            show("robot", 6)
            show("red_ball", 12)
            labels["answer"] = 7
        with pytest.raises(ZeroDivisionError), pipeline.trial(2):
            show("robot", 1 // 0)
    return read_sitting(folder)


def events_of(frames):
    return [(event.kind, event.target, round(event.time, 4)) for frame in frames for event in frame.events]


def test_the_trials_and_the_video_have_the_times_of_the_results(sitting):
    times = [frame.time for frame in read_results(sitting.results)]
    assert [frame.stamp for frame in video_frames(sitting.folder / "left.mp4")] == pytest.approx(times, abs=1e-4)
    assert all(
        line.joints == pytest.approx(JOINTS, abs=1e-5)
        for line in read_lines(sitting.folder / "frames.jsonl", VideoFrame)
    )
    voice, failed = sitting.trials
    assert (voice.name, voice.participant, voice.start) == ("1", "P1", times[6])
    assert (voice.labels, voice.is_finished, failed.is_finished) == ({"condition": "voice", "answer": "7"}, True, False)


@pytest.mark.parametrize("options", [[], ["--second-pass"]])
def test_the_video_is_read_anew_as_it_was_live(sitting, tmp_path, options):
    run("run", sitting.folder, "--output", tmp_path / "anew.jsonl", *options)
    live, anew = list(read_results(sitting.results)), list(read_results(tmp_path / "anew.jsonl"))
    assert [(frame.time, frame.stamp) for frame in anew] == [(frame.time, frame.stamp) for frame in live]
    starts = [[event for event in events_of(frames) if event[0].endswith("started")] for frames in (live, anew)]
    assert ("shared_attention_started", "mug", round(live[12].time, 4)) in starts[0]
    assert starts[1] == starts[0]
    assert [thing.id for thing in anew[-1].objects] == [thing.id for thing in live[-1].objects]
    then, now = live[-1].people[0], anew[-1].people[0]
    assert (now.participant, now.personalised, now.dwell) == ("P1", True, then.dwell)


def test_a_corrected_workspace_is_used_in_place_of_the_sittings_own(sitting):
    pipeline = GazePipeline.from_files(workspace=NECK / "workspace.yaml")
    renamed = [thing.model_copy(update={"id": thing.id.upper()}) for thing in pipeline.workspace.objects]
    pipeline.change_workspace(pipeline.workspace.model_copy(update={"objects": tuple(renamed)}))
    _, result = next(pipeline.replay(sitting.folder))
    assert result.located
    assert "BLUE_BALL" in result.scene.ids


def test_a_video_that_broke_off_is_read_as_far_as_it_goes_but_damage_in_a_whole_one_is_named(sitting, tmp_path):
    folder = shutil.copytree(sitting.folder, tmp_path / "copy")
    video = (folder / "left.mp4").read_bytes()
    (folder / "left.mp4").write_bytes(video[: video.rindex(b"moof") + 300])
    with pytest.raises(GazeError, match="damaged at"):
        list(GazePipeline().replay(folder))
    (folder / "ended.json").unlink()
    assert 18 <= len(list(GazePipeline().replay(folder))) < 24


def test_a_knock_from_before_the_recording_still_counts_when_it_is_read_anew(tmp_path):
    pipeline, level = GazePipeline.from_files(lab=DEMO), looking_at("robot")
    knocked = seen_through(level, LENS, Rotation.from_euler("y", 7, degrees=True).as_matrix())
    for number, image in enumerate([level] * 8 + [knocked] * 14):
        pipeline.process(image, number / 10)
    with pipeline.recording(tmp_path, video=True) as folder:
        live = pipeline.process(knocked, 2.2)
    ((_, anew),) = GazePipeline().replay(folder)
    assert math.dist(anew.primary.origin, live.primary.origin) < 0.03  # uncorrected, it is 9 cm
    assert any("has moved by 7°" in str(problem) for problem in anew.problems)


def test_the_video_keeps_a_face_nearly_without_loss(tmp_path):
    pipeline, rng = GazePipeline.from_files(lab=DEMO), np.random.default_rng(0)
    with pipeline.recording(tmp_path, video=True) as folder:
        for number in range(4):
            image = (looking_at("robot") + rng.normal(0, 3, (1080, 1920, 1))).clip(0, 255).astype(np.uint8)
            result = pipeline.process(image, number / 30)
    *_, last = video_frames(folder / "left.mp4")
    errors = last.image[..., 1].astype(float) - image[..., 1]
    x, y = LENS.project(result.viewpoint.inverse().apply(result.primary.origin)).astype(int)
    assert errors[y - 40 : y + 40, x - 40 : x + 40].std() < 1 < 2 < errors[800:, 800:1200].std()


@pytest.mark.filterwarnings("ignore:.*no pictures came")
def test_live_a_trial_goes_by_the_clock_and_by_the_lock_as_it_is_then(tmp_path):
    pipeline = GazePipeline.from_files(lab=DEMO, live=True)
    with pipeline.recording(tmp_path) as folder:
        for number in range(3):
            pipeline.process(looking_at("robot"), number / 10)
        pipeline.people.lock("P1")
        with pipeline.trial(1):
            time.sleep(0.3)
        pipeline.people.lock("")
        with pipeline.trial(2):
            pass
    pipeline.close()
    first, second = read_sitting(folder).trials
    assert (first.participant, second.participant, first.end - first.start > 0.29) == ("P1", "", True)


def test_a_program_that_ends_without_stopping_leaves_a_whole_sitting(tmp_path):
    program = f"import numpy, nico_gaze; gaze = nico_gaze.GazePipeline(); gaze.start_recording({str(tmp_path)!r})"
    program += "; gaze.process(numpy.zeros((120, 160, 3), 'uint8'), 0)"
    subprocess.run([sys.executable, "-c", program], check=True, cwd=ROOT)
    assert read_sitting(next(tmp_path.iterdir())).has_ended


def test_no_picture_is_kept_unless_it_is_asked_for(tmp_path):
    cv2.imwrite(str(tmp_path / "face.jpg"), looking_at("robot"))
    run("run", tmp_path / "face.jpg", "--lab", DEMO, "--record", tmp_path / "study")
    (folder,) = (tmp_path / "study").iterdir()
    assert {path.suffix for path in folder.rglob("*.*")} == {".json", ".jsonl", ".yaml"}
    assert {path.name for path in (folder / "labs/1").iterdir()} == {"left.yaml", "workspace.yaml"}
    assert sum(path.stat().st_size for path in folder.rglob("*.*")) < 6000
    with pytest.raises(SystemExit, match="without video"):
        run("run", folder)
    with pytest.raises(SystemExit, match="stays as it was recorded"):
        run("run", tmp_path / "face.jpg", "--output", folder / "results.jsonl")
