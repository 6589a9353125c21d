"""The report, its figures and the Methods, for invented studies."""

import base64
import re
import shutil
import xml.etree.ElementTree as xml

import pandas as pd
import pytest
from known_study import broken, check, made_with, person, sitting, write_study
from studies import WORKSPACE
from support import DEMO
from timelines import found as seen
from timelines import trial

from nico_gaze.analysis import report
from nico_gaze.analysis.columns import OURS_TO_GROUP_BY
from nico_gaze.analysis.looks import Look
from nico_gaze.analysis.methods import methods_of
from nico_gaze.analysis.options import Analysis
from nico_gaze.analysis.pictures import draw
from nico_gaze.analysis.sums import sum_up
from nico_gaze.analysis.tables import FIGURES
from nico_gaze.analysis.timeline import Timeline
from nico_gaze.geometry.camera_file import read_lens

ODD = "_$x^$ <b>视\x01"  # awkward for legends, mathtext, HTML, the font and XML


@pytest.fixture
def one_measure(monkeypatch):
    """Each figure takes a tenth of a second."""
    monkeypatch.setattr(report, "MAIN_MEASURES", report.MAIN_MEASURES[:1])


def words(html):
    return " ".join(re.sub(r"<[^>]*>", " ", html).split())


def warnings_in(folder):
    top = (folder / "report.html").read_text().split("<h2")[0]
    return words(top.partition("Before you use")[2])


def parts(svg, id, tag):
    return svg.findall(f".//*[@id='{id}']//{{*}}{tag}")


@pytest.mark.filterwarnings("error")
def test_the_report_leads_with_each_groups_results_and_keeps_text_as_text(tmp_path):
    recorded = {code: sitting(code, check("before", 2.5)) for code in "ABC"}
    findings = [person(code, ("gaze", ODD), shut=[3], recorded=recorded[code]) for code in "AB"]
    write_study(tmp_path, [*findings, person("C", ("gaze",), recorded=recorded["C"])])
    page = (tmp_path / "report.html").read_text()
    assert re.findall(r'<h2 id="(\w+)"', page)[:6] == [
        "results",
        "course",
        "exclusions",
        "quality",
        "checks",
        "recordings",
    ]
    assert warnings_in(tmp_path) == ""
    for unwanted in ("<b>", "http", "{'", "Calibrated", "nan", "None"):
        assert unwanted not in re.sub(r"base64,[^\"]*", "", page)

    summary = pd.read_csv(tmp_path / "summary.csv").set_index(["condition", "measure"])
    latency, right = summary.loc["gaze", "first_look_s"], summary.loc["gaze", "first_look_right"] * 100
    assert f"gaze {latency['mean']:.3f} {latency.ci_low:.3f} to {latency.ci_high:.3f} 3 24" in words(page)
    assert f"gaze {right['mean']:.1f} {right.ci_low:.1f} to {right.ci_high:.1f} 3" in words(page)
    assert re.search(r"Too little valid time .* 12 10 \(83%\) 2 gaze 24 24 \(100%\) 0", words(page))
    assert "2.5° 5.0 cm 0.20° 0.50°" in words(page)

    shown = [base64.b64decode(code).decode() for code in re.findall(r'svg\+xml;base64,([^"]*)', page)]
    saved = {path.stem: path.read_text() for path in (tmp_path / "figures").iterdir()}
    assert (sorted(saved), len(shown)) == (sorted(FIGURES), len(saved))
    assert all(any(text.startswith(one) for one in shown) for text in saved.values())
    figures = {name: xml.fromstring(text) for name, text in saved.items()}
    texts = {name: " ".join(text.text for text in svg.findall(".//{*}text")) for name, svg in figures.items()}
    assert all("_$x^$ <b>视" in text for text in texts.values())
    assert ("Latency (s)" in texts["first_look_s"], "Time from the cue (s)" in texts["time_course"]) == (True, True)
    drawn = [("participants", "use"), ("joins", "path"), ("means", "use"), ("interval_1", "use"), ("interval_2", "use")]
    assert [len(parts(figures["first_look_s"], *each)) for each in drawn] == [5, 2, 2, 2, 2]


@pytest.mark.usefixtures("one_measure")
def test_what_undermines_the_results_is_at_the_top(tmp_path):
    findings = [person("A", shut=range(2, 12), recorded=sitting("A")), broken("B")]
    findings.append(person("C", shut=range(12), recorded=sitting("C", made=made_with(switch_time=0.2))))
    write_study(tmp_path, findings, by=(), notes=["D: is damaged"], damaged=1)
    for warning in (
        "2 of 4 recordings could not be read: B.mp4 and 1 damaged sitting",
        "Most trials are excluded: 23 of 25",
        "those of one participant",
        "No trial is included from 2 participants: B and C",
        "2 of 4 recordings had a problem",
        "They differ in switch_time",
        "D: is damaged",
    ):
        assert warning in warnings_in(tmp_path)
    assert "Of 4 recordings, 2 could not be read; the trials of 1" in (tmp_path / "methods.md").read_text()

    write_study(tmp_path, [person("A", shut=range(1, 12, 2)), person("B", shut=range(3, 12, 2))])
    assert re.search("Most trials are excluded in: voice.*only one participant.* in: voice", warnings_in(tmp_path))


@pytest.mark.usefixtures("one_measure")
def test_stale_figures_go_and_what_a_user_has_added_or_edited_stays(tmp_path):
    figures, methods = tmp_path / "figures", tmp_path / "methods.md"
    assert write_study(tmp_path, [person("A")]) == []
    shutil.copy(figures / "first_look_s.svg", figures / "figure_1.svg")
    (figures / "dwell_s.svg").write_text("mine")
    methods.write_text(edited := methods.read_text().replace("# Methods", "# Our methods"))
    notes = write_study(tmp_path, [broken("A")])
    assert sorted(path.name for path in figures.iterdir()) == ["dwell_s.svg", "figure_1.svg"]
    assert ((figures / "dwell_s.svg").read_text(), methods.read_text()) == ("mine", edited)
    assert [note.split()[0] for note in notes] == ["methods.md", "figures/dwell_s.svg"]
    assert "methods.md holds" in warnings_in(tmp_path)


@pytest.fixture
def no_figures(monkeypatch):
    monkeypatch.setattr(report.figures, "MOST_GROUPS", 0)


@pytest.mark.usefixtures("no_figures")
@pytest.mark.parametrize("name", OURS_TO_GROUP_BY)
def test_each_of_our_columns_can_be_grouped_by(tmp_path, name):
    write_study(tmp_path, [seen("robot 1 mug 1"), seen(None, participant="Q")], by=(name,))
    assert pd.read_csv(tmp_path / "summary.csv").set_index(name).query("measure == 'dwell_s'")["mean"].max() == 1


@pytest.mark.usefixtures("no_figures")
def test_unknown_first_looks_and_a_time_course_that_ends_too_soon_are_named(tmp_path):
    script = "robot 0.3 mug 0.2 robot 2 mug 0.2 robot 1 mug/cup 1"
    write_study(tmp_path, [seen(script, trial(0, 0.5), trial(0.5, 2.2), trial(2.7, 1), trial(3.7, 1))], by=())
    assert "not known, in: all trials (1 of 4)" in warnings_in(tmp_path)
    assert "ends before the mean latency" in warnings_in(tmp_path)
    said = "Of the 4 included trials with a target, 2 had a latency, 1 had no look at the target, and in 1 the"
    assert said in (tmp_path / "methods.md").read_text()


@pytest.mark.usefixtures("no_figures")
def test_an_empty_chair_is_no_data_loss_and_a_shared_sitting_is_one_recording(tmp_path):
    script = "gone 5 robot 1 mug 0.8 shut 0.2 gone 5"
    cues = {"A": "head", "B": "head", "C": "voice"}
    write_study(
        tmp_path, [seen(script, trial(5, 2, cue=cue), participant=code) for code, cue in cues.items()], ("cue",)
    )
    page = words((tmp_path / "report.html").read_text())
    assert "valid time" not in warnings_in(tmp_path)
    for said in ("3 participants, 1 recording,", "frames), was 10.0%", "(N = 3: 2 for head and 1 for voice)"):
        assert said in page


@pytest.mark.usefixtures("no_figures")
def test_the_checks_of_a_sitting_that_was_read_anew_are_the_live_ones(tmp_path):
    one = person("A", trials=2, recorded=sitting("A", check("before", 2)))
    assert "live" not in methods(one).paragraph
    one.was_read_anew = True
    write_study(tmp_path, [one])
    assert (tmp_path / "report.html").read_text().count("as measured live") == 2


def test_too_many_groups_for_a_figure_still_get_their_tables(tmp_path, monkeypatch):
    monkeypatch.setattr(report.figures, "MOST_GROUPS", 1)
    write_study(tmp_path, [person("A")])
    assert not (tmp_path / "figures").exists()
    assert "too many groups" in (tmp_path / "report.html").read_text()


def test_a_long_recording_is_summed_in_columns_and_a_heat_map_needs_gaze_on_a_table():
    timeline = Timeline(looks=[Look(1, "mug", start, 1) for start in range(0, 900, 3)])
    timeline.log.duration = 1800
    drawn = draw([], timeline, WORKSPACE.table)
    assert (drawn.column, drawn.heat_map) == (15, None)
    assert (drawn.looks["mug"].seconds, drawn.looks["mug"].outline) == (300, "M0 0V33H900V0H1800V0Z")
    timeline.log.add_table_time((0.3, 0.1, 0), 1)
    assert draw([], timeline, WORKSPACE.table).heat_map
    assert draw([], timeline, None).heat_map is None


def methods(*findings, **options):
    analysis = Analysis(**options)
    return methods_of(sum_up(findings, analysis), findings, analysis)


def test_the_methods_are_filled_from_the_data_with_ranges_where_recordings_differ(tmp_path):
    shutil.copy(DEMO / "left.yaml", tmp_path)
    other = made_with("/home/me/own.onnx 99", switch_time=0.2, self_calibration=False)
    found = methods(
        person("A", shut=[1, 2, 3], recorded=sitting("A", check("before", 2), check("*late*\n<i>", 5))),
        person("B", recorded=sitting("B", check("before", 4), check("after", None), lab=tmp_path, made=other)),
        person("C", recorded=sitting("C")),
        by=("condition",),
        anticipation=0.15,
    )
    width, height = read_lens(DEMO / "left.yaml").size
    for said in (
        "version 0.1.7; weights own.onnx 99 or default 0123abcd",
        f"one or two cameras of {width} x {height} pixels",
        "sampling rate was 20.0 Hz.",
        "from their looks, was on in some recordings",
        "in 2 of 3 recordings",
        'In 2 checks named "before", accuracy was 3.0° on average (range 2.0 to 4.0°), sample-to-sample RMS was 0.20°',
        'Too few looks could be measured in 1 check named "after"',
        "was 8.3% on average (range 0.0 to 25.0%)",
        "likeliest for 0.12 to 0.2 s",
        "under 50% of it (3 trials) or its target object was already being looked at",
        "a look at any object began, within its first 150 ms (0 trials)",
        "Of 36 trials from 3 participants, 33 (91.7%) remained",
        "each level of condition",
        "(N = 3)",
    ):
        assert said in found.paragraph
    assert r'named "\*late\* \<i\>"' in found.as_markdown()
    assert not re.findall("resolution|Accuracy", " ".join(found.to_add))


def test_the_methods_leave_to_the_authors_what_not_every_recording_shows():
    found = methods(person("A"), person("A", recorded=sitting("A")), min_valid=0, anticipation=0)
    unknown = "version|camera|calibration|accuracy|likeliest|kappa|excluded|interval|lighting|headrest"
    assert re.findall(unknown, found.paragraph) == []
    for item in ("version", "resolution", "self-calibration", "Accuracy", "switch_time", "lighting", "headrest"):
        assert item in " ".join(found.to_add)


def test_the_methods_follow_a_sittings_changes_unless_it_was_read_anew():
    recorded = sitting("A")
    recorded.setups.extend(sitting("A", made=made_with(blink_time=0.3)).setups)
    found = person("A", recorded=recorded)
    assert "blinks of up to 0.3 to 0.5 s" in methods(found).paragraph
    found.made_with = made_with(blink_time=0.7)
    assert "blinks of up to 0.7 s" in methods(found).paragraph
