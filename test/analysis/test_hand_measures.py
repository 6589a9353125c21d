from dataclasses import replace

import pytest
from gestures import hand, person, results_of, save
from studies import WORKSPACE, cells, findings, rows

from nico_gaze.analysis import report
from nico_gaze.analysis.looks import LookLog
from nico_gaze.analysis.options import Analysis
from nico_gaze.analysis.study import write_tables
from nico_gaze.analysis.summary import write_summary
from nico_gaze.attention.events import Event, EventKind
from nico_gaze.attention.selection import State
from nico_gaze.scene.targets import NO_TARGETS

FIRST = ("first_gesture", "first_gesture_target", "first_gesture_s", "first_gesture_right")


def looks(target, id=1):
    chances = dict.fromkeys(["mug", "cup", "box", "robot"], 0.0) | {target: 0.9}
    return replace(person(id, **chances), state=State.ON_TARGET, attended=target)


ROBOT = looks("robot")


def with_events(*script):
    results, before = [], set()
    for result in results_of(*script, rate=10):
        now = {("look", one.id, one.attended, 0) for one in result.people}
        now |= {(one.gesture, one.person or 0, one.target, one.id) for one in result.hands}
        events = [
            Event(EventKind(f"{kind}_{edge}"), who, target, result.time, stamp=result.stamp, hand=id)
            for edge, changed in (("ended", before - now), ("started", now - before))
            for kind, who, target, id in changed
        ]
        results.append(replace(result, events=events))
        before = now
    return results


def measured(folder, *script, trials=("P,1,3,mug",), hands=True):
    save(folder / "a.jsonl", with_events(*script), hands)
    (found,) = findings(folder, *trials)
    return found


def does(gesture, target, id=1, person=1):
    return hand(gesture, id, person, **{target: 0.9})


def test_a_trial_has_its_first_gesture_and_touch_and_the_lead_of_the_eyes(tmp_path):
    cup, grasp = looks("cup"), [does("holding", "mug", id) for id in (1, 2)]
    found = measured(tmp_path, (1.4, ROBOT), (0.3, cup), (0.5, cup, does("reaching", "cup")), (3, ROBOT, *grasp))
    assert cells(found, *FIRST, "gaze_lead_s") == [("reaching", "cup", 0.7, 0, 0.3)]
    assert cells(found, "first_touch_target", "first_touch_s", "first_touch_right") == [("mug", 1.2, 1)]
    assert cells(found, "pointing_s", "reaching_s", "holding_s") == [(0, 0.5, 1.8)]
    parts = [(row["gesture"], row["trial"], round(row["length_s"], 1)) for row in found.gestures]
    assert parts == [("reaching", "1", 0.5), *[("holding", "1", 1.8), ("holding", None, 1.2)] * 2]


def test_a_movement_from_before_the_cue_is_no_answer_to_it(tmp_path):
    script = (1.2, ROBOT, does("reaching", "cup")), (0.8, ROBOT, does("touching", "cup"))
    found = measured(
        tmp_path, *script, (0.2, ROBOT, does("pointing", "mug")), (2, looks("mug"), does("pointing", "mug"))
    )
    assert cells(found, *FIRST, "gaze_lead_s", "first_touch_s") == [("pointing", "mug", 1, 1, -0.2, None)]


def test_the_lead_of_a_look_that_began_unseen_is_not_known(tmp_path):
    found = measured(tmp_path, (1, ROBOT), (1,), (0.3, looks("mug")), (2, looks("mug"), does("pointing", "mug")))
    assert cells(found, "first_gesture_s", "gaze_lead_s") == [(1.3, None)]


@pytest.mark.parametrize(
    ("before", "during", "owner", "expected"),
    [
        ([ROBOT], [ROBOT, looks("box", id=2)], 2, ("mug", 1, [])),
        ([ROBOT], [ROBOT], None, (None, None, ["unknown"])),
        ([ROBOT], [], None, ("cup", 2, ["participant"])),
        ([], [], None, ("cup", 2, ["participant"])),
        ([looks("box", id=2)], [], None, (None, None, ["unknown"])),
    ],
    ids=["bystander", "beside their face", "looking down", "long without a face", "after a stranger"],
)
def test_whose_hand_it_is(tmp_path, before, during, owner, expected):
    other = does("pointing", "cup", id=2, person=owner)
    script = (1, ROBOT), (2, *before), (1, *during, other), (1, ROBOT, does("pointing", "mug"))
    found = measured(tmp_path, *script, trials=["P,0,0.5,mug", "P,2.9,2.1,mug"])
    owners = [row["owner"] for row in found.gestures if row["target"] == "cup"]
    assert (*cells(found, "first_gesture_target", "pointing_s")[1], owners) == expected


def test_a_zero_needs_hands_to_have_been_watched(tmp_path):
    results = with_events((4, ROBOT))
    save(tmp_path / "a.jsonl", [replace(one, scene=NO_TARGETS) if 1 <= one.time < 2 else one for one in results])
    assert cells(*findings(tmp_path, "P,0,2,mug", "P,2,2,mug"), "pointing_s") == [(None,), (0,)]


def test_a_study_shows_hands_only_if_a_recording_has_them(tmp_path, monkeypatch):
    monkeypatch.setattr(report, "_figures", lambda *_: {})

    def written(*found):
        tables = write_tables(tmp_path, found, Analysis())
        report.write_report(tmp_path, tables, found, {"settings": {}}, Analysis())
        return [(tmp_path / name).read_text() for name in ("summary.csv", "methods.md", "report.html", "measures.csv")]

    off = measured(tmp_path, (4, ROBOT), hands=False)
    on = measured(tmp_path, (2, ROBOT), (2, ROBOT, does("pointing", "mug")), trials=["Q,1,3,mug"])
    assert not any("pointing" in text.lower() or "gesture" in text.lower() for text in written(off))
    summary, methods, page, _ = written(off, on)
    assert [row["pointing_s"] for row in rows(tmp_path / "measures.csv")] == ["", "2.0"]
    assert "first_gesture_s,1.0,,,1" in summary
    assert "Hands were tracked" in methods
    assert "Gesture latency" in page
    assert "They differ in hands" in page
    assert [row["gesture"] for row in rows(tmp_path / "gestures.csv")] == ["pointing"]


def test_a_summary_lists_everybodys_gestures(tmp_path, monkeypatch):
    monkeypatch.setattr("matplotlib.figure.Figure.savefig", lambda _, path, dpi: path.touch())
    log = LookLog()
    for result in with_events((1, does("pointing", "mug", person=None))):
        log.add(result)
    log.finish()
    write_summary(tmp_path, log, WORKSPACE, has_hands=True)
    assert (tmp_path / "gestures.csv").read_text().split()[1:] == [",1,pointing,mug,0.0,1.0"]
