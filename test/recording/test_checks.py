"""Checks of accuracy: on the table, before a recording, and with prompts of their own."""

import time

import pytest
from sittings import Lab
from studies import POINTS, WORKSPACE

from nico_gaze.errors import GazeError
from nico_gaze.recording import checks, prompted_check
from nico_gaze.recording.layout import Check
from nico_gaze.recording.prompted_check import PromptedCheck
from nico_gaze.recording.sitting import read_sitting
from nico_gaze.scene.workspace import Seat

QUICK = 0.1  # seconds for a look: two frames


@pytest.fixture
def lab():
    lab = Lab()
    lab.code = "P1"
    lab.look("robot", 0.1)
    yield lab
    lab.recorder.close()


@pytest.fixture
def prompted(lab, monkeypatch):
    monkeypatch.setattr(prompted_check, "POLL", 0.002)
    prompted = PromptedCheck(lab.recorder, lab.stages.scene)
    yield prompted
    prompted.close()


def check(lab, *looks):
    """Each look is a target, and by how much it is missed."""
    for number, (target, miss) in enumerate(looks):
        lab.recorder.prompt_look(target, 0.2, not number)
        lab.look(target if miss else "gone", 0.2, lambda _, miss=miss: miss)
    return lab.recorder.finish_check()


def good_check(lab):
    return check(lab, ("red_ball", (0, 0.03, 0)))


def follow(lab, prompted, show=lambda prompt: prompt.target):
    """Gives the prompts that were shown. `show` gives what is looked at, or None for no frame."""
    shown, end = {}, time.monotonic() + 10
    while prompt := prompted.status.prompt:
        shown[prompt] = None
        if target := show(prompt):
            lab.look(target, 0.05)
        time.sleep(0.005)
        assert time.monotonic() < end
    return list(shown)


def test_the_miss_on_the_table_is_the_median_and_counts_rays_that_never_reach_it(lab):
    near, far, up = (("red_ball", miss) for miss in ((0, 0.02, 0), (0, 0.05, 0), (0, 0, 1)))
    made = check(lab, near, far, up, ("robot", (0, 0, 0)))
    assert [look.accuracy_cm for look in made.looks] == [2, 5, None, None]
    assert (made.accuracy_cm, "miss on the table 5.0 cm" in str(made)) == (5, True)
    assert check(lab, near, up, up).accuracy_cm is None


def test_a_check_that_an_earlier_release_stored_opens():
    look = '{"target":"mug","time":1,"seen":true,"right":true,"accuracy_deg":2}'
    angles = '"accuracy_deg":2,"precision_rms_deg":null,"precision_sd_deg":null'
    old = Check.model_validate_json(f'{{"time":1,"name":"before","right_share":1,{angles},"looks":[{look}]}}')
    assert str(old) == "Check before the trials: 1 of 1 looks seen, right target 100%, accuracy 2.00°."


def test_a_check_made_just_before_a_recording_is_kept_until_a_trial_has_started(lab, prompted, tmp_path):
    check(lab, ("red_ball", (0, 0.1, 0)))
    made = good_check(lab)
    assert (prompted.status.check, prompted.status.is_kept) == (made, False)
    lab.look("gone", 1)
    lab.recorder.start(tmp_path, False)
    lab.recorder.stop()  # a false start
    lab.recorder.start(tmp_path, False)
    lab.look("robot", 0.1)
    lab.recorder.start_trial("1", "", {})
    (kept,) = read_sitting(lab.recorder.stop()).checks
    assert (kept.name, kept.participant, kept.accuracy_cm, prompted.status.is_kept) == ("before", "P1", 3, True)
    assert kept.time == kept.looks[0].time == -1.2
    lab.recorder.start(tmp_path, False)
    assert read_sitting(lab.recorder.stop()).checks == []


@pytest.mark.parametrize("change", ["code", "person", "lab", "time", "no lock"])
def test_a_check_is_neither_kept_nor_shown_for_what_it_did_not_measure(lab, prompted, tmp_path, monkeypatch, change):
    lab.code = "" if change == "no lock" else "P1"
    good_check(lab)
    lab.code, lab.person = "P2" if change == "code" else lab.code, 2 if change == "person" else 1
    if change == "lab":
        lab.stages.use(WORKSPACE.model_copy(update={"objects": WORKSPACE.objects[:2]}))
    if change == "time":
        monkeypatch.setattr(checks, "CHECK_LIFE", 0)
    lab.look("robot", 0.1)
    lab.recorder.start(tmp_path, False)
    lab.look("robot", 0.1)
    assert read_sitting(lab.recorder.stop()).checks == []
    assert (prompted.status.check is None, prompted.status.is_kept) == (change != "no lock", False)


def test_placing_the_seat_keeps_a_check_and_moving_an_object_ends_one(lab, prompted, tmp_path):
    lab.code = "P1"
    good_check(lab)
    lab.stages.use(WORKSPACE.model_copy(update={"seat": Seat(center=(0.9, 0))}))
    lab.recorder.start(tmp_path, False)
    assert prompted.status.is_kept
    own = lab.recorder.open_check()
    lab.stages.use(WORKSPACE.model_copy(update={"objects": WORKSPACE.objects[:2]}))
    with pytest.raises(GazeError, match="objects have changed"):
        lab.recorder.confirm_check(own)
    lab.recorder.stop()


def test_one_persons_looks_are_not_filed_under_the_next_ones_code(lab):
    lab.recorder.prompt_look("robot", 0.2, True)
    lab.look("robot", 0.3)
    lab.code, lab.person = "P2", 2
    lab.look("robot", 0.1)
    with pytest.raises(GazeError, match="participant changed"):
        lab.recorder.finish_check()


def test_each_target_is_shown_and_then_measured(lab, prompted, tmp_path):
    lab.recorder.start(tmp_path, False)
    prompted.start(QUICK)
    with pytest.raises(GazeError, match="running already"):
        prompted.start(QUICK)
    shown, status = follow(lab, prompted), prompted.status

    targets = [look.target for look in status.check.looks]
    assert sorted(targets) == sorted(POINTS.keys() - {"away", "shut"})
    assert [(one.target, one.number, one.count, one.is_measuring) for one in shown] == [
        (target, number, len(targets), is_measuring)
        for number, target in enumerate(targets, 1)
        for is_measuring in (False, True)
    ]
    assert (status.check.accuracy_cm, status.is_kept, status.failure) == (0, True, "")
    assert len(read_sitting(lab.recorder.stop()).checks) == 1


@pytest.mark.parametrize("why", ["a trial started", "participant changed", "pictures stopped", "another program", ""])
def test_what_disturbs_a_prompted_check_ends_it_without_figures(lab, prompted, tmp_path, monkeypatch, why):
    def show(prompt):
        if prompt.is_measuring:
            disturb[why]()
        return None if prompt.is_measuring and why == "pictures stopped" else prompt.target

    disturb = {
        "a trial started": lambda: lab.recorder.start_trial("1", "", {}),
        "participant changed": lambda: setattr(lab, "code", "P2"),
        "pictures stopped": lambda: monkeypatch.setattr(checks, "LONGEST_STALL", 0.05),
        "another program": lambda: lab.recorder.prompt_look("robot", 1, False),
        "": prompted.cancel,
    }
    lab.recorder.start(tmp_path, False)
    prompted.start(QUICK)
    follow(lab, prompted, show)
    status = prompted.status
    assert (status.check, why in status.failure, bool(status.failure)) == (None, True, bool(why))
    assert read_sitting(lab.recorder.stop()).checks == []
    good_check(lab)
    assert prompted.status.failure == ""


def test_a_prompted_check_is_refused_where_it_cannot_work(lab, prompted, tmp_path):
    empty = Lab()
    with pytest.raises(GazeError, match="nobody is in view"):
        PromptedCheck(empty.recorder, empty.stages.scene).start()
    with pytest.raises(GazeError, match="above 0"):
        prompted.start(float("nan"))
    lab.recorder.prompt_look("robot", 1, True)
    with pytest.raises(GazeError, match="running already"):
        prompted.start()
    lab.recorder.start(tmp_path, False)
    lab.recorder.start_trial("1", "", {})
    with pytest.raises(GazeError, match="a trial is going on"):
        prompted.start()


def test_a_check_with_few_looks_seen_does_not_pass_for_a_good_one(lab, prompted):
    good_check(lab)
    made = check(lab, ("red_ball", (0, 0.01, 0)), ("robot", None))
    assert (prompted.status.check, "1 of 2 looks seen: too few" in prompted.status.failure) == (None, True)
    assert ("too few" in str(made), "°" in str(made)) == (True, False)
