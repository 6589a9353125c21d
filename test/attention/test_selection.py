import pytest

from nico_gaze.attention.selection import Answer, Selector, State
from nico_gaze.settings import Settings

CUP = {"cup": 0.9, "pen": 0.1, None: 0.0}
PEN = {"cup": 0.1, "pen": 0.9, None: 0.0}
AWAY = {"cup": 0.0, "pen": 0.0, None: 1.0}


def after(*frames):
    selector = Selector(1, Settings())
    for number, probabilities in enumerate(frames):
        selector.see(probabilities, number / 30)
    return selector


def looks(selector):
    return [(event.kind, event.target, round(30 * event.stamp)) for event in selector.take_events()]


@pytest.mark.parametrize(
    ("cup", "frames", "target"), [(0.3, 30, "cup"), (0.2, 30, "pen"), (0.1, 2, "cup"), (0.04, 1, None)]
)
def test_a_target_is_held_while_it_is_plausible(cup, frames, target):
    assert after(CUP, *[{"cup": cup, "pen": 1 - cup, None: 0.0}] * frames).answer.target == target


@pytest.mark.parametrize(("new", "state"), [(AWAY, State.ELSEWHERE), (PEN | {"cup": 0.0}, State.AMBIGUOUS)])
def test_between_two_answers_the_state_says_why_no_target_is_named(new, state):
    assert after(CUP, new).answer == Answer(state)


def test_a_look_ends_when_it_was_first_doubted_and_the_next_starts_when_it_first_led():
    assert looks(after(CUP, CUP, AWAY, AWAY, *[PEN] * 6))[1:] == [("look_ended", "cup", 2), ("look_started", "pen", 4)]
