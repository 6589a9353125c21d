"""The clock, on invented stamps and arrivals at 30 Hz."""

import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from nico_gaze.problems import Cause
from nico_gaze.scene.clock import Clock

START = 1.7e9
TIMES = np.arange(150) / 30
ARRIVALS = START + TIMES + 0.03 + np.random.default_rng(0).uniform(0, 0.004, len(TIMES))


def ticks(stamps, arrivals=None, timing="auto"):
    clock = Clock(timing)
    arrivals = [None] * len(stamps) if arrivals is None else arrivals
    return [clock.tick(stamp, arrival) for stamp, arrival in zip(stamps, arrivals, strict=True)]


def causes(ticks):
    return {problem.cause for tick in ticks if tick for problem in tick.problems}


def worst_error(ticks, name="time", truth=TIMES):
    return max(abs(getattr(tick, name) - true) for tick, true in zip(ticks, truth, strict=True) if tick)


def dropped(ticks):
    return [number for number, tick in enumerate(ticks) if tick is None]


def jumps(ticks):
    return [number for number, tick in enumerate(ticks) if tick and tick.has_jumped]


@pytest.mark.parametrize("arrivals", [None, ARRIVALS])
def test_good_stamps_go_on_as_they_are(arrivals):
    found = ticks(START + TIMES, arrivals)
    assert [(tick.stamp, tick.host_time) for tick in found] == [(stamp, stamp) for stamp in START + TIMES]
    assert (worst_error(found) < 1e-6, causes(found)) == (True, set())


@pytest.mark.parametrize("arrivals", [None, ARRIVALS])
@pytest.mark.parametrize("error", [-1 / 30 - 0.001, -0.5, -500, -START, 5000, 1e9])
def test_one_odd_stamp_is_dropped_and_changes_nothing_else(error, arrivals):
    found = ticks(START + TIMES + error * (np.arange(150) == 40), arrivals)
    assert (dropped(found), jumps(found), causes(found)) == ([40], [], {Cause.LATE_FRAME})
    assert worst_error(found) < 1e-6


@pytest.mark.parametrize("phase", range(0, 30, 2))
@pytest.mark.parametrize("slip", [1.0, -1.0, 2.0, 0.4])
def test_stamps_that_step_to_and_fro_are_corrected_by_their_arrival(slip, phase):
    is_off = (np.arange(150) + phase) % 30 >= 15
    found = ticks(START + TIMES + slip * is_off, ARRIVALS)
    assert jumps(found) == []
    assert Cause.UNSTEADY_STAMPS in causes(found)
    assert len(dropped(found)) <= 10
    assert worst_error(found, "host_time", START + TIMES) < 0.04
    assert worst_error(found) < 0.01


@pytest.mark.parametrize(
    ("step", "arrivals", "jump"), [(-60, None, 42), (-60, ARRIVALS, 42), (60, ARRIVALS, 42), (-1, ARRIVALS, 99)]
)
def test_a_clock_that_is_set_is_one_jump_and_the_time_runs_on(step, arrivals, jump):
    stamps = START + TIMES + step * (np.arange(150) >= 40)
    found = ticks(stamps, arrivals)
    assert (jumps(found), found[-1].stamp) == ([jump], stamps[-1])
    assert worst_error(found) < (0.07 if arrivals is None else 0.01)


@pytest.mark.parametrize(("pause", "has_arrivals"), [(60, False), (60, True), (5000, True)])
def test_a_pause_is_no_jump(pause, has_arrivals):
    pauses = pause * (np.arange(150) >= 40)
    found = ticks(START + TIMES + pauses, ARRIVALS + pauses if has_arrivals else None)
    assert (causes(found), worst_error(found, truth=TIMES + pauses) < 1e-6) == (set(), True)


@pytest.mark.parametrize("speed", [0.25, 5, 1000])
def test_a_recording_at_another_speed_keeps_its_own_time(speed):
    times = TIMES + 0.8 * (np.arange(150) >= 40)
    found = ticks(100 + times, START + times / speed)
    assert (dropped(found), worst_error(found, truth=times) < 1e-6) == ([], True)


@pytest.mark.parametrize("offset", [-0.8, 0.3, 0.8, -1e8])
def test_another_clock_is_said_and_the_arrival_is_the_hosts_time(offset):
    found = ticks(START + TIMES + offset, ARRIVALS)
    assert (causes(found), worst_error(found) < 1e-6) == ({Cause.OTHER_CLOCK}, True)
    assert [tick.host_time for tick in found] == list(ARRIVALS)


@pytest.mark.parametrize("arrivals", [None, ARRIVALS])
@pytest.mark.parametrize("error", [0.1, 0.19])
def test_a_stamp_that_is_a_little_ahead_costs_a_few_frames_and_no_time(error, arrivals):
    found = ticks(START + TIMES + error * (np.arange(150) == 40), arrivals)
    assert (len(dropped(found)) <= 5, causes(found)) == (True, {Cause.LATE_FRAME})
    assert worst_error(found[41:], truth=TIMES[41:]) < 1e-6


def test_a_first_stamp_that_is_far_off_adds_no_time():
    assert worst_error(ticks(START + TIMES - 60 * (TIMES == 0), ARRIVALS)) < 0.01


def test_good_stamps_are_believed_when_a_backlog_clears():
    is_sent = (TIMES < 3.5) | (TIMES > 4)
    backlog = np.clip(0.3 * (TIMES - 0.5), 0, 0.5) * (TIMES < 3.5)
    found = ticks((START + TIMES)[is_sent], (ARRIVALS + backlog)[is_sent])
    assert worst_error(found, "stamp", (START + TIMES)[is_sent]) == 0


def test_a_few_images_that_are_held_up_are_not_another_clock():
    arrivals = np.where((TIMES > 1) & (TIMES < 1.5), START + 1.53 + TIMES / 1000, ARRIVALS)
    found = ticks(START + TIMES, arrivals)
    assert (causes(found), worst_error(found, "host_time", START + TIMES)) == (set(), 0)


def test_the_user_may_choose_the_clock():
    stamps = START + TIMES - 0.8
    assert worst_error(ticks(stamps, ARRIVALS, "camera"), "host_time", stamps) == 0
    assert worst_error(ticks(stamps, ARRIVALS, "arrival"), "stamp", ARRIVALS) == 0


@pytest.mark.parametrize(("stamps", "arrivals"), [(TIMES * 0 + 7, ARRIVALS), (np.arange(150) // 2 / 15, None)])
def test_stamps_that_stand_still_neither_stop_nor_stretch_the_time(stamps, arrivals):
    assert worst_error(ticks(stamps, arrivals)) < 0.01


def test_a_later_process_follows_the_first_ones_jump_at_once():
    later = Clock()
    first = [tick for tick in ticks(START + TIMES - 60 * (np.arange(150) >= 40), ARRIVALS) if tick]
    second = [later.tick(tick.stamp, START + tick.time + 0.05, is_judged=True) for tick in first]
    assert (dropped(second), jumps(second)) == ([], jumps(first))


def test_a_later_process_keeps_the_stamps_that_the_first_took_from_the_arrivals():
    assert Clock("arrival").tick(START, START + 0.02, is_judged=True).stamp == START


def test_after_a_reset_any_stamp_is_believed():
    clock = Clock()
    clock.tick(50.0)
    clock.reset()
    assert (tick := clock.tick(3.0)).stamp == 3.0
    assert 0 < tick.time < 0.1


@given(st.lists(st.tuples(st.floats(-2, 2) | st.floats(0, 2e9), st.none() | st.floats(0, 5)), max_size=60))
def test_the_time_always_rises_and_frames_never_stop(frames):
    found = ticks([round(stamp, 3) for stamp, _ in frames], [arrival and round(arrival, 3) for _, arrival in frames])
    times = [tick.time for tick in found if tick]
    assert all(map(math.isfinite, times))
    assert (np.diff(times) > 0).all()
    assert all(any(found[start : start + 9]) for start in range(len(found) - 8))
