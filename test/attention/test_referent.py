import math
from dataclasses import replace

import numpy as np
import pytest
from gestures import NAMES, hand, history_of, person, results_of
from hypothesis import given, settings
from hypothesis import strategies as st
from support import demo_pipeline, looking_at

from nico_gaze.attention.history import History
from nico_gaze.attention.weighing import SOURCES, Reading, weigh
from nico_gaze.errors import GazeError
from nico_gaze.scene.targets import NO_TARGETS
from nico_gaze.settings import Settings

ROBOT = person(robot=0.97, on_table=False)


def meant(*script, rate=30, **question):
    return history_of(*script, rate=rate).referent(**question)


def chances(referent):
    return dict.fromkeys(NAMES, 0.0) | {candidate.target: candidate.probability for candidate in referent.ranking}


@pytest.mark.parametrize("rate", [2, 30])
@pytest.mark.parametrize("away", [ROBOT, person(on_table=False), person(person_2=0.9, on_table=False)])
def test_a_look_away_is_no_vote_against_an_object(away, rate):
    other = person(id=2, box=0.9)
    alone = meant((1, person(mug=0.9)), rate=rate)
    referent = meant((1, person(mug=0.9), other), (1, away, other), rate=rate)
    assert (referent.target, referent.evidence, referent.person) == ("mug", ("gaze",), 1)
    assert referent.probability == pytest.approx(alone.probability, abs=0.01)


def test_the_eyes_lead_the_word_by_a_second_and_the_hand_by_half():
    looked = history_of((1, person(mug=0.9)), (5, ROBOT))
    assert [looked.referent(start, start + 0.3).target for start in (0.2, 1.9, 2.6)] == ["mug", "mug", None]
    pointed = history_of((1, hand(mug=0.9)), (5,))
    assert [pointed.referent(start, start + 0.3).target for start in (1.4, 1.9)] == ["mug", None]


def test_each_word_gets_its_own_look():
    history = history_of((1.2, person(mug=0.95)), (1.2, person(cup=0.95)), (1.2, person(box=0.95)))
    assert [history.referent(start, start + 1.1).target for start in (0, 1.2, 2.4)] == ["mug", "cup", "box"]
    assert history.referent(2.4) == history.referent(2.4, history.newest)
    assert history.referent(end=2.3) == history.referent(0.3, 2.3)


def test_a_long_ambiguous_look_stays_ambiguous_even_if_its_leader_flickers():
    flicker = [(1 / 30, person(mug=0.5, cup=0.45)), (1 / 30, person(mug=0.45, cup=0.5))] * 30
    for referent in meant((20, person(mug=0.5, cup=0.45)), start=0), meant(*flicker):
        assert referent.target is None
        assert 0.38 < chances(referent)["cup"] <= chances(referent)["mug"] + 0.01 < 0.5


def test_a_glance_counts_less_than_a_fixation_even_beside_an_outage():
    assert meant((1, ROBOT), (0.1, person(mug=0.95)), (0.5, ROBOT)).target is None
    assert meant((0.4, person(cup=0.95)), (0.1, person(mug=0.95))).probability > 0.65
    results = results_of((1.5, ROBOT), (1 / 30, person(mug=0.95)))
    history = History()
    for result in results[:15] + results[-1:]:
        history.see(result)
    assert history.referent().target is None


def test_an_unlisted_thing_speaks_for_none_but_their_own_hand_does_not():
    assert meant((0.4, person(mug=0.9)), (1.5, person())).none > 0.75
    pointing = hand(person=1, mug=0.9)
    assert meant((1, person(), pointing)).probability == pytest.approx(meant((1, ROBOT, pointing)).probability)


def test_eyes_and_hands_that_agree_sharpen_each_other():
    referent = meant((1, person(cup=0.45, box=0.5), hand(person=1, mug=0.5, cup=0.45)))
    assert referent.target == "cup"
    assert referent.probability > 0.8
    assert {one.target: one.evidence for one in referent.ranking} == {
        "cup": ("gaze", "pointing"),
        "mug": ("pointing",),
        "box": ("gaze",),
    }


def test_a_look_at_one_and_a_pointing_at_another_rank_both():
    found = chances(meant((2, person(mug=0.97, cup=0.01), hand(person=1, cup=0.97, mug=0.01))))
    assert 0.25 < found["mug"] < found["cup"] < 0.7


def test_what_was_held_all_along_is_weaker_than_a_pointing_or_a_look():
    held = hand("holding", id=2, person=1, mug=0.98)
    assert meant((3, ROBOT, held)).target == "mug"
    assert chances(meant((3, ROBOT, held), (0.6, ROBOT, held, hand(person=1, cup=0.9))))["cup"] > 0.7
    assert meant((3, person(cup=0.9), held)).target == "cup"


def test_candidates_resolve_an_ambiguity_and_do_not_overrule_a_clear_look():
    assert meant((1, person(mug=0.55, cup=0.4)), candidates="cup").target == "cup"
    clear = meant((1, person(mug=0.93, cup=0.05)), candidates=["cup", "box"])
    assert [one.target for one in clear.ranking] == ["cup"]
    assert clear.probability == clear.none > 0.8


def test_no_evidence_differs_from_eyes_that_never_came_to_the_table():
    for unseen in History().referent(), meant((2,)), meant((2, hand("resting"))):
        assert (unseen.target, unseen.none, unseen.ranking, unseen.evidence, unseen.person) == (None, 1, [], (), None)
    assert meant((2, replace(person(), probabilities={}))).evidence == ()
    assert (meant((2, ROBOT)).none, meant((2, ROBOT)).evidence) == (1, ("gaze",))


def test_only_that_person_counts():
    bystander = person(id=2, box=0.9), hand(person=2, box=0.9)
    history = history_of((2, person(mug=0.9), *bystander), (4, *bystander))
    assert [history.referent(0, 1.9, person=id).target for id in (0, 1, 2, 3)] == ["mug", "mug", "box", None]
    assert history.referent().evidence == ()
    newcomer = replace(person(id=2, box=0.9), primary=True)
    assert meant((2, person(mug=0.9)), (3, newcomer), start=1, end=2.1).person == 1


def test_a_hand_without_an_owner_counts_most_where_no_face_is_in_view():
    pointing = hand(mug=0.95)
    alone, beside, among = (meant((1, *faces, pointing)) for faces in ([], [ROBOT], [ROBOT, person(id=2)]))
    assert (alone.target, alone.person, beside.target, among.target) == ("mug", None, "mug", None)
    assert alone.probability > beside.probability + 0.2
    assert meant((1, ROBOT), (5, hand(person=1, mug=0.9))).person == 1
    assert meant((1, ROBOT, person(id=2)), (5, pointing), person=2).target is None


@pytest.mark.parametrize(
    ("question", "words"),
    [
        ({"start": 65, "end": 64}, "before it starts"),
        ({"start": math.nan}, "finite"),
        ({"end": "3"}, "finite"),
        ({"start": 69, "end": 75}, "future"),
        ({"start": 75}, "future"),
        ({"start": 5, "end": 20}, "a minute is kept"),
        ({"candidates": ["mug", "Cup"]}, "did you mean `cup`"),
        ({"candidates": "robot"}, "none of the objects: box, cup, mug"),
        ({"candidates": [3]}, "as text"),
        ({"person": -1}, "must be an id"),
    ],
)
def test_a_bad_question_is_refused(question, words):
    with pytest.raises(GazeError, match=words):
        meant((70, ROBOT), rate=1, **question)


def test_it_keeps_a_minute_until_time_jumps():
    history, results = (
        History(Settings(min_probability=0.3)),
        results_of((30, ROBOT), (1, person(mug=0.5)), (59,), rate=2),
    )
    for result in results:
        history.see(replace(result, scene=result.scene if result.time < 40 else NO_TARGETS))
    assert history.referent(30.5, 31, candidates="mug").target == "mug"
    assert len(history._moments) <= 124
    history.see(replace(results[0], tick=replace(results[0].tick, host_time=32, has_jumped=True)))
    assert history.referent(30.5, 31).evidence == ()


def test_a_camera_that_has_stopped_does_not_answer_for_the_present():
    assert meant((1, person(mug=0.9)), now=10).evidence == ()


def test_the_pipeline_answers_by_its_stamps_until_it_is_reset():
    pipeline = demo_pipeline()
    pipeline.process(looking_at("red_ball"), 100.0, looking_at("red_ball", "right"))
    pipeline.finish()
    assert pipeline.referent(100, 100.2, candidates=["red_ball", "blue_ball"]).target == "red_ball"
    pipeline.reset()
    assert pipeline.referent().evidence == ()


@st.composite
def readings(draw):
    found = []
    for _ in range(draw(st.integers(0, 6))):
        odds = np.array(draw(st.lists(st.floats(0, 1), min_size=5, max_size=5))) + 1e-9
        shares = dict(zip([*NAMES, None], (odds / odds.sum()).tolist(), strict=False))
        source, time = draw(st.sampled_from(list(SOURCES))), draw(st.floats(-2, 3))
        found.append(Reading(source, time, draw(st.floats(0.01, 1)), shares))
    return found


@settings(max_examples=40)
@given(readings(), st.sets(st.sampled_from(NAMES)))
def test_the_answer_is_a_distribution_whatever_the_order_and_the_frame_rate(frames, candidates):
    referent = weigh(frames, 0, 2, candidates)
    ranked = [one.probability for one in referent.ranking]
    assert ranked == sorted(ranked, reverse=True)
    assert sum(ranked) + referent.none == pytest.approx(1)
    assert all(0 < one.probability < 1 and one.evidence for one in referent.ranking)
    halves = [replace(one, seconds=one.seconds / 2) for one in frames[::-1]] * 2
    assert chances(weigh(halves, 0, 2, candidates)) == pytest.approx(chances(referent), abs=0.002)
    free = chances(weigh(frames, 0, 2))
    for name, probability in chances(referent).items():
        assert probability >= free[name] - 0.002 if name in (candidates or NAMES) else probability == 0


@settings(max_examples=40)
@given(readings())
def test_one_cue_is_never_surer_than_its_surest_frame(frames):
    looks = [replace(one, source="gaze") for one in frames]
    for name, probability in chances(weigh(looks, 0, 2)).items():
        assert probability <= max((one.shares[name] / sum(one.shares.values()) for one in looks), default=0)
