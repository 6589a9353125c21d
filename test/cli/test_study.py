"""`nico-gaze study` on the demo's clip, and on invented results whose measures are known."""

import shutil
import xml.etree.ElementTree as xml

import pytest
from bags import Bag
from studies import HEADER, SETUP, invent, rows, study
from support import DEMO, ROOT, looking_at, run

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
    assert len(xml.parse(elan).findall("TIER[@TIER_ID='looks']/ANNOTATION")) == len(rows(tmp_path / "out/looks.csv"))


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


def test_results_are_exported_for_rerun_and_never_over_a_coders_file(tmp_path):
    invent(tmp_path / "a.jsonl", "robot", "gone", "red_ball")
    run("export", tmp_path / "a.jsonl", "--output", tmp_path / "a.rrd", *SETUP[2:])
    content = (tmp_path / "a.rrd").read_bytes()
    assert (content[:3], b"rays" in content, b"red_ball" in content) == (b"RRF", True, True)
    run("export", tmp_path / "a.jsonl", "--output", tmp_path / "a.eaf")
    with pytest.raises(SystemExit, match="coder's work"):
        run("export", tmp_path / "a.jsonl", "--output", tmp_path / "a.eaf")
