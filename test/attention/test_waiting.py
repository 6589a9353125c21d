import math
import threading
import unicodedata
from dataclasses import replace

import numpy as np
import pytest
from attention.test_attention import BLUE, OBJECTS, PLACES, RED, SHUT, frame, new_stage, play
from support import gaze_at

from nico_gaze.attention.coverage import Coverage
from nico_gaze.attention.waiting import LookWaiter
from nico_gaze.capture import Tick
from nico_gaze.scene.targets import Targets

VAGUE = gaze_at(PLACES["green_ball"], sigma=0.26)
NAN = math.nan


def wait(results, targets=("red_ball", "robot"), **options):
    waiter = LookWaiter(targets, **{"start": 0, "timeout": 1} | options)
    return next(filter(None, map(waiter.update, results)), None)


def outcome_of(waited):
    return pytest.approx((waited.outcome, waited.target, waited.latency), nan_ok=True)


def with_red(**changes):
    return Targets.of(replace(thing, **changes) if thing.id == "red_ball" else thing for thing in OBJECTS.each)


@pytest.mark.parametrize(
    ("gazes", "options", "outcome"),
    [
        ([BLUE] * 9 + [RED] * 21, {}, ("looked", "red_ball", 0.3)),
        ([RED] * 30, {"dwell": 0.5}, ("looked", "red_ball", 0)),
        ([RED] * 6 + [BLUE] * 6 + [RED] * 18, {"dwell": 0.3}, ("looked", "red_ball", 0.4)),
        ([BLUE] * 20 + [RED] * 20, {"dwell": 0.5}, ("timed_out", "", NAN)),
        ([RED] * 40, {"person": 2}, ("could_not_see", "", NAN)),
        ([BLUE] * 5 + [None] * 35, {}, ("could_not_see", "", NAN)),
        ([RED] * 3 + [SHUT] * 12 + [BLUE] * 20, {"dwell": 0.3}, ("timed_out", "", NAN)),
        ([RED] * 3 + [SHUT] * 9 + [RED] * 3 + [BLUE] * 20, {"dwell": 0.3}, ("timed_out", "", NAN)),
        ([RED] * 3 + [SHUT] * 9 + [RED] * 8, {"dwell": 0.3}, ("looked", "red_ball", 0)),
        ([RED, *[None] * 7] * 5, {"dwell": 0.5}, ("could_not_see", "", NAN)),
        ([SHUT] * 40, {}, ("could_not_see", "", NAN)),
        ([VAGUE] * 40, {}, ("could_not_see", "", NAN)),
        ([BLUE] * 5 + [replace(BLUE, primary=False)] * 35, {}, ("could_not_see", "", NAN)),
        ([BLUE] * 9 + [RED] * 21, {"targets": []}, ("looked", "blue_ball", 0)),
        ([BLUE] * 9 + [RED] * 21, {"targets": "red_ball", "start": None}, ("looked", "red_ball", 0.3)),
    ],
)
def test_waiting_for_a_look(gazes, options, outcome):
    waited = wait(play(gazes), **options)
    assert outcome == outcome_of(waited)
    assert bool(waited.message) == (waited.outcome == "could_not_see")


@pytest.mark.parametrize(("onset", "outcome"), [(29, ("looked", "red_ball", 29 / 30)), (31, ("timed_out", "", NAN))])
def test_a_looks_onset_must_be_in_time_although_it_is_named_later(onset, outcome):
    assert outcome == outcome_of(wait(play([BLUE] * onset + [RED] * 15)))


@pytest.mark.parametrize(("frames", "dwell"), [(2, 0), (1, 0.3)])
def test_a_slow_cameras_look_after_the_timeout_does_not_count(frames, dwell):
    assert wait(play([BLUE] * (2 + frames) + [RED] * 3, rate=4), dwell=dwell, timeout=0.9).outcome == "timed_out"


def test_one_ambiguous_look_that_may_be_at_the_target_is_enough_for_doubt():
    between = gaze_at(np.mean([PLACES["green_ball"], PLACES["white_ball"]], 0), sigma=0.16)
    results = play([BLUE] * 20 + [between] * 20 + [BLUE] * 25)
    assert results[35].primary.state == "ambiguous"
    assert "ambiguous" in wait(results, ["green_ball"], timeout=2).message
    assert wait(results, ["robot"], timeout=2).outcome == "timed_out"


@pytest.mark.parametrize(
    ("frames", "timeout"),
    [([], 1), ([8], 0.5), ([27, 30], 1), ([*range(5), 33], 1), (range(75), 4), ([*range(40), *range(80, 130)], 4)],
)
def test_time_without_images_is_not_taken_for_not_looking(frames, timeout):
    waiter, stage = LookWaiter(["red_ball"], start=0, timeout=timeout), new_stage()
    for number in frames:
        waiter.update(stage.attend(frame(number / 30, BLUE), OBJECTS))
    waited = waiter.expire(5)
    assert (waited.outcome, "no image came" in waited.message) == ("could_not_see", True)


@pytest.mark.parametrize(
    ("targets", "options", "outcome", "words"),
    [
        (["red_bal"], {}, "unknown_target", "did you mean `red_ball`?"),
        (["green_ball", "Red_Ball"], {}, "unknown_target", "did you mean `red_ball`?"),
        (["cup"], {}, "unknown_target", "blue_ball, green_ball"),
        (["robto"], {"timeout": 0}, "unknown_target", "did you mean `robot`?"),
        (["cup"], {"expected": ["cup"]}, "could_not_see", "`cup` was not seen"),
        (["person_2"], {}, "could_not_see", "`person_2` was not seen"),
    ],
)
def test_a_target_that_is_not_there_is_not_taken_for_not_looking(targets, options, outcome, words):
    waited = wait(play([BLUE] * 40, rate=10), targets, **options)
    assert (waited.outcome, words in waited.message, math.isnan(waited.latency)) == (outcome, True, True)


@pytest.mark.parametrize(("name", "expected"), [("cup", []), ("blue_ball_2", []), ("blue_bell", ["blue_bell"])])
def test_an_object_that_comes_later_is_waited_for(name, expected):
    stage = new_stage()
    results = [
        stage.attend(frame(n / 10, RED if n > 45 else BLUE), with_red(id=name) if n > 40 else OBJECTS)
        for n in range(50)
    ]
    assert outcome_of(wait(results, [name], timeout=0, expected=expected)) == ("looked", name, 4.6)


def test_a_group_is_waited_for_by_its_own_name_in_either_spelling():
    results = play([RED] * 35, objects=with_red(group="míče"))
    assert wait(results, [unicodedata.normalize("NFD", "míče")]).target == "míče"
    assert "in the group `míče`" in wait(results, ["red_ball"]).message


def test_the_latency_goes_by_the_hosts_clock():
    results = [replace(r, tick=Tick(r.time + 99.2, r.time, r.time + 100)) for r in play([BLUE] * 30 + [RED] * 9)]
    assert wait(results, start=100, timeout=2).latency == pytest.approx(1)


@pytest.mark.parametrize("sees_the_clock", [False, True])
def test_a_jump_back_takes_no_time(sees_the_clock):
    waiter = LookWaiter(["red_ball"], start=100, timeout=2)
    for number, result in enumerate(play([BLUE] * 30 + [RED] * 9)):
        stamp = result.time + (100 if number < 15 else 7)
        if sees_the_clock:
            waiter.expire(stamp)
        waited = waiter.update(replace(result, tick=Tick(stamp, result.time, stamp, has_jumped=number == 15)))
    assert waited.latency == pytest.approx(1, abs=0.04)


def test_a_wait_without_images_ends_although_the_clock_jumps_back():
    waiter = LookWaiter(["red_ball"], start=100, timeout=2)
    assert [bool(waiter.expire(now)) for now in (101.5, 7, 7.4, 7.6)] == [False, False, False, True]


def test_two_threads_get_the_same_outcome(monkeypatch):
    waiter, expired = LookWaiter(["red_ball"], start=0, timeout=1), []
    other = threading.Thread(target=lambda: expired.append(waiter.expire(1)))
    add_gap = Coverage.add_gap

    def interrupted(*arguments):
        monkeypatch.setattr(Coverage, "add_gap", add_gap)
        other.start()
        other.join(0.1)

    monkeypatch.setattr(Coverage, "add_gap", interrupted)
    looked = waiter.update(play([RED])[0])
    other.join()
    assert (looked.outcome, expired) == ("looked", [looked])


@pytest.mark.parametrize(("unseen", "latency"), [(9, 0.4), (45, NAN)], ids=["a blink", "away"])
def test_a_look_that_began_unseen_has_no_latency(unseen, latency):
    waited = wait(play([BLUE] * 3 + [None] * unseen + [RED] * 9), timeout=5)
    assert outcome_of(waited) == ("looked", "red_ball", latency)
    assert bool(waited.message) == math.isnan(latency)
