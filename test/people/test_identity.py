"""Who is who, who is primary, and whose the code is, on invented sightings."""

from dataclasses import replace

import pytest
from sightings import CAMERAS, FAR, LEFT, NEAR, RIGHT, alive, estimates, ids, new_stage, seen, track

from nico_gaze.errors import GazeError
from nico_gaze.geometry.directions import unit
from nico_gaze.people.profile import Profile
from nico_gaze.people.roster import Earlier
from nico_gaze.perception.faces.recognition import MOST_REMEMBERED
from nico_gaze.problems import Cause
from nico_gaze.scene.workspace import Seat


@pytest.mark.parametrize(
    ("moments", "rate", "expected"),
    [
        ([[seen()], [seen(at=(1, 0.6, 0))]], 30, [[1], [1]]),  # the same track, however far it moved
        ([[seen()], [seen(track=7)]], 30, [[1], [2]]),  # another face in the same place
        ([[seen()], [seen(RIGHT, (1, 0.2, 0), track=7)]], 30, [[1], [1]]),  # the other camera's first sight of them
        ([[seen()], [seen(RIGHT, (1, 0.3, 0), track=7)]], 30, [[1], [2]]),
        ([[seen()], [], [seen()]], 1 / 400, [[1], [], [1]]),
        ([[seen()], [], [seen()]], 1 / 901, [[1], [], [2]]),
        ([[seen(**FAR), seen(**NEAR)], [seen(**NEAR), seen(**FAR)]], 30, [[2, 1], [2, 1]]),
    ],
)
def test_who_is_who(moments, rate, expected):
    assert ids(*moments, rate=rate) == expected


@pytest.mark.parametrize(("distance", "frames", "primary"), [(0.8, 9, 1), (0.7, 4, 1), (0.7, 6, 2)])
def test_only_somebody_who_stays_clearly_nearer_becomes_primary(distance, frames, primary):
    both = zip(alive(frames), alive(frames, at=distance * unit([1, 0.5, 0]), track=2), strict=True)
    assert ids([seen()], *both, rate=2)[-1][0] == primary


def test_a_bystander_stands_in_only_when_the_primary_person_has_left():
    people = track([seen(**NEAR), seen(**FAR)], *[[seen(**FAR)]] * 2, rate=0.9)
    assert [[(one.id, one.eyes_usable) for one in moment] for moment in people[1:]] == [
        [(1, False), (2, True)],
        [(2, True)],
    ]


def test_the_seat_decides_and_may_be_empty():
    both, alone = track(
        [seen(**NEAR), seen(**FAR)], [seen(**NEAR)], stage=new_stage(seat=Seat(center=(1.5, -0.2))), rate=0.4
    )
    assert [(one.id, one.primary) for one in both + alone] == [(2, True), (1, False), (1, False)]


@pytest.mark.parametrize("by_service", [False, True])
def test_a_locked_participant_keeps_code_and_place_while_away(by_service):
    stage = new_stage() if by_service else new_stage(participant="P7")
    track([seen(**FAR)], stage=stage)
    if by_service:
        assert stage.lock("P7") == 1
    away, back = track([seen(**NEAR)], [seen(**NEAR), seen(**FAR)], stage=stage, rate=0.1, start=60)
    assert [(one.id, one.primary, one.participant) for one in away + back] == [
        (2, False, ""),
        (1, True, "P7"),
        (2, False, ""),
    ]


def test_a_poster_yields_its_place_and_the_profile_but_a_still_alone_goes_on():
    stage = new_stage(Profile(offset=(0.1, 0), gaze_model=""))
    moments = track(*[[seen(**NEAR)]] * 20, *([seen(**NEAR), one] for one in alive(6, **FAR)), stage=stage, rate=4)
    assert [(one.id, one.personalised) for one in moments[19] + moments[-1]] == [(1, True), (2, True)]


def test_a_face_of_impossible_size_is_not_primary():
    poster = [seen(camera, (1, 0.3, 0), true_size=2) for camera in CAMERAS]
    (people,) = track(poster + [seen(camera, (1.2, -0.5, 0), track=2) for camera in CAMERAS])
    assert [one.calibration_fits for one in people] == [True, False]


def test_each_person_keeps_their_own_profile():
    stage, both = new_stage(), [seen(**NEAR), seen(**FAR)]
    (plain,) = track(both, stage=stage)
    for id, offset in ((1, 0.1), (2, -0.2)):
        stage.give_profile(Profile(offset=(offset, 0), gaze_model=""), id)
    (corrected,) = track(both, stage=stage)
    assert [new.yaw - old.yaw for new, old in zip(corrected, plain, strict=True)] == pytest.approx(
        [0.1, -0.2], abs=1e-5
    )
    assert corrected[0].uncorrected == pytest.approx(plain[0].direction)


def test_memories_count_from_when_a_person_was_last_seen():
    both, hidden, back = track([seen(**NEAR), seen(**FAR)], [seen(**FAR)], [seen(**NEAR), seen(**FAR)], start=1e6)
    assert [[one.id for one in moment] for moment in (both, hidden, back)] == [[1, 2]] * 3


def test_a_crowd_pushes_out_whoever_was_seen_longest_ago():
    stays = seen(at=(1, -0.5, 0), track=0)
    passing = [seen(at=(2, 0.5, 0), track=number) for number in range(1, MOST_REMEMBERED + 5)]
    *_, back = ids(*[[stays, one] for one in passing], [stays, passing[0], passing[-1]])
    assert sorted(back) == [1, len(passing) + 1, len(passing) + 2]


def test_an_empty_code_unlocks_the_participant():
    stage = new_stage(participant="P7")
    track([seen(**FAR)], stage=stage)
    stage.lock("")
    ((newcomer,),) = track([seen(**NEAR)], stage=stage, start=60)
    assert (newcomer.id, newcomer.primary, newcomer.participant) == (2, True, "")


PROFILE = Profile(offset=(0.1, 0), gaze_model="")
NEWCOMER = NEAR | {"track": 3}


def pair(true_size=1.0, **where):
    return [seen(camera, true_size=true_size, **where) for camera in CAMERAS]


def who(people):
    return [(one.id, one.participant, one.identity, one.primary, one.personalised) for one in people]


def locked_stage(**settings):
    stage = new_stage(PROFILE, participant="P7", **settings)
    track([seen(**NEAR)], stage=stage)
    return stage


PARTICIPANT, BYSTANDER = (1, "P7", "participant", True, True), (2, "", "other", False, False)


@pytest.mark.parametrize("odd", [[0], [1], [10], range(10, 40)])
def test_impossible_pairs_do_not_pass_the_lock_to_a_bystander(odd):
    moments = [pair(2 if number in odd else 1, **NEAR) + pair(**FAR) for number in range(45)]
    found = track(*moments, stage=new_stage(PROFILE, participant="P7"))
    assert who(found[-1]) == [PARTICIPANT, BYSTANDER]
    assert not any(one.participant or one.personalised for people in found for one in people if one.id == 2)


def test_one_impossible_pair_does_not_change_the_primary_person():
    moments = [pair(2 if number == 5 else 1, **NEAR) + pair(**FAR) for number in range(9)]
    assert ids(*moments) == [[1, 2]] * 9


def test_a_poster_of_impossible_size_is_not_locked_while_it_is_alone():
    poster, stage = pair(2, **NEAR), new_stage(participant="P7")
    *alone, both = track(*[poster] * 30, poster + pair(**FAR), stage=stage)
    assert not any(people[0].participant for people in alone)
    assert [(one.id, one.participant) for one in both] == [(2, "P7"), (1, "")]


def test_a_participant_who_holds_still_keeps_the_lock_and_after_long_that_is_said():
    moments = [[seen(**NEAR), one] for one in alive(48, **FAR)]
    found = estimates(*moments, stage=new_stage(PROFILE, participant="P7"), rate=4)
    assert all(who(gazes.people) == [PARTICIPANT, BYSTANDER] for gazes in found)
    assert [[problem.cause for problem in found[n].problems] for n in (20, -1)] == [[], [Cause.STILL_PARTICIPANT]]


def test_a_mismatched_pair_does_not_make_the_bystanders_face_the_participants():
    stage, beside = new_stage(PROFILE, participant="P7"), {"at": (1, 0.31, 0), "track": 2}
    mismatch = [seen(LEFT, **NEAR), seen(RIGHT, **beside)]
    *_, last = track(pair(**NEAR) + pair(**FAR), mismatch, [], [seen(RIGHT, **FAR)], stage=stage, rate=0.3)
    assert who(last) == [BYSTANDER]


def test_one_camera_that_takes_a_stranger_for_the_participant_does_not_decide():
    stage = new_stage(participant="P7")
    *_, (stranger,) = track(pair(**NEAR), [seen(LEFT, **NEWCOMER), seen(RIGHT, **NEAR)], stage=stage, rate=0.1)
    assert (stranger.participant, stranger.identity) == ("", "unconfirmed")


def test_the_profile_leaves_a_poster_and_returns_if_it_moves_after_all():
    stage = new_stage(PROFILE)
    track(*[[seen(**NEAR), one] for one in alive(20, **FAR)], stage=stage, rate=4)
    assert [stage.profile(id).offset[0] for id in (1, 2)] == pytest.approx([0, 0.1], abs=0.001)
    track(*[[seen(degrees=20, **NEAR), seen(**FAR)]] * 3, stage=stage, rate=4, start=5)
    assert [stage.profile(id).offset[0] for id in (1, 2)] == pytest.approx([0.1, 0], abs=0.001)


def test_a_poster_that_is_left_out_is_said():
    *_, gazes = estimates(*[[seen(**FAR), one] for one in alive(20, **NEAR)], rate=4)
    assert (len(gazes.people), [problem.cause for problem in gazes.problems]) == (1, [Cause.PICTURE])


@pytest.mark.parametrize("away", [30, 5000])
@pytest.mark.parametrize("call", [lambda stage: stage.confirm(), lambda stage: stage.lock("P7")])
def test_a_newcomer_is_unconfirmed_until_one_call_confirms_them(call, away):
    stage = locked_stage()
    *_, before = estimates([], *[[seen(**NEWCOMER)]] * 5, stage=stage, rate=1, start=away)
    assert who(before.people) == [(2, "", "unconfirmed", False, False)]
    assert [problem.cause for problem in before.problems] == [Cause.UNCONFIRMED]
    assert call(stage) == 1
    (after,) = estimates([seen(**NEWCOMER)], stage=stage, start=away + 6)
    assert (who(after.people), after.problems) == ([PARTICIPANT], [])


def test_a_recording_is_confirmed_at_a_given_time():
    found = track(*[[seen(**NEWCOMER)]] * 3, stage=locked_stage(confirm_at=(31.5,)), rate=1, start=30)
    assert [people[0].identity for people in found] == ["unconfirmed", "unconfirmed", "participant"]


def test_a_bystander_cannot_be_confirmed_and_of_two_newcomers_the_id_is_asked():
    stage = locked_stage()
    track([seen(**NEAR), seen(**FAR)], [seen(**FAR)], stage=stage, rate=0.1, start=1)
    for call, why in ((stage.confirm, "nobody is in view who"), (lambda: stage.confirm(2), "beside the participant")):
        with pytest.raises(GazeError, match=why):
            call()
    track([seen(**NEWCOMER), seen(at=(1, -0.5, 0), track=4)], stage=stage, start=30)
    with pytest.raises(GazeError, match="person 3 or 4"):
        stage.confirm()


def test_the_confirmed_face_keeps_the_code_when_another_is_taken_for_the_earlier_one():
    stage, confirmed = locked_stage(), seen(at=(1, -0.5, 0), track=3)
    track([confirmed], stage=stage, start=30)
    stage.confirm()
    (people,) = track([seen(**NEAR), confirmed], stage=stage, start=40)
    assert [(one.participant, one.origin[1] < 0) for one in people] == [("P7", True), ("", False)]


def test_a_code_that_is_set_again_leaves_the_face_that_had_it():
    stage = locked_stage()
    track([seen(**NEWCOMER)], stage=stage, start=30)
    stage.lock("P7")
    ((first,),) = track([seen(**NEAR)], stage=stage, start=60)
    assert first.participant == ""


def test_a_lock_that_waits_for_somebody_can_be_called_off():
    stage = new_stage(participant="P7")
    stage.lock("")
    assert track([seen()], stage=stage)[0][0].participant == ""


def test_two_sightings_of_one_face_that_fail_to_match_are_not_two_people():
    apart = [seen(LEFT, **NEAR), seen(RIGHT, at=(1, -0.6, 0))]
    found = track(pair(**NEAR), apart, pair(**NEAR), [seen(RIGHT, **NEAR)], stage=new_stage(PROFILE, participant="P7"))
    assert [who(people) for people in found] == [[PARTICIPANT]] * 4


def test_one_camera_that_follows_on_keeps_the_participant_when_the_other_loses_them():
    renewed = [seen(LEFT, **NEWCOMER), seen(RIGHT, **NEAR)]
    assert who(track(pair(**NEAR), renewed, stage=new_stage(PROFILE, participant="P7"))[-1]) == [PARTICIPANT]


def test_the_next_participants_code_goes_to_who_is_there_and_not_to_who_has_gone():
    stage = locked_stage()
    track([], stage=stage, start=30)
    with pytest.raises(GazeError, match="nobody is in view"):
        stage.lock("P8")
    track([seen(**NEWCOMER)], stage=stage, start=31)
    stage.lock("P8")
    assert who(*track([seen(**NEWCOMER)], stage=stage, start=32)) == [(2, "P8", "participant", True, False)]


def test_a_profile_is_not_given_to_somebody_who_has_gone():
    stage = new_stage()
    track([seen()], [], stage=stage, rate=0.1)
    with pytest.raises(GazeError, match="nobody is in view"):
        stage.give_profile(PROFILE)


def test_the_profile_follows_its_code_when_the_user_moves_the_lock():
    stage, both = locked_stage(), [seen(**NEAR), seen(**FAR)]
    track(both, stage=stage, start=1)
    stage.lock("P7", 2)
    assert who(*track(both, stage=stage, start=2)) == [(2, *PARTICIPANT[1:]), (1, *BYSTANDER[1:])]


def test_the_lock_may_wait_for_the_start_of_the_study():
    stage = new_stage(PROFILE, participant="P7", participant_from=15)
    found = track([seen(**FAR)], [seen(**NEAR)], [seen(**NEAR)], stage=stage, rate=0.1)
    assert [(one.id, one.participant, one.personalised) for (one,) in found] == [
        (1, "", False),
        (2, "", False),
        (2, "P7", True),
    ]


def test_both_spellings_of_an_accent_are_one_code():
    stage = new_stage(participant="Zoe\u0308")
    assert track([seen()], stage=stage)[0][0].participant == "Zo\u00eb"
    track([seen(track=2)], stage=stage, start=30)
    assert stage.lock("Zoe\u0308") == 1


@pytest.mark.parametrize(
    ("frames", "settings", "saved"),
    [((30, 10), {}, 1), ((2, 30, 10), {}, 2), ((10, 30), {"participant": "P7"}, 1), ((10, 30), {}, None)],
    ids=["another comes last", "another passes first", "a lock", "it cannot be told"],
)
def test_whose_profile_a_recording_gives(frames, settings, saved):
    stage = new_stage(**settings)
    track(*[[seen(track=id)] for id, count in enumerate(frames, 1) for _ in range(count)], stage=stage, rate=1)
    for id in range(1, len(frames) + 1):
        stage.give_profile(Profile(offset=(id / 100, 0), gaze_model=""), id)
    if saved is None:
        with pytest.raises(GazeError, match=r"people 1 and 2 .* --participant"):
            stage.profile_of_recording()
    else:
        assert stage.profile_of_recording().offset[0] == pytest.approx(saved / 100)


def test_a_newcomer_who_is_recognised_late_becomes_the_participant():
    stage = locked_stage(second_pass=True)
    found = track([seen(**NEWCOMER)], [replace(seen(**NEAR), former_track=3)], stage=stage, start=30)
    assert (found[0][0].identity, who(found[1])) == ("unconfirmed", [PARTICIPANT])
    assert stage.roster.earlier == {2: Earlier(1, "participant", "P7")}


def test_a_participant_who_is_recognised_as_an_earlier_visitor_keeps_the_lock():
    stage = new_stage(PROFILE, participant="P7", participant_from=5)
    found = track([seen(**NEAR)], [seen(**NEWCOMER)], [replace(seen(**NEAR), former_track=3)], stage=stage, rate=0.1)
    assert who(found[1]) == who(found[2]) == [(2, *PARTICIPANT[1:])]
