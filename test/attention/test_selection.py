from dataclasses import replace

import pytest
from support import gaze_at

from nico_gaze.attention.selection import Answer, Selector, State
from nico_gaze.people.fixations import Fixation
from nico_gaze.settings import Settings


def frame(fixation, length=0.0, eye_share=1.0, **probabilities):
    probabilities[None] = 1 - sum(probabilities.values())
    changes = {"probabilities": probabilities, "fixation": Fixation(fixation, length), "eye_share": eye_share}
    return replace(gaze_at((0, 0, 0)), **changes)


CUP, PEN, AWAY = frame(1, cup=0.9, pen=0.1), frame(2, cup=0.1, pen=0.9), frame(3, cup=0, pen=0)
BLINK = replace(CUP, probabilities={})


def after(*frames, rate=30):
    selector = Selector(1, Settings())
    for number, gaze in enumerate(frames):
        selector.see(gaze, number / rate, {"cup", "pen", "robot", None})
    return selector


def looks(selector):
    return [(event.kind, event.target, round(30 * event.time)) for event in selector.take_events()]


@pytest.mark.parametrize(
    ("fixation", "cup", "frames", "target"),
    [(1, 0.4, 30, "cup"), (1, 0.3, 30, "pen"), (2, 0.4, 2, "cup"), (2, 0.4, 30, "pen"), (2, 0.3, 1, None)],
)
def test_a_target_is_held_while_it_is_plausible_and_the_eyes_rest(fixation, cup, frames, target):
    assert after(CUP, *[frame(fixation, cup=cup, pen=1 - cup)] * frames).answer.target == target


@pytest.mark.parametrize(("new", "state"), [(AWAY, State.ELSEWHERE), (PEN, State.AMBIGUOUS)])
def test_between_two_answers_the_state_says_why_no_target_is_named(new, state):
    assert after(CUP, new).answer == Answer(state)


def test_a_look_ends_when_it_was_first_doubted_and_the_next_starts_when_it_first_led():
    assert looks(after(CUP, CUP, AWAY, AWAY, *[PEN] * 6))[1:] == [("look_ended", "cup", 2), ("look_started", "pen", 4)]


def test_a_look_down_that_might_have_been_a_blink_is_named_as_soon_as_any_other():
    down = [frame(2, frames / 30, cup=0.1, pen=0.9) for frames in range(1, 5)]
    assert looks(after(CUP, BLINK, *down))[1:] == [("look_ended", "cup", 1), ("look_started", "pen", 1)]


def test_a_slow_camera_carries_no_target_over_to_a_frame_that_does_not_show_it():
    assert after(CUP, frame(2, cup=0.4, pen=0.6), rate=2).answer.target == "pen"
    assert after(CUP, BLINK, rate=2).answer == Answer(State.EYES_HIDDEN)


def test_a_look_does_not_grow_while_the_eyes_are_shut():
    selector = after(*[CUP] * 4, *[BLINK] * 10)
    assert (selector.answer.target, selector.dwell) == ("cup", pytest.approx(0.1))


@pytest.mark.parametrize(
    ("target", "eye_share", "named"), [("robot", 1, True), ("robot", 0.3, False), ("cup", 0.3, True)]
)
def test_eye_contact_needs_eyes(target, eye_share, named):
    assert after(frame(1, eye_share=eye_share, **{target: 0.9})).answer.target == (target if named else None)


def test_eye_contact_ends_when_the_eyes_can_no_longer_be_read():
    assert after(frame(1, robot=0.9), frame(1, eye_share=0.3, robot=0.9)).answer.target is None


def test_a_blink_does_not_hold_a_target_that_has_gone():
    selector = after(CUP)
    selector.see(BLINK, 1 / 30, {"pen", None})
    assert selector.answer.target is None
