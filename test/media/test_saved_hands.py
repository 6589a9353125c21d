import csv
import io
import json
from dataclasses import asdict, replace

import pytest
from gestures import hand, history_of, person, results_of, save
from studies import rows
from support import run

from nico_gaze import read_results
from nico_gaze.attention.events import Event, EventKind
from nico_gaze.media.results import Records, csv_writer
from nico_gaze.recording.ongoing import Ongoing

ROBOT = person(robot=0.97, on_table=False)
SCRIPT = [
    (1, person(mug=0.512345, cup=0.4), hand(person=1, cup=0.6, box=0.3)),
    (1.5, ROBOT, person(id=2, mug=0.9)),
    (1, hand("touching", box=0.9)),
]


def test_hands_are_saved_only_where_they_are_on(tmp_path):
    results = results_of((1, ROBOT), (1, hand(mug=0.9)), rate=1)
    started = Event(EventKind.POINTING_STARTED, 0, "mug", 1.0, stamp=1.0, hand=3)
    results[1] = replace(results[1], events=[started])
    empty, pointing = read_results(save(tmp_path / "on.jsonl", results))
    assert (empty.hands, pointing.events) == ([], [started])
    (saved,) = pointing.hands
    assert (saved.gesture, saved.target, saved.probability, saved.person) == ("pointing", "mug", 0.9, None)
    assert saved.fingertip == pytest.approx(results[1].hands[0].fingertip)
    off = save(tmp_path / "off.jsonl", results[:1], hands=False)
    assert "hands" not in json.loads(off.read_text())
    assert next(read_results(off)).hands is None


def test_a_row_has_that_persons_hands_and_those_of_nobody_in_view():
    def table(hands, *seen):
        file, (result,) = io.StringIO(), results_of((1, *seen), rate=1)
        csv_writer(file)(Records(False, {"settings": {"hands": hands}}).next("", result))
        return list(csv.DictReader(io.StringIO(file.getvalue())))

    hands = hand("resting", id=4, person=1), hand(id=5, person=2, cup=0.7), hand(id=6, mug=0.8)
    first, second = table(True, ROBOT, person(id=2), *hands)
    assert [(row["hand_1_id"], row["hand_2_id"]) for row in (first, second)] == [("6", "4"), ("5", "6")]
    assert table(True, hands[2])[0]["hand_1_target"] == "mug"
    (without,) = table(False, ROBOT)
    assert list(first)[: len(without)] == list(without)
    assert list(without)[-1] == "problems"


def test_a_recording_ends_each_hands_gesture():
    ongoing = Ongoing()
    ongoing.note([Event(EventKind.HOLDING_STARTED, 0, "mug", 0.0, hand=id) for id in (1, 2, 3)])
    ongoing.note([Event(EventKind.HOLDING_ENDED, 0, "mug", 1.0, hand=2)])
    assert [(end.kind, end.hand) for end in ongoing.ends(2, 2)] == [("holding_ended", 3), ("holding_ended", 1)]


@pytest.mark.parametrize(
    ("options", "question"),
    [
        ("", {}),
        ("--start 0.5 --end 1.5 --candidates mug box", {"start": 0.5, "end": 1.5, "candidates": ["mug", "box"]}),
        ("--end 2 --person 2 --stamps", {"end": 2, "person": 2}),
    ],
)
def test_saved_results_give_the_live_answer(tmp_path, capsys, options, question):
    run("referent", save(tmp_path / "a.jsonl", results_of(*SCRIPT, rate=20)), *options.split())
    rounded = {"parse_float": lambda text: round(float(text), 6)}
    live = json.dumps(asdict(history_of(*SCRIPT, rate=20).referent(**question)))
    assert json.loads(capsys.readouterr().out, **rounded) == json.loads(live, **rounded)


def test_each_word_of_a_transcript_gets_its_referent(tmp_path):
    words, output = tmp_path / "words.csv", tmp_path / "meant.csv"
    command = "referent", save(tmp_path / "a.jsonl", results_of(*SCRIPT)), "--spans", words, "--output", output
    words.write_text("word;Start_s;end_s;candidates;probability\nthat;0,8;1;;007\nit;3;3,4;mug | cup;\n")
    run(*command)
    that, it = rows(output)
    assert (that["referent"], that["evidence"], that["probability"]) == ("cup", "gaze|pointing", "007")
    assert (it["referent"], it["evidence"], it["nico_gaze_probability"]) == ("", "touching", "1.0")
    for row, complaint in (("1,", "needs seconds"), ("9,10", "future"), ("-9,-8", "before the first frame")):
        words.write_text(f"start_s,end_s\n0,1\n{row}\n")
        with pytest.raises(SystemExit, match=f"row 2: .*{complaint}"):
            run(*command)
