"""The tables of looks, targets and samples agree with the measures, and keep the user's text."""

import csv
from types import SimpleNamespace

import pytest
from studies import invent
from timelines import found, timeline_of, trial, written

from nico_gaze.analysis.timeline import read_timeline
from nico_gaze.recording.layout import Check, CheckedLook

RED, BLUE = "red_ball", "blue_ball"


def test_looks_targets_and_samples_add_up_to_the_dwell(tmp_path):
    def lose_frames(record):
        return None if 3.2 <= record["time"] < 3.6 else record

    invent(tmp_path / "a.jsonl", RED, RED, BLUE, RED, RED, "robot", change=lose_frames)
    trials = [trial(0.5, 1, RED, "1"), trial(1.5, 3, RED, "2"), trial(1.5, 3, BLUE, "2"), trial(4.97, 1, RED, "3")]
    read = written(tmp_path, [found(read_timeline(tmp_path / "a.jsonl"), *trials)])
    measures, looks = read("measures").set_index(["trial", "target"]), read("looks")
    dwells = pytest.approx([1, 1.6, 1, 0], abs=0.002)
    assert list(measures["dwell_s"]) == dwells
    assert list(looks.groupby(["trial", "target"])["length_s"].sum().reindex(measures.index, fill_value=0)) == dwells
    assert list(read("targets").groupby(["trial", "target"])["dwell_s"].sum()[measures.index]) == dwells
    assert list(read("samples").groupby("measures_row")["on_target"].sum() / 20)[:3] == pytest.approx([1, 1.6, 1])
    whole = looks.drop_duplicates("look_start_s")
    assert (list(whole["look_length_s"]), looks["length_s"].sum()) == ([2, 1, 2, 1], pytest.approx(5.6))


def test_a_target_has_a_zero_only_where_enough_was_seen(tmp_path):
    trials = [trial(0, 2, cue="a"), trial(2, 3, name="2", cue="b")]
    targets = written(tmp_path, [found("robot 1 mug 2 cup 1 gone 1", *trials)])("targets")
    cells = targets.set_index(["cue", "target"])[["is_cued", "dwell_s", "looks"]].fillna(-1)
    assert {target: tuple(row) for target, row in cells.loc["b"].iterrows()} == {
        **dict.fromkeys(["box", "person_2", "robot"], (0, -1, -1)),
        **{"cup": (0, 1, 1), "mug": (1, 1, 1)},
    }
    assert tuple(cells.loc["a", "box"]) == (0, 0, 0)


def test_samples_are_in_the_shape_that_eyetrackingr_reads(tmp_path):
    first = found("robot 0.1 shut 0.05 mug 0.05", trial(cue="a"))
    second = found("cup 0.05 mug 0.1", trial(0, 0.05, ""), trial(0.05, 0.1, name="1#2"))
    written(tmp_path, [first, second])
    assert (tmp_path / "samples.csv").read_text().splitlines() == [
        "participant,recording,trial,measures_row,target,excluded,cue,"
        "time_s,time_ms,trackloss,on_target,on_other_objects,on_robot",
        "P,a,1,1,mug,,a,0.0,0,FALSE,FALSE,FALSE,TRUE",
        "P,a,1,1,mug,,a,0.05,50,FALSE,FALSE,FALSE,TRUE",
        "P,a,1,1,mug,,a,0.1,100,TRUE,,,",
        "P,a,1,1,mug,,a,0.15,150,FALSE,TRUE,FALSE,FALSE",
        "P,a,1#3,2,,,,0.0,0,FALSE,,TRUE,FALSE",
        "P,a,1#2,3,mug,anticipation,,0.0,0,FALSE,TRUE,FALSE,FALSE",
        "P,a,1#2,3,mug,anticipation,,0.05,50,FALSE,TRUE,FALSE,FALSE",
    ]


def test_the_frames_in_which_shut_eyes_might_still_be_a_blink_are_trackloss(tmp_path):
    invent(tmp_path / "a.jsonl", RED, "shut", RED)
    samples = written(tmp_path, [found(read_timeline(tmp_path / "a.jsonl"), trial(target=RED))])("samples")
    assert list(samples["trackloss"]) == [False] * 20 + [True] * 20 + [False] * 20


def test_the_users_text_is_no_formula_in_any_table(tmp_path):
    findings = [found("robot 1 mug 1", trial(name="@1", **{"=cue": "+a"}), participant="-P")]
    written(tmp_path, findings, by=("=cue",))
    for path in tmp_path.glob("*.csv"):
        cells = {cell for row in csv.reader(path.read_text().splitlines()) for cell in row}
        assert not cells & {"@1", "=cue", "+a", "-P"}, path.name
        assert path.stem in ("confusion", "gestures") or cells & {"'+a", "'-P"}, path.name


def test_a_column_of_the_users_may_have_the_name_of_one_of_ours(tmp_path):
    labels = {"excluded": "no", "alternations": "few", "mean": "x", "trackloss": "y"}
    read = written(tmp_path, [found("robot 1 mug 1", trial(**labels))], by=("mean", "excluded"))
    measures, summary = read("measures").iloc[0], read("summary").set_index("measure")
    assert dict(measures[list(labels)]) == labels
    assert measures["nico_gaze_alternations"] == summary["mean"]["nico_gaze_alternations"] == 1
    assert tuple(summary.iloc[0][["label_mean", "label_excluded"]]) == ("x", "no")
    assert tuple(read("samples").iloc[0][["label_trackloss", "trackloss", "excluded"]]) == ("y", False, "")


def test_quality_has_the_participants_own_checks_of_accuracy():
    def check(time, name, code, degrees, seen=(True, True, False)):
        angles = {"accuracy_deg": degrees, "precision_rms_deg": degrees / 10, "precision_sd_deg": None}
        looks = [CheckedLook(target="mug", time=time, seen=one, right=one) for one in seen]
        angles["accuracy_cm"] = 2 * degrees
        return Check(time=time, name=name, participant=code, right_share=1, looks=looks, **angles)

    checks = [
        check(0, "before", "P", 9),
        check(1, "before", "P", 2),
        check(4, "after", "", 4),
        check(5, "after", "Q", 7),
        check(5, "after", "P", 1, seen=(True, False)),
    ]
    quality = found(timeline_of("robot 6", sitting=SimpleNamespace(checks=checks)), trial(2, 1)).quality
    names = ("rate_hz", "accuracy_before_deg", "accuracy_after_deg", "precision_rms_deg", "precision_sd_deg")
    assert [quality[name] for name in names] == pytest.approx([20, 2, 4, 0.3, None])
    assert (quality["accuracy_before_cm"], quality["accuracy_after_cm"]) == (4, 8)
