"""What an experimenter adds to a recording, and sees of it."""

import time

import pytest
from sittings import Lab

from nico_gaze.errors import GazeError
from nico_gaze.recording.controls import LONGEST_NOTE
from nico_gaze.recording.sitting import find_sittings, read_sitting


def mark(lab, name, is_aborted=False):
    lab.recorder.start_trial(name, "", {})
    lab.recorder.end_trial("", {}, is_aborted)


@pytest.mark.parametrize(("has_clock", "times"), [(True, [-0.05, 0.95, 1.45]), (False, [0, 1, 1.5])])
def test_a_note_keeps_its_time_its_trial_its_participant_and_any_text(tmp_path, has_clock, times):
    lab, odd = Lab(has_clock), '=1+1 <b>"שלום"\u2028😀\nmore'
    lab.recorder.start(tmp_path, False)
    lab.recorder.add_note(" early \ud83d")
    assert [note.text for note in lab.recorder.status.notes] == ["early ?"]
    lab.code = "P1"
    lab.look("robot", 1)
    lab.recorder.start_trial("3", "", {})
    lab.recorder.add_note(odd)
    lab.look("gone", 0.5)
    lab.recorder.end_trial("", {}, False)
    lab.recorder.add_note("ü" * LONGEST_NOTE)
    for text, why in ((" \n", "some text"), ("a" * (LONGEST_NOTE + 1), "up to 2000")):
        with pytest.raises(GazeError, match=why):
            lab.recorder.add_note(text)
    shown, notes = lab.recorder.status.notes, read_sitting(lab.recorder.stop()).notes

    assert notes == shown
    assert [(note.trial, note.participant) for note in notes] == [("", ""), ("3", "P1"), ("", "P1")]
    assert ([note.time for note in notes], notes[1].text) == (pytest.approx(times), odd)
    with pytest.raises(GazeError, match="nothing is being recorded"):
        lab.recorder.add_note("lost")


def test_the_status_follows_the_trials_and_offers_each_participant_a_free_number(tmp_path):
    lab = Lab()
    assert lab.recorder.status is None
    folder = lab.recorder.start(tmp_path, False)
    assert lab.recorder.status.next_trial == "1"
    mark(lab, "2")  # before any lock, so it could be anybody's
    lab.code = "A"
    lab.look("robot", 0.1)
    mark(lab, "007", is_aborted=True)
    mark(lab, "practice")
    time.sleep(0.05)
    lab.recorder.start_trial("8", "robot", {"condition": "voice"})
    lab.look("gone", 0.1)
    status = lab.recorder.status
    assert (status.folder, status.with_video, status.finished_trials, status.next_trial) == (folder, False, 2, "9")
    assert (status.trial.name, status.trial.target, status.trial.labels) == ("8", "robot", {"condition": "voice"})
    assert 0 < status.trial.seconds < status.seconds - 0.04
    assert lab.recorder.participant == "A"

    lab.recorder.end_trial("", {}, False)
    for lab.code, free in (("B", "3"), ("", "9")):
        lab.look("robot", 0.1)
        assert (lab.recorder.status.trial, lab.recorder.status.next_trial) == (None, free)
    lab.recorder.close()


def test_a_program_that_ends_before_anything_was_recorded_leaves_no_sitting(tmp_path):
    for use in (lambda lab: None, lambda lab: lab.look("gone", 0.05), lambda lab: lab.recorder.add_note("no camera")):
        lab = Lab()
        lab.recorder.start(tmp_path, False)
        use(lab)
        lab.recorder.close()
    assert len(find_sittings(tmp_path)) == len(list(tmp_path.iterdir())) == 2
