"""Tables of trials as people and PsychoPy write them."""

import pytest
from studies import HEADER
from support import DEMO, shared

from nico_gaze.analysis.trial_table import read_trials


def read(folder, *lines, has_markers=False):
    (folder / "trials.csv").write_text("\n".join(lines), "utf-8")
    return read_trials(folder / "trials.csv", has_markers)


@pytest.mark.parametrize("column", ["workspace", "right", "profile", "joints"])
@pytest.mark.parametrize("cells", [("own", "", ""), ("", "own", "NA"), ("own", "./own", "")])
def test_a_file_in_one_row_holds_for_its_whole_recording(tmp_path, column, cells):
    lines = [f"p,a.mp4,{number},{number},1,robot,{cell}" for number, cell in enumerate(cells)]
    table = read(tmp_path, f"{HEADER},{column}", *lines, "q,b.mp4,1,0,1,robot,")
    assert [getattr(trial.recording, column) for trial in table.trials] == [tmp_path / "own"] * 3 + [None]


def test_an_empty_cell_between_two_workspaces_is_not_guessed(tmp_path):
    lines = [f"p,a.mp4,{number},{number},1,robot,{cell}" for number, cell in enumerate(["one", "", "two"])]
    (complaint,) = read(tmp_path, f"{HEADER},workspace", *lines).complaints
    assert complaint.startswith("row 2: its recording has several `workspace`")


@pytest.mark.parametrize("has_markers", [False, True])
def test_psychopys_rows_outside_the_loop_are_left_out(tmp_path, has_markers):
    header = "target,trial,start_s,length_s,labels,trial,workspace,participant,recording,"
    lines = [header, ",,,,,,own,008,a.mp4,", "robot,1,1.5,2,None,1,,008,a.mp4,", ",,,,,,,008,,"]
    lines += [header, "robot,1,0,2,None,1,,009,b.mp4,"]
    table = read(tmp_path, *lines, has_markers=has_markers)
    assert (table.complaints, table.left_out) == ([], [1, 3])
    assert [(trial.participant, trial.start, trial.labels, trial.recording.workspace) for trial in table.trials] == [
        ("008", 1.5, None, tmp_path / "own"),
        ("009", 0, None, None),
    ]


def test_a_recording_with_no_trial_at_all_is_not_left_out(tmp_path):
    assert read(tmp_path, HEADER, "p,a.mp4,1,0,1,robot", "q,b.mp4,,,,").complaints == ["row 2: has no `target`"]


@pytest.mark.parametrize(("on_disk", "typed"), [("e\u0301", "\u00e9"), ("\u00e9", "e\u0301")])
def test_both_spellings_of_an_accent_are_one_name(tmp_path, on_disk, typed):
    (tmp_path / on_disk).mkdir()
    (tmp_path / on_disk / f"{on_disk}.mp4").touch()
    (trial,) = read(tmp_path, HEADER, f"{typed},{typed}\\{typed}.mp4,{typed},0,1,{typed}").trials
    assert trial.recording.recording.exists()
    assert {trial.participant, trial.name, trial.target} == {"\u00e9"}


def test_the_shared_psychopy_table_holds_the_demos_trials():
    tables = [read_trials(path, False) for path in (shared("cases/psychopy-rows/trials.csv"), DEMO / "trials.csv")]
    theirs, ours = ([(trial.name, trial.start, trial.length, trial.target) for trial in one.trials] for one in tables)
    assert (theirs, tables[0].complaints, tables[0].left_out) == (ours, [], [1, 5])


def test_a_psychopy_table_may_name_the_participant_only_in_its_loop_and_hold_long_cells(tmp_path):
    mouse = '"' + "0.123456789, " * 20_000 + '"'
    lines = [",,,,,,0.01,", f"p,a.mp4,1,0,1,robot,,{mouse}", ",a.mp4,,,,,9.0,"]
    table = read(tmp_path, f"{HEADER},screen.started,mouse.x", *lines)
    assert (table.complaints, table.left_out, len(table.trials)) == ([], [1, 3], 1)
