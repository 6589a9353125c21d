"""`nico-gaze study` on recorded sittings, and what it checks before it reads any."""

import json
import shutil

import pytest
from studies import HEADER, invent_sitting, rows
from support import DEMO, looking_at, run

from nico_gaze import GazePipeline, read_results
from nico_gaze.cli import study as command
from nico_gaze.cli.common.study_plan import Planner


@pytest.fixture(autouse=True)
def quickly(monkeypatch):
    """Without processes and the report, which test_study.py has. No model is loaded for what is already read."""
    monkeypatch.setattr(command, "_in_own_process", lambda job: job.run())
    monkeypatch.setattr(command, "write_report", lambda *_: [])
    monkeypatch.setattr(Planner, "_weights", property(lambda _: pytest.fail("a model was loaded")))


def trial(name, start, code="", target="red_ball", **labels):
    return name, start, start + 1, code, target, labels


def cells(folder, *names, table="measures.csv"):
    return [tuple(row[name] for name in names) for row in rows(folder / table)]


def measured(folder, *names, options=()):
    run("study", folder, *options)
    return cells(folder / "analysis", *names)


def with_table(folder, text, *names):
    (folder / "t.csv").write_text(text)
    run("study", folder / "t.csv")
    return cells(folder / "t_analysis", *names)


def two_in_turn(folder):
    seconds = ["robot:1", "red_ball:1:A", "blue_ball:2:B", "red_ball:2:B", "robot:1:A"]
    trials = [trial("0", 0), trial("1", 1, "A"), trial("1", 2, "B"), trial("1", 3, "B"), trial("2", 4, "A", "robot")]
    return invent_sitting(folder, seconds, *trials)


def test_labels_become_columns_and_none_is_lost(tmp_path, capsys):
    first = trial("1", 0, "A", Condition="voice", looks="few", label_looks="x")
    invent_sitting(tmp_path / "a", ["red_ball:1:A"], first)
    invent_sitting(
        tmp_path / "later/b", ["robot:1:A"], trial("1", 0, "A", condition="head", CONDITION="eyes", block="2")
    )
    names = "participant", "recording", "Condition", "block", "looks", "label_label_looks", "label_looks"
    expected = [("A", "a", "voice", "", "1", "few", "x"), ("A", "later/b", "head | eyes", "2", "0", "", "")]
    assert measured(tmp_path, *names) == expected
    assert "yours is `label_label_looks`" in capsys.readouterr().err
    assert measured(tmp_path, *names) == expected


def test_the_participant_is_the_code_or_a_label_or_the_folder(tmp_path, capsys):
    invent_sitting(tmp_path / "a", ["red_ball", "red_ball:1:A"], trial("1", 0), trial("2", 1, "A", participant="a"))
    invent_sitting(tmp_path / "b", ["red_ball"] * 2, trial("1", 0), trial("2", 1, Participant="B"))
    invent_sitting(tmp_path / "c", ["red_ball", "robot:1:late"], trial("1", 0))
    assert measured(tmp_path, "participant", "label_participant", "looks") == [
        *[("A", "", "1"), ("A", "a", "1")],
        *[("B", "", "1")] * 2,
        ("c", "", "1"),
    ]
    assert "c: has no participant's code" in capsys.readouterr().err


def test_nobody_stands_in_for_a_code_that_the_results_never_carry(tmp_path, capsys):
    invent_sitting(tmp_path / "a", ["red_ball", "red_ball"], trial("1", 0, "A"))
    assert measured(tmp_path, "participant", "looks") == [("A", "")]
    assert "nobody in it is recognised as `A`" in capsys.readouterr().err


def test_participants_may_take_turns_and_a_trial_of_neither_is_not_measured(tmp_path, capsys):
    found = measured(two_in_turn(tmp_path / "s"), "participant", "trial", "looks")
    assert found == [("s", "0", ""), ("A", "1", "1"), ("B", "1", "0"), ("B", "1", "1"), ("A", "2", "1")]
    assert "could be any participant's" in capsys.readouterr().err


def test_a_killed_sitting_opens_and_says_so(tmp_path):
    trials = trial("1", 0, "A"), ("2", 1, None, "A", "red_ball", {})
    for name in "ab":
        invent_sitting(tmp_path / name, ["red_ball:1:A"] * 2, *trials, has_ended=False)
    results = tmp_path / "a/results.jsonl"
    results.write_bytes(results.read_bytes()[:-100])
    (tmp_path / "b/results.jsonl").unlink()
    assert measured(tmp_path, "length_s", "looks") == [("1.0", "1"), ("0.95", "1"), ("1.0", ""), ("", "")]
    (cut,), (empty,) = cells(tmp_path / "analysis", "problems", table="quality.csv")
    assert ("broke off at 1.9" in cut, "before the first frame" in empty) == (True, True)


def test_copies_false_starts_and_damage_are_named_and_the_rest_goes_on(tmp_path, capsys):
    for name in ("good", "marks", "results"):
        invent_sitting(tmp_path / name, ["red_ball:1:A"], trial("1", 0, "A"), trial("2", 0, "A", "rde_ball"))
    invent_sitting(tmp_path / "false_start", ["robot"])
    shutil.copytree(tmp_path / "good", tmp_path / "copy", ignore=shutil.ignore_patterns("ended.json"))
    (tmp_path / "marks/trials.jsonl").write_text("x\n")
    (tmp_path / "results/results.jsonl").write_text('{"frame"')
    with pytest.raises(SystemExit, match="2 of 3 recordings"):
        run("study", tmp_path)
    found = cells(tmp_path / "analysis", "recording", "missing_because")
    assert found == [("good", ""), ("good", "no_target"), *[("results", "not_read")] * 2]
    printed, said = capsys.readouterr()
    assert "of 4 trials are included. Excluded: 2 not_read" in printed
    assert "in 1 the first look could not be determined" in printed
    for words in ("as a copy of good", "false_start: left out", "trials.jsonl, line 1", "`rde_ball` is never"):
        assert words in said


def test_without_any_marks_a_sitting_is_one_trial_and_its_changes_are_named(tmp_path):
    sitting = invent_sitting(tmp_path / "s", ["robot:1:A", "away:1:A"])
    (sitting / "left.mp4").touch()
    (sitting / "labs/2").mkdir()
    (sitting / "labs/2/workspace.yaml").write_text("table: {center: [0.5, 0], size: [1, 2]}")
    with (sitting / "setups.jsonl").open("a") as file:
        print(
            json.dumps(
                {
                    "time": 1,
                    "lab": "labs/2",
                    "participant": "A",
                    "made_with": {"settings": {"blink_time": 1, "participant": "launched"}},
                }
            ),
            file=file,
        )
    assert measured(sitting, "participant", "length_s", "eye_contact_s") == [("A", "2.0", "1.0")]
    ((problems,),) = cells(sitting / "analysis", "problems", table="quality.csv")
    assert ("table changed" in problems, problems.endswith("at 1.0 s: blink_time")) == (True, True)
    assert '"../../left.mp4"' in next(sitting.glob("analysis/elan/*")).read_text()


def test_a_video_is_read_anew_only_when_asked_and_only_once(tmp_path, monkeypatch):
    monkeypatch.setattr(Planner, "_weights", "")
    pipeline = GazePipeline.from_files(lab=DEMO, participant="A", switch_time=0.15)
    with pipeline.recording(tmp_path, video=True), pipeline.trial("1", target="blue_ball"):
        for number in range(4):
            pipeline.process(looking_at("blue_ball"), number / 4)
    invent_sitting(tmp_path / "no_video", ["red_ball:1:B"], trial("1", 0, "B"))
    recorded = measured(tmp_path, "participant", "looks")
    assert not (tmp_path / "analysis/results").exists()
    assert measured(tmp_path, "participant", "looks", options=["--reread"]) == recorded == [("A", "1"), ("B", "1")]
    assert "without video" in rows(tmp_path / "analysis/quality.csv")[1]["problems"]
    (results,) = tmp_path.glob("analysis/results/*.jsonl")
    settings, written = next(read_results(results)).made_with["settings"], results.stat().st_mtime_ns
    assert (settings["switch_time"], settings["second_pass"]) == (0.15, True)
    anew = []
    monkeypatch.setattr(
        command, "write_report", lambda *given: anew.extend(one.was_read_anew for one in given[2]) or []
    )
    run("study", tmp_path, "--reread")
    assert anew == [True, False]
    assert results.stat().st_mtime_ns == written


def test_a_table_adds_to_marked_trials_and_corrects_them(tmp_path, capsys):
    two_in_turn(tmp_path / "s")
    invent_sitting(tmp_path / "t", ["red_ball:1:C"] * 2, trial("1", 0, "C", cue="a"), trial("2", 1, "C", cue="a"))
    table = "participant,recording,trial,age,Cue\nA,s,,30,\nBea,s,,40,\nc,t,1,50,\nc,t,2,50,b"
    assert with_table(tmp_path, table, "participant", "trial", "age", "Cue", "looks") == [
        *[("A", "1", "30", "", "1"), ("A", "2", "30", "", "1")],
        *[("Bea", "1", "40", "", "0"), ("Bea", "1", "40", "", "1")],
        *[("c", "1", "50", "a", "1"), ("c", "2", "50", "b", "1")],
    ]
    said = capsys.readouterr().err
    assert ("1 marked trials of s are in no row" in said, "`B` of s is taken for `Bea`" in said) == (True, True)
    assert with_table(tmp_path, f"{HEADER}\nc,t,9,0.5,1,red_ball", "dwell_s") == [("1.0",)]

    shutil.copytree(tmp_path / "t", tmp_path / "copy")
    for lines, words in (("X,s,", "codes are A, B"), ("C,t,7", "no marked trial `7`"), ("C,t,\nD,copy,", "twice")):
        with pytest.raises(SystemExit, match=words):
            with_table(tmp_path, f"participant,recording,trial\n{lines}")


def test_rs_empty_cells_replace_nothing_that_was_marked(tmp_path, capsys):
    trials = [trial(str(start), start, "C", cue=cue, hint="a") for start, cue in enumerate(("head", "head", "None"))]
    invent_sitting(tmp_path / "s", ["red_ball:1:C"] * 3, *trials)
    table = "participant,recording,trial,target,cue,hint,aid\nNA,s,0,NA,NA,None,None\nNA,s,1,None,None,b,cane"
    assert with_table(tmp_path, table, "participant", "target", "cue", "hint", "aid") == [
        ("C", "red_ball", "head", "a", "None"),
        ("C", "red_ball", "None", "b", "cane"),
    ]
    assert capsys.readouterr().err.count("`NA` under `participant` is taken for an empty cell") == 1


@pytest.mark.parametrize(
    ("options", "words"),
    [
        (["--by", "CUE", "block", "--by", "target"], None),
        (["--by", "cue", "colour", "--by", "block"], "`colour`; the columns are cue, block, target"),
        (["--min-valid", "50"], "from 0 to 1"),
        (["--anticipation", "100"], "seconds"),
        (["--bin", "0"], "seconds"),
    ],
)
def test_options_are_checked_before_any_work(tmp_path, monkeypatch, options, words):
    invent_sitting(tmp_path / "a", ["robot"], trial("1", 0, cue="a", block="1"))
    monkeypatch.setattr(command, "_in_own_process", lambda job: exit(str(job.analysis.by)))
    with pytest.raises(SystemExit, match=words or r"\('cue', 'block', 'target'\)"):
        run("study", tmp_path, *options)


def test_nothing_of_the_users_is_replaced(tmp_path, monkeypatch):
    with pytest.raises(SystemExit, match="holds no recorded sitting"):
        run("study", tmp_path)
    sitting = invent_sitting(tmp_path / "a", ["robot"], trial("1", 0))
    with pytest.raises(SystemExit, match="is a recorded sitting"):
        run("study", tmp_path, "--output", sitting)
    (tmp_path / "analysis").mkdir()
    (tmp_path / "analysis/study.json").write_text("{}")  # of a release that wrote no summary
    (tmp_path / "analysis/summary.csv").touch()
    monkeypatch.setattr(command, "FILES", ("measures.csv", "summary.csv"))
    with pytest.raises(SystemExit, match=r"summary\.csv: is not from an earlier study"):
        run("study", tmp_path)


def test_a_table_may_name_lenses_and_eye_contact_needs_no_workspace(tmp_path, monkeypatch):
    monkeypatch.setattr(Planner, "_weights", "")
    monkeypatch.setattr(command, "_in_own_process", lambda job: exit(f"lens {job.setup.camera}"))
    row = f"{HEADER},camera\np,{DEMO / 'left.mp4'},1,0,1"
    for cells, words in (
        (f"robot,{DEMO / 'right.yaml'}", "lens .*right.yaml"),
        ("robot,Logitech", "lens None"),
        ("robot,lost.yaml", "lost.yaml: no such"),
        ("red_ball,", "needs a lab"),
    ):
        with pytest.raises(SystemExit, match=words):
            with_table(tmp_path, f"{row},{cells}")
