"""The console's list of sittings, and its report."""

import time

import pytest
from sittings import Lab
from studies import invent_sitting, rows

from nico_gaze.console import results as module
from nico_gaze.console.results import Results
from nico_gaze.errors import GazeError


def finished(results):
    end = time.monotonic() + 120
    while results.report.is_running:
        assert time.monotonic() < end
        time.sleep(0.02)
    return results.report


def test_sittings_are_listed_newest_first_and_a_damaged_one_hides_none(tmp_path, monkeypatch):
    results = Results(tmp_path / "study")
    assert results.sittings() == []
    for name in ("z", "marks", "results", "deeper/cut"):
        trial = "1", 0, 1, "A", "", {}
        invent_sitting(tmp_path / "study" / name, ["robot:1:A"], trial, has_ended=name != "deeper/cut")
    (tmp_path / "study/marks/trials.jsonl").write_text("x\n")
    (tmp_path / "study/results/results.jsonl").unlink()
    with (tmp_path / "study/deeper/cut/results.jsonl").open("a") as file:
        file.write('{"time": 99, "' + "x" * 20_000)
    listed = {row.name: row for row in results.sittings()}

    assert [name for name in listed if name != "marks"] == ["deeper/cut", "results", "z"]
    assert [name for name in sorted(listed) if listed[name].problem] == ["marks", "results"]
    cut = listed["deeper/cut"]
    assert (cut.seconds, cut.participants, cut.trials, cut.has_ended) == (0.95, ["A"], 1, False)

    read, read_sitting = [], module.read_sitting
    monkeypatch.setattr(module, "read_sitting", lambda path: read.append(path.name) or read_sitting(path))
    (tmp_path / "study/z/notes.jsonl").write_text('{"time": 1, "text": "new"}\n')
    assert (results.sittings()[-1].notes, read) == (1, ["z"])


def test_the_report_is_made_of_what_an_experimenter_records_and_only_its_own_files_are_given(tmp_path):
    lab, results, note = Lab(), Results(tmp_path), "=1+1 <b>ß"
    lab.code = "../x"
    lab.look("robot", 0.1)
    lab.recorder.start(tmp_path, False)
    lab.recorder.add_note("a false start")
    lab.recorder.stop()
    going = lab.recorder.start(tmp_path, False)
    for labels in ({"Condition": "voice"}, {}):
        lab.recorder.start_trial(lab.recorder.status.next_trial, "", labels)
        lab.look("robot", 0.5)
        if labels:
            lab.recorder.end_trial("", {}, False)
    lab.recorder.add_note(note)
    while not (going / "notes.jsonl").exists():
        time.sleep(0.02)
    results.make_report()
    with pytest.raises(GazeError, match="already"):
        results.make_report()
    report = finished(results)

    assert (report.exists, report.is_outdated, report.has_failed) == (True, False, False), report.message
    assert "1 of 2 trials are included" in report.message
    page = results.report_file("report.html").read_text()
    assert ("Grouped by Condition" in page, "=1+1 &lt;b&gt;ß" in page, "<script" in page) == (True, True, False)
    notes = [(row["participant"], row["trial"], row["note"]) for row in rows(results.report_file("notes.csv"))]
    assert notes == [("../x", "", "a false start"), ("../x", "2", f"'{note}")]
    assert results.report_file("figures/eye_contact_s.svg").exists()

    output = tmp_path / "analysis"
    (output / "own.csv").touch()
    (output / "looks.csv").unlink()
    (output / "looks.csv").symlink_to(going / "results.jsonl")
    for name in ("own.csv", "looks.csv", f"../{going.name}/results.jsonl", str(output / "report.html"), "", "\0"):
        with pytest.raises(GazeError, match="no such file"):
            results.report_file(name)
    lab.recorder.stop()
    assert results.report.is_outdated


def test_a_failure_gives_the_commands_last_words_and_closing_ends_it_and_its_workers(tmp_path, monkeypatch):
    results = Results(tmp_path / "study")
    results.make_report()
    assert "nothing has been recorded" in finished(results).message
    invent_sitting(tmp_path / "study/a", ["robot"])
    start = module.COMMAND.partition("from nico_gaze")[0]
    monkeypatch.setattr(module, "COMMAND", start + "raise SystemExit(f'nico-gaze: at priority {os.nice(0)}')")
    results.make_report()
    report = finished(results)
    assert (report.message, report.has_failed, report.exists) == ("at priority 19", True, False)

    begun = tmp_path / "begun"
    monkeypatch.setattr(module, "COMMAND", start + f"import time; os.fork() or os.mkdir('{begun}'); time.sleep(20)")
    results.make_report()
    while not begun.exists():
        time.sleep(0.01)
    since = time.monotonic()
    results.close()  # it waits until the worker, too, has let go of its output
    assert (time.monotonic() - since < 10, results.report.is_running) == (True, False)
