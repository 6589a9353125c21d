"""What a sitting's folder holds, from invented gazes."""

import errno
import math
import os
import threading
import time
from collections import Counter

import pytest
from sittings import Lab
from studies import POINTS, WORKSPACE

from nico_gaze import read_results
from nico_gaze.analysis.gestures import KINDS as GESTURES
from nico_gaze.errors import GazeError
from nico_gaze.problems import Cause
from nico_gaze.recording import disk
from nico_gaze.recording.ongoing import ENDS
from nico_gaze.recording.sitting import find_sittings, read_sitting
from nico_gaze.scene.workspace import read_workspace


def events_of(folder):
    return [event for frame in read_results(folder / "results.jsonl") for event in frame.events]


def soon(condition):
    end = time.monotonic() + 5
    while not condition():
        assert time.monotonic() < end
        time.sleep(0.02)


def test_a_recording_of_part_of_a_run_counts_from_its_own_first_frame_and_has_both_ends_of_each_event(tmp_path):
    lab = Lab()
    lab.look("robot", 3)
    lab.recorder.start(tmp_path, False)
    lab.look("robot", 1)
    lab.stages.attention.joint.tell("red_ball", None)
    lab.look("robot", 0.5)
    lab.look("red_ball", 1)
    folder = lab.recorder.stop()

    frames, events = list(read_results(folder / "results.jsonl")), events_of(folder)
    assert (len(frames), frames[0].time, frames[0].stamp) == (50, 0, 1003)
    assert [frame.robot_target for frame in frames[19:21]] == [None, "red_ball"]
    looks = [(event.target, event.time) for event in events if event.kind.startswith("look")]
    assert looks == [("robot", 0), ("robot", 1.5), ("red_ball", 1.5), ("red_ball", 2.5)]
    counts = Counter(event.kind for event in events)
    assert all(counts[start] == counts[end] for start, end in ENDS.items())
    assert all(counts[start] for start in ENDS if not start.startswith(GESTURES))
    assert [(event.leader, event.latency) for event in events if event.leader] == [("robot", 0.5)]


def test_looks_end_where_the_frames_stopped(tmp_path):
    lab = Lab()
    lab.recorder.start(tmp_path, False)
    lab.look("robot", 1)
    lab.recorder.see_ends(lab.stages.attention.finish())
    lab.frames += 100
    lab.look("robot", 1)
    ends = [event.time for event in events_of(lab.recorder.stop()) if event.kind == "look_ended"]
    assert ends == pytest.approx([1, 7], abs=0.051)


def test_trials_are_placed_between_frames_by_the_clock_and_keep_their_labels_and_participant(tmp_path):
    lab = Lab()
    lab.look("robot", 2)
    lab.recorder.start(tmp_path, False)
    lab.recorder.start_trial("early", "", {})
    lab.look("robot", 1)
    lab.recorder.end_trial("", {}, False)
    lab.delay = 0.02
    lab.recorder.start_trial("007", "red_ball", {"condition": "=voice, loud"})
    lab.code = "P1"  # as when the lock was set just before, and shows only now
    lab.look("red_ball", 1)
    lab.look("gone", 1)
    lab.recorder.end_trial("", {"answer": "yes"}, False)
    lab.recorder.start_trial("forgotten", "", {})
    lab.look("robot", 1)
    lab.recorder.start_trial("stopped", "", {})
    early, voice, forgotten, stopped = read_sitting(lab.recorder.stop()).trials

    assert (early.start, early.end, early.participant) == (-0.05, 0.95, "")
    assert (voice.name, voice.start, voice.end, voice.participant) == ("007", 0.97, 2.97, "P1")
    assert voice.labels == {"condition": "=voice, loud", "answer": "yes"}
    assert [trial.is_finished for trial in (early, voice, forgotten, stopped)] == [True, True, False, False]


def test_without_a_clock_a_trial_holds_the_frames_that_were_given_in_it(tmp_path):
    lab = Lab(has_clock=False)
    lab.recorder.start(tmp_path, False)
    lab.look("robot", 1)
    lab.frames += 40
    lab.recorder.start_trial("1", "red_ball", {})
    lab.look("red_ball", 1)
    lab.recorder.end_trial("", {}, False)
    lab.frames += 40
    lab.look("robot", 1)
    (trial,) = read_sitting(lab.recorder.stop()).trials
    assert (trial.start, trial.end) == (3, 4)


def test_a_camera_that_stalls_and_goes_on_with_its_old_stamps_leaves_a_gap_for_the_trials_in_between(tmp_path):
    lab = Lab()
    lab.recorder.start(tmp_path, False)
    lab.look("robot", 1)
    lab.recorder.start_trial("dark", "red_ball", {})
    lab.lag = 2.0
    lab.recorder.end_trial("", {}, False)
    lab.look("robot", 0.5)
    lab.recorder.start_trial("lit", "red_ball", {})
    lab.look("robot", 1)
    lab.look("red_ball", 1)
    sitting = read_sitting(lab.recorder.stop())

    dark, lit = sitting.trials
    assert not any(dark.start < frame.time < dark.end for frame in read_results(sitting.results))
    onset = next(event.time for event in events_of(sitting.folder) if event.target == "red_ball")
    assert (dark.end - dark.start, onset - lit.start) == pytest.approx((2, 1.05))


def test_frames_that_were_only_held_up_shift_no_latency(tmp_path):
    lab = Lab()
    lab.recorder.start(tmp_path, False)
    lab.look("robot", 1)
    lab.lag = 0.7
    lab.recorder.start_trial("1", "red_ball", {})  # at 1.65 s
    for frame in range(16):  # they come all at once
        lab.lag = max(0.7 - 0.045 * frame, 0)
        lab.look("robot", 0.05)
    lab.lag = 0
    lab.look("robot", 0.85)
    lab.look("red_ball", 1)
    sitting = read_sitting(lab.recorder.stop())
    onset = next(event.time for event in events_of(sitting.folder) if event.target == "red_ball")
    assert onset - sitting.trials[0].start == pytest.approx(1)


def test_a_trial_without_the_participant_gives_a_warning(tmp_path):
    lab, warnings = Lab(), []
    lab.recorder.start(tmp_path, False)
    for seconds_gone in (0.4, 0.6):
        lab.recorder.start_trial("1", "robot", {})
        lab.look("gone", seconds_gone)
        lab.look("robot", 1 - seconds_gone)
        warnings.append("away or unconfirmed" in lab.recorder.end_trial("1", {}, False))
    lab.recorder.start_trial("2", "robot", {})
    assert "no pictures came" in lab.recorder.end_trial("2", {}, False)
    lab.recorder.close()
    assert warnings == [False, True]


def test_a_sitting_has_only_the_codes_that_its_own_results_carry_and_may_be_renamed_meanwhile(tmp_path):
    lab = Lab()
    lab.code = "P1"
    lab.look("robot", 0.2)
    lab.code = ""
    folder = lab.recorder.start(tmp_path, False).rename(tmp_path / "renamed")
    lab.recorder.start_trial("1", "", {})
    lab.look("robot", 0.2)
    lab.recorder.end_trial("", {}, False)
    lab.code = "P2"
    lab.look("robot", 0.2)
    lab.recorder.stop()
    sitting = read_sitting(folder)
    assert [one.participant for one in (*sitting.trials, *sitting.setups)] == ["", "", "P2"]


def test_mistakes_are_named_at_once(tmp_path):
    lab = Lab()
    with pytest.raises(GazeError, match="nothing is being recorded"):
        lab.recorder.start_trial("1", "red_ball", {})
    (tmp_path / "file").write_text("mine")
    with pytest.raises(GazeError, match="cannot record here"):
        lab.recorder.start(tmp_path / "file", False)
    lab.recorder.start(tmp_path, False)
    with pytest.raises(GazeError, match="stop that first"):
        lab.recorder.start(tmp_path, False)
    with pytest.raises(GazeError, match="no trial is going on"):
        lab.recorder.end_trial("", {}, False)
    assert "no target `red_bal`" in lab.recorder.start_trial("1", "red_bal", {})
    with pytest.raises(GazeError, match="cut off by trial `1`"):
        lab.recorder.end_trial("0", {}, False)
    with pytest.raises(GazeError, match="differ only in case"):
        lab.recorder.end_trial("1", {"cue": "a", "Cue": "b"}, False)
    with pytest.raises(GazeError, match="earlier sitting"):
        lab.recorder.start(lab.recorder.stop(), False)


def test_each_sitting_gets_a_new_folder(tmp_path):
    lab = Lab()
    for seconds in (0.1, 0.2, 0.3):
        lab.recorder.start(tmp_path, False)
        lab.look("robot", seconds)
        lab.recorder.stop()
    assert [len(list(read_results(folder / "results.jsonl"))) for folder in find_sittings(tmp_path)] == [2, 4, 6]


def test_the_lab_and_the_settings_are_kept_as_they_were_at_each_moment(tmp_path):
    lab, fewer = Lab(), WORKSPACE.model_copy(update={"objects": WORKSPACE.objects[:2]})
    lab.recorder.start(tmp_path, False)
    lab.look("robot", 1)
    lab.stages.use(fewer)
    lab.look("robot", 1)
    lab.stages.settings.switch_time = 0.3
    lab.look("robot", 1)
    lab.stages.use(WORKSPACE)
    lab.look("robot", 1)
    sitting = read_sitting(lab.recorder.stop())

    kept = [(one.time, one.lab, one.made_with["settings"]["switch_time"]) for one in sitting.setups]
    assert kept == [(0, "labs/1", 0.12), (1, "labs/2", 0.12), (2, "labs/2", 0.3), (3, "labs/1", 0.3)]
    assert [read_workspace(sitting.lab(one) / "workspace.yaml") for one in sitting.setups[:2]] == [WORKSPACE, fewer]


def test_a_check_gives_the_known_accuracy_and_precision_before_and_after_the_trials(tmp_path):
    lab, face = Lab(), sum(pose.position for pose in WORKSPACE.fixed_poses.values()) / 2
    reach = math.dist((0.9, 0, 0.4), face)
    off, shake = (reach * math.tan(math.radians(degrees)) for degrees in (2, 0.5))
    lab.recorder.start(tmp_path, False)
    lab.recorder.prompt_look("blue_ball", 1, True)  # of a check that is given up
    for seen in ("robot", "gone"):
        lab.recorder.prompt_look("robot", 2.5, seen == "robot")
        lab.look("red_ball", 0.7)  # they need a moment to follow
        lab.look(seen, 1.8, lambda frame: face - POINTS["robot"] + (0, off + shake * (-1) ** frame, 0))
    lab.recorder.finish_check()
    lab.recorder.start_trial("1", "", {})
    lab.recorder.end_trial("", {}, False)
    lab.code = "P1"  # locked late
    lab.look("robot", 0.1)
    lab.recorder.prompt_look("robot", 1, False)
    lab.look("gone", 1)
    lab.recorder.finish_check()
    before, after = read_sitting(lab.recorder.stop()).checks

    assert (before.name, before.right_share, after.name, after.accuracy_deg) == ("before", 0.5, "after", None)
    figures = before.accuracy_deg, before.precision_rms_deg, before.precision_sd_deg
    assert figures == pytest.approx((2, 1, 0.5), abs=0.03)


class FullDisk:
    """It takes `room` more bytes."""

    def __init__(self, monkeypatch, room):
        self.room, self._write = room, os.write
        monkeypatch.setattr(disk.os, "write", self.write)

    def write(self, descriptor, content):
        if self.room <= 0:
            raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))
        written = self._write(descriptor, content[: self.room])
        self.room -= written
        return written


def test_a_full_disk_is_reported_and_loses_nothing_once_there_is_room(tmp_path, monkeypatch):
    lab, full = Lab(), FullDisk(monkeypatch, room=5000)
    folder = lab.recorder.start(tmp_path, False)
    lab.look("robot", 1)
    soon(lambda: [problem.cause for problem in lab.recorder.problems] == [Cause.NOT_RECORDED])
    assert "No space left" in lab.recorder.start_trial("1", "robot", {})
    lab.look("robot", 1)
    with pytest.raises(GazeError, match="No space left"):
        lab.recorder.stop()
    assert not read_sitting(folder).has_ended
    lab.recorder.start(tmp_path, False)
    with pytest.raises(GazeError, match=f"the end of {folder} and"):
        lab.recorder.close()

    full.room = 10**9
    soon(lambda: not lab.recorder.problems)
    assert read_sitting(folder).has_ended
    assert [frame.frame for frame in read_results(folder / "results.jsonl")] == list(range(40))


def test_a_disk_that_stays_full_ends_the_recording_without_a_hole(tmp_path, monkeypatch):
    monkeypatch.setattr(disk, "MOST_WAITING", 10_000)
    lab, full = Lab(), FullDisk(monkeypatch, room=0)
    folder = lab.recorder.start(tmp_path, False)
    lab.look("robot", 1)
    full.room = 10**9
    soon((folder / "results.jsonl").exists)
    lab.look("robot", 0.2)
    with pytest.raises(GazeError, match="broken off"):
        lab.recorder.stop()
    numbers = [frame.frame for frame in read_results(folder / "results.jsonl")]
    assert numbers == list(range(len(numbers)))
    assert 0 < len(numbers) < 19


def test_no_frame_waits_for_the_disk(tmp_path, monkeypatch):
    is_stuck, may_go, write = threading.Event(), threading.Event(), os.write
    monkeypatch.setattr(disk.os, "write", lambda *given: (is_stuck.set(), may_go.wait(5), write(*given))[2])
    lab = Lab()
    folder = lab.recorder.start(tmp_path, False)
    assert is_stuck.wait(5)
    lab.look("robot", 1)
    lab.recorder.start_trial("1", "robot", {})
    assert not any(path.stat().st_size for path in folder.iterdir())
    may_go.set()
    assert len(list(read_results(lab.recorder.stop() / "results.jsonl"))) == 20
