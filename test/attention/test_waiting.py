import pytest
from attention.test_attention import BLUE, RED, SHUT, play

from nico_gaze.attention.waiting import LookWaiter


@pytest.mark.parametrize(
    ("gazes", "options", "outcome"),
    [
        ([BLUE] * 9 + [RED] * 21, {}, ("looked", "red_ball", 0.3)),
        ([RED] * 30, {"dwell": 0.5}, ("looked", "red_ball", 0)),
        ([RED] * 6 + [BLUE] * 6 + [RED] * 18, {"dwell": 0.3}, ("looked", "red_ball", 0.4)),
        ([BLUE] * 20 + [RED] * 20, {"dwell": 0.5}, ("timed_out", "", 0)),
        ([RED] * 40, {"person": 2}, ("could_not_see", "", 0)),
        ([BLUE] * 5 + [None] * 35, {}, ("could_not_see", "", 0)),
        ([RED] * 3 + [SHUT] * 12 + [BLUE] * 20, {"dwell": 0.3}, ("timed_out", "", 0)),
        ([RED] * 3 + [SHUT] * 9 + [RED] * 3 + [BLUE] * 20, {"dwell": 0.3}, ("timed_out", "", 0)),
        ([RED] * 3 + [SHUT] * 9 + [RED] * 8, {"dwell": 0.3}, ("looked", "red_ball", 0)),
        ([RED, *[None] * 7] * 5, {"dwell": 0.5}, ("could_not_see", "", 0)),
        ([SHUT] * 40, {}, ("could_not_see", "", 0)),
    ],
)
def test_waiting_for_a_look(gazes, options, outcome):
    waiter = LookWaiter(["red_ball", "robot"], start=0, timeout=1, **options)
    waited = next(filter(None, map(waiter.update, play(gazes))))
    assert (waited.outcome, waited.target, waited.latency) == pytest.approx(outcome)
