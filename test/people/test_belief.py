"""The model of attention, on invented people."""

from dataclasses import replace

import numpy as np
import pytest
from support import gaze_at
from visitors import (
    AWAY,
    CAMERA,
    FAR_ROW,
    NEAR_ROW,
    PLACES,
    Visitor,
    likeliest_target,
    listing,
    mean_error,
    table_with,
    thing,
)

from nico_gaze.errors import GazeError
from nico_gaze.people.fixations import Fixation
from nico_gaze.people.observer import Observer
from nico_gaze.people.profile import Profile
from nico_gaze.people.surroundings import Surroundings
from nico_gaze.scene.targets import Targets


@pytest.mark.parametrize("bias", [(2, -5), (-1, 8), (0, -8)])
def test_a_few_unprompted_looks_take_most_of_a_bias_away(bias):
    before, after = (mean_error(lambda visitor: visitor.wander(looks), bias=bias) for looks in (0, 15))
    assert after < 3 < 5 < before


def test_the_doubt_starts_as_a_strangers_and_narrows():
    visitor = Visitor(0, (0, 4))
    first, later = visitor.corrected("robot"), visitor.wander(15).corrected("robot")
    assert (first.sigma_pitch, first.calibration) == (0.08, 0)
    assert later.sigma_pitch < 0.068
    assert 0.4 < later.calibration < 0.9


@pytest.mark.parametrize(
    ("listed", "visit"),
    [
        (NEAR_ROW, lambda visitor: visitor.wander(30)),
        (FAR_ROW, lambda visitor: visitor.wander(30)),
        (
            PLACES,
            lambda v: v.look("robot", *map(tuple, v.rng.uniform([0.1, -0.6, -0.1], [0.8, 0.6, 0.15], (20, 3)))).wander(
                7
            ),
        ),
        (FAR_ROW, lambda visitor: visitor.look("white_ball", seconds=60).look("robot", "robot", AWAY)),
    ],
    ids=["the far row unlisted", "the near row unlisted", "hands and floor", "a stare at something unlisted"],
)
def test_it_does_no_harm_to_somebody_without_a_bias(listed, visit):
    assert mean_error(visit, around=listing(listed)) < mean_error(lambda visitor: visitor) + 0.5


def test_a_place_is_one_piece_of_evidence_however_often_it_is_looked_at():
    def after(returns):
        visitor = Visitor(0, (0, 6), listing(["green_ball"])).look(*["green_ball", "robot"] * returns)
        return visitor.last.calibration, visitor.said[-2]["green_ball"]

    assert after(40) == pytest.approx(after(2), abs=0.02)
    assert after(40)[0] < Visitor(0, (0, 6)).wander(40).last.calibration - 0.1


def test_work_at_unlisted_places_is_not_named_and_does_not_spoil_the_next_trial():
    visitors = [Visitor(seed, around=listing(FAR_ROW)).look(*NEAR_ROW * 30) for seed in range(12)]
    at_work = [likeliest_target(said) for visitor in visitors for said in visitor.said]
    assert np.mean(np.greater(at_work, 0.5)) < 0.1
    assert np.mean(np.greater(at_work, 0.8)) < 0.02
    trials = [visitor.look(name).said[-1][name] for visitor in visitors for name in ("robot", *FAR_ROW)]
    assert np.mean(np.greater(trials, 0.5)) > 0.9


def test_favourite_targets_stay_named_however_often_they_are_returned_to():
    visitors = [Visitor(seed).look(*["red_ball", "white_ball"] * 30) for seed in range(12)]
    assert np.mean([visitor.said[-1]["white_ball"] > 0.5 for visitor in visitors]) > 0.9


def test_a_second_fixation_of_one_look_is_no_return():
    first, second, _, back = Visitor(0).look("red_ball", "red_ball", "robot", "red_ball").said
    assert back["red_ball"] < first["red_ball"] - 0.1 < second["red_ball"] - 0.05


def test_each_persons_share_of_unlisted_looks_is_learned():
    def near_miss(*earlier):
        visitor = Visitor(0, around=listing(FAR_ROW), quirk=0).look(*earlier)
        return visitor.look((0.46, -0.25, 0.025)).said[-1]["blue_ball"]

    hands = [(0.75, side, 0) for side in np.linspace(-0.3, 0.5, 6)]
    assert near_miss("robot", "red_ball", *hands) < near_miss("robot", "red_ball") - 0.2


def test_a_target_that_is_read_in_one_place_is_not_also_beside_it():
    def beside(first):
        visitor = Visitor(0, around=listing(FAR_ROW), quirk=0).look("robot", first, AWAY)
        return visitor.look((0.46, 0, 0.025)).said[-1]["green_ball"]

    assert beside("green_ball") < beside("red_ball") - 0.15


def test_only_listed_gives_sharper_answers_and_still_lets_people_look_away():
    usual, bare = (
        Visitor(0, around=listing(FAR_ROW, only_listed=only_listed), quirk=0).look((0.5, 0, 0.025), AWAY).said
        for only_listed in (False, True)
    )
    assert usual[0]["green_ball"] < bare[0]["green_ball"] - 0.15
    assert bare[1][None] > 0.95


def test_a_thing_that_is_seen_but_not_named_takes_the_looks_at_it():
    paper = (0.45, 0, 0.025)
    unseen, seen = (
        Visitor(0, around=listing(FAR_ROW, unnamed=things), quirk=0).look(paper).said[0] for things in ([], [paper])
    )
    assert seen["green_ball"] < 0.35 < 0.6 < unseen["green_ball"]
    assert seen.keys() == unseen.keys()
    assert sum(seen.values()) == pytest.approx(1)


def test_an_unsure_name_lowers_the_probability():
    sure, unsure = (
        Visitor(0, around=Surroundings(Targets.of([thing("mug", PLACES["red_ball"], confidence=confidence)])))
        .look("red_ball")
        .said[0]
        for confidence in (1.0, 0.6)
    )
    assert (unsure["mug"], unsure[None]) == pytest.approx((0.6 * sure["mug"], 1 - 0.6 * sure["mug"]))


def test_objects_that_are_put_down_swapped_or_taken_away_are_judged_anew():
    visitor = Visitor(0, around=listing(FAR_ROW)).look(*["white_ball", "robot", *FAR_ROW] * 5)
    visitor.around = table_with({"cup": PLACES["white_ball"], "blue_ball": PLACES["red_ball"]})
    cup, blue, gone = visitor.look("white_ball", "red_ball", "blue_ball").said[-3:]
    assert min(cup["cup"], blue["blue_ball"], gone[None]) > 0.7


def test_two_objects_may_take_turns_at_one_place():
    visitor = Visitor(0)
    for name in ["red_ball", "mug"] * 2:
        visitor.around = table_with({name: PLACES["red_ball"], "blue_ball": PLACES["blue_ball"]})
        assert visitor.look("robot", "red_ball", "robot").said[-2][name] > 0.7


@pytest.mark.parametrize("change", ["jitter", "an object drops out", "a bystander"])
def test_changes_around_a_place_do_not_make_it_count_again(change):
    def after_work(changes):
        visitor, things = Visitor(0, quirk=0), [(0.2, 0.5, 0), (0.5, 0.15, 0)]
        for turn in range(30):
            places = {name: np.array(PLACES[name]) for name in FAR_ROW}
            if changes and change == "jitter":
                places = {name: place + visitor.rng.normal(0, 0.008, 3) for name, place in places.items()}
            if changes and change == "an object drops out" and turn % 2:
                del places["green_ball"]
            visitor.around = table_with(places, unnamed=things)
            if changes and change == "a bystander" and turn % 2:
                visitor.around = replace(visitor.around, targets=visitor.around.targets.with_faces({2: (0.5, 1, 0.4)}))
            visitor.look((0.47, -0.03, 0.025), "robot")
        visitor.around = listing(FAR_ROW, unnamed=things)
        return likeliest_target(visitor.look((0.47, -0.03, 0.025)).said[-1]), visitor.last.calibration

    assert after_work(changes=True) == pytest.approx(after_work(changes=False), abs=0.06)


@pytest.mark.parametrize("corners", [([0.05, -0.55, 0], [0.75, 0.55, 0]), ([0.62, -0.2, 0], [0.8, 0.2, 0.08])])
def test_very_many_unlisted_places_do_not_drag_the_bias_away(corners):
    visitors = [Visitor(seed) for seed in range(3)]
    before = np.mean([visitor.error() for visitor in visitors])
    after = np.mean([one.look(*map(tuple, one.rng.uniform(*corners, (150, 3)))).error() for one in visitors])
    assert after < before + 1.3


def test_hints_that_the_person_ignores_do_not_name_their_work():
    visitor = Visitor(0, around=listing(FAR_ROW))
    for name in FAR_ROW * 8:
        visitor.observer.hint(name, visitor.stamp)
        visitor.look("white_ball", "robot")
    assert likeliest_target(visitor.said[-2]) < 0.5


def test_among_hundreds_of_objects_a_profile_finds_the_right_group():
    grid = [(x, y, 0.01) for x in np.linspace(0.3, 0.6, 20) for y in np.linspace(-0.15, 0.15, 20)]
    bricks = Targets.of(thing(str(at), at, group="near" if at[0] > 0.45 else "far") for at in grid)
    observer = Observer(Profile(offset=(0, -0.14), calibration=0.9, gaze_model=""))
    assert Visitor(0, (0, 8), Surroundings(bricks), observer, quirk=0).look((0.52, 0, 0.01)).said[0]["near"] > 0.7


def test_a_place_is_the_same_after_the_person_has_leaned():
    visitor = Visitor(0, around=listing(FAR_ROW), quirk=0).look(*["white_ball", "robot"] * 3)
    before = visitor.observer.bias
    for number, side in enumerate((0.05, -0.05, 0.05), 100):
        for place in ("white_ball", "robot"):
            leaning = gaze_at(PLACES[place], origin=(0.9, side, 0.4), sigma=(0.06, 0.08))
            fixation = Fixation(2 * number + (place == "robot"), 0.5)
            visitor.observer.judge(replace(leaning, fixation=fixation), CAMERA, visitor.around, number, True)
    assert visitor.observer.bias.calibration == pytest.approx(before.calibration, abs=0.02)


def test_a_bias_that_turns_with_the_head_is_learned():
    errors = []
    for seed in range(8):
        visitor = Visitor(seed, head_gain=0.2)
        before = visitor.error(head_yaw=25)
        for _ in range(30):
            visitor.look(visitor.rng.choice(list(PLACES)), head_yaw=visitor.rng.uniform(-30, 30))
        errors.append((before, visitor.error(head_yaw=25)))
    before, after = np.mean(errors, 0)
    assert after < 2.8 < 4.4 < before


def test_a_belief_that_is_one_row_off_or_from_before_the_glasses_came_off_is_given_up():
    def visit(visitor):
        visitor.wander(30).bias = (0, -5)
        return visitor.wander(15)

    assert mean_error(visit, bias=(0, 9)) < 3


def test_without_self_calibration_no_answer_depends_on_earlier_looks():
    first, *_, last = Visitor(0, (0, 6)).look("red_ball", *PLACES, "red_ball", learns=False).said
    assert first == last


def test_a_glance_teaches_nothing():
    assert Visitor(0, (0, 6)).look(*PLACES, seconds=0.15).last.calibration == 0


def test_a_hint_settles_what_a_look_between_two_rows_was_at_but_does_not_tip_that_look():
    def hinted(target):
        visitor = Visitor(1, (0, 7))
        visitor.observer.hint(target, 0)
        return visitor.look("white_ball", AWAY)

    white, none, green = map(hinted, ("white_ball", "", "green_ball"))
    assert (
        white.corrected("white_ball").pitch < none.corrected("white_ball").pitch < green.corrected("white_ball").pitch
    )
    assert white.said[0] == green.said[0]


def test_a_hint_is_soon_forgotten():
    late, none = Visitor(1, (0, 7)), Visitor(1, (0, 7))
    late.observer.hint("white_ball", -5)
    assert late.look("white_ball", AWAY).error() == none.look("white_ball", AWAY).error()


def test_an_object_that_is_put_on_a_known_place_teaches_once():
    visitor = Visitor(0, (0, 5), listing([])).look("red_ball", AWAY)
    before, visitor.around = visitor.last.calibration, listing(["red_ball"])
    once = visitor.look("red_ball", AWAY).last.calibration
    assert before + 0.05 < once == pytest.approx(visitor.look(*["red_ball", AWAY] * 5).last.calibration, abs=0.01)


def test_a_prompt_counts_at_once_and_only_once():
    visitor = Visitor(0, (0, 7))
    before = visitor.error()
    visitor.look("white_ball").observer.prompt("white_ball", visitor.stamp)
    prompted = visitor.error()
    assert prompted < before - 1
    visitor.observer.prompt("white_ball", visitor.stamp)
    assert (visitor.error(), visitor.observer.prompted_looks) == (prompted, 1)
    with pytest.raises(GazeError, match="were not looking"):
        visitor.observer.prompt("robot", visitor.stamp)
    assert visitor.look(AWAY).error() == pytest.approx(prompted, abs=0.05)


def test_a_prompt_overrules_what_was_believed_of_its_place():
    visitor = Visitor(0, (0, 11), quirk=0).look(*["white_ball", AWAY] * 3, "white_ball")
    assert visitor.said[-1]["green_ball"] > visitor.said[-1]["white_ball"]
    visitor.observer.prompt("white_ball", visitor.stamp)
    assert visitor.look(AWAY, "white_ball").said[-1]["white_ball"] > 0.64


def test_a_saved_profile_gives_the_same_correction():
    visitor = Visitor(0, (0, 7), head_gain=0.2)
    for head_yaw in (-20, 20):
        visitor.look(*PLACES, head_yaw=head_yaw)
    again = Visitor(0, (0, 7), head_gain=0.2, observer=Observer(visitor.observer.bias.profile("")))
    assert again.error(head_yaw=20) == pytest.approx(visitor.error(head_yaw=20), abs=0.02)
    assert again.observer.bias.calibration == pytest.approx(visitor.observer.bias.calibration, abs=0.01)


def test_looks_bring_a_child_nearer():
    visitors = [Visitor(seed, scale=1.22).wander(22) for seed in range(8)]
    places = [visitor.corrected("robot").origin[0] for visitor in visitors]
    assert np.mean(places) < visitors[0].seen("robot").origin[0] - 0.06


def test_rewinding_knows_the_beginning_although_the_bias_changed():
    visitor = Visitor(0, (0, 7)).wander(25)
    visitor.bias = (0, -6)
    assert visitor.wander(25).error() < 3.2
    visitor.observer.rewind()
    visitor.bias = (0, 7)
    assert visitor.error() < 3.2
