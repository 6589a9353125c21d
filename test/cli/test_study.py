"""`nico-gaze study` on the demo's clip, and on invented results whose measures are known."""

import json
import shutil
import xml.etree.ElementTree as xml

import cv2
import pytest
from bags import Bag
from studies import HEADER, SETUP, as_second_release, invent, rows, study
from support import DEMO, ROOT, crowd, looking_at, run, shared

from nico_gaze import read_results
from nico_gaze.analysis.coding import read_labels
from nico_gaze.analysis.label import Label


def test_the_example_agrees_with_its_truth_and_is_not_read_twice(tmp_path, capsys):
    for name in ("left.mp4", "trials.csv", "labels.csv"):
        shutil.copy(DEMO / name, tmp_path)
    table = (tmp_path / "trials.csv").read_text()
    measures = study(tmp_path, table)
    assert [float(row["first_look_s"]) for row in measures] == pytest.approx([0.3, 0.6, 0.5], abs=0.1)
    assert [float(row["dwell_s"]) for row in measures] == pytest.approx([1.3] * 3, rel=0.05)
    assert float(rows(tmp_path / "out/quality.csv")[0]["kappa"]) > 0.9

    (results,) = (tmp_path / "out/results").glob("*.jsonl")
    written = results.stat().st_mtime_ns
    assert study(tmp_path, table) == measures
    assert study(tmp_path, table.replace(",1,1,2,", ",1,1.2,2,"))[0]["start_s"] == "1.2"
    assert results.stat().st_mtime_ns == written
    study(tmp_path, table, "--one-pass")
    assert results.stat().st_mtime_ns > written


def test_measures_keep_elsewhere_hidden_and_no_face_apart_and_the_unseen_is_missing(tmp_path):
    invent(tmp_path / "a.jsonl", "robot", "red_ball", "blue_ball", "red_ball", "away", "shut", "shut", "gone")
    spans = [(0.5, 4, "red_ball"), (4, 1, "red_ball"), (6, 1, "red_ball"), (7, 1, "red_ball"), (20, 1, "red_ball")]
    lines = [f"p,a.jsonl,{number},{start},{length},{target}" for number, (start, length, target) in enumerate(spans)]
    measures = study(tmp_path, "\n".join([HEADER, *lines]))
    names = [
        "first_look_s",
        "dwell_s",
        "looks",
        "eye_contact_s",
        "valid_share",
        "elsewhere_s",
        "eyes_hidden_s",
        "no_face_s",
    ]
    expected = [
        (0.5, 2, 2, 0.5, 1, 0.5, 0, 0),
        (None, 0, 0, 0, 1, 1, 0, 0),
        (None, None, None, None, 0, None, 1, 0),
        (None, None, None, None, 0, None, 0, 1),
        (None, None, None, None, 0, None, 0, 0),
    ]
    for row, values in zip(measures, expected, strict=True):
        assert [float(row[name]) if row[name] else None for name in names] == pytest.approx(values, abs=0.11)
    assert float(measures[0]["ambiguous_s"]) == 0
    assert [(row["from"], row["to"]) for row in rows(tmp_path / "out/transitions.csv")] == [
        ("blue_ball", "red_ball"),
        ("red_ball", "blue_ball"),
        ("robot", "red_ball"),
    ]
    (elan,) = (tmp_path / "out/elan").iterdir()
    assert read_labels(elan)[:2] == [Label("robot", 0, 1), Label("red_ball", 1, 2)]
    whole = {row["look_start_s"] for row in rows(tmp_path / "out/looks.csv")}
    assert len(xml.parse(elan).findall("TIER[@TIER_ID='looks']/ANNOTATION")) == len(whole)


def test_a_spreadsheets_table_keeps_its_order_its_columns_and_its_text(tmp_path):
    for name in "ab":
        invent(tmp_path / f"{name}.jsonl", "red_ball", "robot")
    text = (
        "\ufeffMy study\r\nParticipant;Recording;Trial;Start_s;Length_s;Target;Condition;SOA\r\n"
        "007;a.jsonl;1;0,5;1;robot;=1+1;-200\r\n<b>P</b>;b.jsonl;1;0;1;robot;1,5;\r\n007;a.jsonl;2;1;1;robot;;\r\n"
    )
    cells = [(row["participant"], row["first_look_s"], row["Condition"], row["SOA"]) for row in study(tmp_path, text)]
    assert cells == [("007", "0.5", "'=1+1", "-200"), ("<b>P</b>", "", "1,5", ""), ("007", "0.0", "", "")]
    page = (tmp_path / "out/report.html").read_text()
    assert ("&lt;b&gt;P" in page, "<b>" in page, "http" in page) == (True, False, False)


def test_the_whole_table_is_checked_before_any_work(tmp_path):
    lines = [
        f"a,{DEMO / 'left.mp4'},1,0,1,cup",
        "b,gone.mp4,1,0,1,robot",
        "c,x.mp4,1,0:12,1,robot",
        ",x.mp4,1,0,1,robot",
    ]
    with pytest.raises(SystemExit) as stop:
        study(tmp_path, "\n".join([HEADER, *lines]))
    for words in ("row 1: the workspace has no target `cup`", "gone.mp4: no such", "row 3: start_s", "row 4: has no"):
        assert words in str(stop.value)
    assert not (tmp_path / "out").exists()


def test_a_broken_recording_is_named_and_a_shard_writes_no_tables(tmp_path, capsys):
    (tmp_path / "broken.mp4").write_text("x")
    shutil.copy(ROOT / "test/data/released/results.jsonl", tmp_path)
    invent(tmp_path / "a.jsonl", "robot")
    table = f"{HEADER}\nb,broken.mp4,1,0,1,robot\na,a.jsonl,1,0,1,robot\nold,results.jsonl,1,0,1,robot"
    with pytest.raises(FileNotFoundError, match="measures"):
        study(tmp_path, table, "--shard", "1/3")
    with pytest.raises(SystemExit, match="1 of 3 recordings"):
        study(tmp_path, table)
    assert "broken.mp4: not a readable" in capsys.readouterr().err
    assert [row["dwell_s"] for row in rows(tmp_path / "out/measures.csv")] == ["", "1.0", ""]


def test_a_bags_markers_give_the_trials(tmp_path):
    bag = Bag(tmp_path, 2)
    for number, look in enumerate(["robot"] * 4 + ["blue_ball"] * 4 + ["robot"] * 2):
        bag.add_image("/eye", 50 + number / 4, looking_at(look))
        if number in (1, 7):
            bag.write("/trial", 50 + number / 4, bag.make("std_msgs/String", "blue_ball" if number == 1 else "robot"))
    bag.writer.close()
    measures = study(tmp_path, "participant,recording\np,run", "--markers", "/trial")
    assert [(row["target"], row["start_s"], row["length_s"], row["first_look_s"]) for row in measures] == [
        ("blue_ball", "0.25", "1.5", "0.75"),
        ("robot", "1.75", "0.75", "0.25"),
    ]


def film(folder, *images):
    """Each lasts a second, at --rate 4."""
    folder.mkdir()
    for number in range(4 * len(images)):
        cv2.imwrite(str(folder / f"{number:03}.jpg"), images[number // 4])


def test_the_participant_is_whoever_is_primary_at_the_first_trial(tmp_path):
    experimenter, participant = (400, 300, 0.8), (900, 250, 1)
    seconds = [[experimenter], [experimenter, participant], *[[participant]] * 3, [experimenter, participant]]
    film(tmp_path / "film", *(crowd(*heads) for heads in [*seconds, *[[experimenter]] * 3]))
    table = f"{HEADER},confirm_at_s\n008,film,1,4.25,0.75,robot,4.5\n008,film,2,8.25,0.75,robot"
    there, away = study(tmp_path, table, "--rate", 4)
    assert (there["participant"], there["valid_share"]) == ("008", "1.0")
    assert (away["valid_share"], away["eye_contact_s"], away["dwell_s"]) == ("0.0", "", "")
    assert json.loads((tmp_path / "out/study.json").read_text())["settings"]["confirm_at"] == [4.5]
    assert "is person 2, who carries the code" in rows(tmp_path / "out/quality.csv")[0]["problems"]


def test_the_code_does_not_stay_with_an_experimenter_who_leaves_early_in_the_first_trial(tmp_path):
    experimenter, participant = (400, 300, 1), (900, 250, 0.8)
    film(tmp_path / "film", *[crowd(experimenter)] * 2, crowd(experimenter, participant), *[crowd(participant)] * 3)
    table = f"{HEADER}\n008,film,1,2.5,1.5,robot\n008,film,2,4,2,robot"
    assert [row["valid_share"] for row in study(tmp_path, table, "--rate", 4)] == ["1.0", "1.0"]
    (results,) = (tmp_path / "out/results").glob("*.jsonl")
    assert {person.id for frame in read_results(results) for person in frame.people if person.participant} == {2}
    written = results.stat().st_mtime_ns
    study(tmp_path, table, "--rate", 4)
    assert results.stat().st_mtime_ns == written
    assert study(tmp_path, table, "--rate", 4, "--participant-from", 2.5)[1]["valid_share"] == "0.0"


@pytest.mark.parametrize(
    ("case", "options", "first_looks"),
    [
        ("bag-stamp-offset-markers", ["--markers", "/trial"], [0.333, 0.367]),
        ("bag-stamps-out-of-order", [], [0, 0.333, 0.367]),
    ],
)
def test_the_shared_bags_have_one_person_and_their_true_latencies(tmp_path, case, options, first_looks):
    run("study", shared(f"cases/{case}/trials.csv"), *SETUP, "--output", tmp_path, *options)
    measured = [float(row["first_look_s"]) for row in rows(tmp_path / "measures.csv")]
    assert measured == pytest.approx(first_looks, abs=0.07)
    (quality,) = rows(tmp_path / "quality.csv")
    assert (quality["people"], quality["missing_trials"]) == ("1", "0")
    assert "stamps" in quality["problems"]


def test_the_shared_title_card_is_not_taken_for_the_participant(tmp_path):
    run("study", shared("cases/title-card-person/trials.csv"), *SETUP, "--output", tmp_path, "--participant", "P01")
    measures = rows(tmp_path / "measures.csv")
    assert [float(row["first_look_s"]) for row in measures] == pytest.approx([0, 0.3, 0.3], abs=0.07)
    assert min(float(row["valid_share"]) for row in measures) > 0.9
    assert rows(tmp_path / "quality.csv")[0]["people"] == "1"


def test_two_workspaces_of_one_file_name_each_have_their_own_results(tmp_path):
    film(tmp_path / "film", looking_at("blue_ball"), looking_at("blue_ball"))
    for folder, name in (("one", "blue_ball"), ("two", "cup")):
        (tmp_path / folder).mkdir()
        (tmp_path / folder / "table.yaml").write_text((DEMO / "workspace.yaml").read_text().replace("blue_ball", name))
    table = f"{HEADER},workspace\np,film,1,0,1,blue_ball,one/table.yaml\np,film,2,1,1,cup,two/table.yaml"
    assert [row["dwell_s"] for row in study(tmp_path, table, "--rate", 4, "--jobs", 1)] == ["1.0", "1.0"]
    assert len(set(json.loads((tmp_path / "out/study.json").read_text())["recordings"].values())) == 2
    assert [row["duration_s"] for row in rows(tmp_path / "out/quality.csv")] == ["1.0", "1.0"]


def test_saved_results_keep_their_own_settings_and_problems(tmp_path, capsys):
    def with_a_problem(record):
        return record | {"problems": [f"off by {record['frame']} px"] * (5 < record["frame"] < 9)}

    invent(tmp_path / "a.jsonl", "robot", change=with_a_problem)
    study(tmp_path, f"{HEADER}\na,a.jsonl,1,0,1,robot", "--switch-time", 0.3)
    made_with = json.loads((tmp_path / "out/study.json").read_text())
    assert (made_with["weights"], made_with["settings"]) == ("invented", {"switch_time": 0.12})
    (quality,) = rows(tmp_path / "out/quality.csv")
    assert quality["problems"].startswith("off by 8 px | saved results")
    assert quality["problems"].endswith("not applied: switch_time")
    assert quality["problems"] in capsys.readouterr().err

    invent(tmp_path / "old.jsonl", "robot", change=as_second_release)
    (tmp_path / "other.yaml").write_text((DEMO / "workspace.yaml").read_text().replace("blue_ball", "cup"))
    study(tmp_path, f"{HEADER},workspace\na,a.jsonl,1,0,1,robot,other.yaml\nb,old.jsonl,1,0,1,robot")
    made_with = json.loads((tmp_path / "out/study.json").read_text())
    assert (made_with["weights"], made_with["settings"], made_with["made_with"]["old.jsonl"]) == (None, {}, None)
    moved, old = (row["problems"] for row in rows(tmp_path / "out/quality.csv"))
    assert (moved.endswith("not applied: the workspace's objects"), "older release" in old) == (True, True)


def test_an_elan_file_of_another_persons_looks_is_kept_and_named_if_a_coder_has_saved_it(tmp_path):
    invent(tmp_path / "a.jsonl", "robot:1", "red_ball:2")
    for seated, is_outdated in ((1, False), (0, False), (0.5, False), (1, True)):
        study(tmp_path, f"{HEADER},participant_from_s\np,a.jsonl,1,0,2,robot,{seated}")
        assert ("from earlier results" in rows(tmp_path / "out/quality.csv")[0]["problems"]) == is_outdated
        (elan,) = (tmp_path / "out/elan").iterdir()
        if not seated:  # a coder saves it; until then, it is renewed
            elan.write_text(elan.read_text().replace('AUTHOR="nico_gaze"', 'AUTHOR="coder"'))
    assert [label.target for label in read_labels(elan)] == ["robot"]


def test_results_are_exported_for_rerun_and_never_over_a_coders_file(tmp_path):
    invent(tmp_path / "a.jsonl", "robot", "gone", "red_ball")
    run("export", tmp_path / "a.jsonl", "--output", tmp_path / "a.rrd", *SETUP[2:])
    content = (tmp_path / "a.rrd").read_bytes()
    assert (content[:3], b"rays" in content, b"red_ball" in content) == (b"RRF", True, True)
    run("export", tmp_path / "a.jsonl", "--output", tmp_path / "a.eaf")
    with pytest.raises(SystemExit, match="coder's work"):
        run("export", tmp_path / "a.jsonl", "--output", tmp_path / "a.eaf")
