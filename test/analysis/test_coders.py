"""Coders' files from ELAN, BORIS and spreadsheets, and the links that we write for ELAN."""

import xml.etree.ElementTree as xml
from collections import Counter
from pathlib import Path

import numpy as np
import pytest
from studies import HEADER, SETUP, invent, rows, study
from support import DEMO, run, shared

from nico_gaze.analysis import elan
from nico_gaze.analysis.coding import in_our_words, kappa, read_labels
from nico_gaze.analysis.label import Label
from nico_gaze.analysis.target_names import TargetNames
from nico_gaze.errors import GazeError

TARGETS = TargetNames().also(["mug", "caf\u00e9"])


def spans(path, *choices):
    labels = in_our_words(read_labels(path, *choices), TARGETS)
    return [(label.target, round(label.start, 3), round(label.end, 3)) for label in labels]


def aligned(id, first, last, text):
    attributes = f'ANNOTATION_ID="{id}" TIME_SLOT_REF1="t{first}" TIME_SLOT_REF2="t{last}"'
    value = f"<ANNOTATION_VALUE>{text}</ANNOTATION_VALUE>"
    return f"<ANNOTATION><ALIGNABLE_ANNOTATION {attributes}>{value}</ALIGNABLE_ANNOTATION></ANNOTATION>"


def referring(id, parent, text, more=""):
    attributes = f'ANNOTATION_ID="{id}" ANNOTATION_REF="{parent}" {more}'
    value = f"<ANNOTATION_VALUE>{text}</ANNOTATION_VALUE>"
    return f"<ANNOTATION><REF_ANNOTATION {attributes}>{value}</REF_ANNOTATION></ANNOTATION>"


def tier(name, parent, *annotations):
    parent = f'PARENT_REF="{parent}"' if parent else ""
    return f'<TIER TIER_ID="{name}" LINGUISTIC_TYPE_REF="words" {parent}>{"".join(annotations)}</TIER>'


def elan_file(folder, times, *body, header="<HEADER/>", encoding="UTF-8"):
    values = ("" if time is None else f'TIME_VALUE="{time}"' for time in times)
    slots = "".join(f'<TIME_SLOT TIME_SLOT_ID="t{number}" {value}/>' for number, value in enumerate(values))
    content = f"<ANNOTATION_DOCUMENT>{header}<TIME_ORDER>{slots}</TIME_ORDER>{''.join(body)}</ANNOTATION_DOCUMENT>"
    (folder / "coder.eaf").write_text(f'<?xml version="1.0" encoding="{encoding}"?>{content}', encoding)
    return folder / "coder.eaf"


def test_dependent_tiers_take_their_times_from_their_parents(tmp_path):
    second = referring("f", "e", "robot", 'PREVIOUS_ANNOTATION="g"')
    path = elan_file(
        tmp_path,
        [1000, None, None, 5000],
        tier("halves", "notes", second, referring("g", "e", "mug")),
        tier("notes", "looks", referring("e", "d", "away")),
        tier("looks", "parts", aligned("c", 0, 1, "mug"), aligned("d", 1, 2, "robot")),
        tier("parts", "block", aligned("b", 0, 2, "mug"), aligned("b2", 2, 3, "")),
        tier("block", "", aligned("a", 0, 3, "block 1")),
    )
    assert spans(path) == [("mug", 1, 2), ("robot", 2, 3)]
    assert spans(path, "Notes") == [("away", 2, 3)]
    assert spans(path, "halves") == [("mug", 2, 2.5), ("robot", 2.5, 3)]
    with pytest.raises(GazeError, match=r"`mug` .* has no time"):
        read_labels(elan_file(tmp_path, [0, None], tier("looks", "", aligned("a", 0, 1, "mug"))))


def test_elans_times_count_from_the_origin_of_the_recordings_own_link(tmp_path):
    links = (
        '<MEDIA_DESCRIPTOR MEDIA_URL="file:///C:/a/room.mp4" MIME_TYPE="video/mp4" TIME_ORIGIN="500"/>'
        '<MEDIA_DESCRIPTOR MEDIA_URL="file:///C:/a/left eye.mp4" MIME_TYPE="video/mp4" TIME_ORIGIN="1300"/>'
    )
    header = f'<HEADER TIME_UNITS="PAL-frames">{links}</HEADER>'
    path = elan_file(tmp_path, [0, 25], tier("looks", "", aligned("a", 0, 1, "mug")), header=header)
    assert spans(path, "", "p", Path("left eye.mp4")) == [("mug", 1.3, 2.3)]
    with pytest.raises(GazeError, match="different offsets"):
        spans(path, "", "p", Path("other.mp4"))


@pytest.mark.parametrize("encoding", ["UTF-8", "UTF-16", "ISO-8859-1"])
def test_a_vocabularys_entry_names_its_target_in_any_language(tmp_path, encoding):
    path = elan_file(
        tmp_path,
        [0, 1000, 2000],
        tier("top", "", aligned("a", 0, 1, "x"), aligned("b", 1, 2, "x")),
        tier("regard\u00e9", "top", referring("c", "a", "tasse", 'CVE_REF="1"'), referring("d", "b", "Cafe&#769;")),
        '<LINGUISTIC_TYPE LINGUISTIC_TYPE_ID="words" CONTROLLED_VOCABULARY_REF="v"/><CONTROLLED_VOCABULARY CV_ID="v">',
        '<CV_ENTRY_ML CVE_ID="1"><CVE_VALUE>tasse</CVE_VALUE><CVE_VALUE>mug</CVE_VALUE></CV_ENTRY_ML>',
        "</CONTROLLED_VOCABULARY>",
        encoding=encoding,
    )
    assert spans(path, "regarde\u0301") == [("mug", 0, 1), ("caf\u00e9", 1, 2)]


def test_elan_can_follow_the_link_to_the_video_also_after_a_move(tmp_path):
    video = tmp_path / "old/my vid\u00e9os/left #1.mp4"
    video.parent.mkdir(parents=True)
    video.touch()
    invent(tmp_path / "a.jsonl", "robot")
    for name, relative in (("elan/a.eaf", "../my vid\u00e9os/left #1.mp4"), ("a.eaf", "./my vid\u00e9os/left #1.mp4")):
        run("export", tmp_path / "a.jsonl", "--output", tmp_path / "old" / name, "--video", video)
        link = xml.parse(tmp_path / "old" / name).find("HEADER/MEDIA_DESCRIPTOR").attrib
        assert (link["MEDIA_URL"], link["RELATIVE_MEDIA_URL"]) == (f"file://{video}", relative)


BORIS = {
    "aggregated": [
        "Observation id|Time offset (s)|Subject|Behavior|Modifier #1|Behavior type|Start (s)|Stop (s)",
        "P01|10.0|child|gaze|mug|STATE|10.000|11.500",
        "P01|10.0|child|smile||POINT|11.000|11.000",
        "P01|10.0|parent|gaze|mug|STATE|10.000|14.000",
        "P01|10.0|child|robot|None|STATE|11.500|13.000",
        "P02|0.0|child|robot||STATE|0.000|9.000",
    ],
    "tabular": [
        "Observation id|Time offset (s)|Subject|Behavior|Behavior type|Time",
        *("P01|0|child|mug|START|0.000", "P01|0|child|robot|START|1.500"),
        *("P01|0|child|mug|STOP|1.500", "P01|0|child|robot|STOP|3.000"),
    ],
    "tabular, before BORIS 8": [
        *("Observation id|P01||", "|||", "Time offset (s)|2.0||", "|||", "Time|Subject|Behavior|Status"),
        *("2.000|child|mug|START", "3.500|child|mug|STOP", "3.500|child|robot|START", "5.000|child|robot|STOP"),
    ],
}


@pytest.mark.parametrize("separator", [",", "\t"])
@pytest.mark.parametrize("kind", BORIS)
def test_boris_exports_are_read(tmp_path, kind, separator):
    (tmp_path / "coder.txt").write_text("\r\n".join(BORIS[kind]).replace("|", separator))
    assert spans(tmp_path / "coder.txt", "child", "P01") == [("mug", 0, 1.5), ("robot", 1.5, 3)]


@pytest.mark.parametrize(
    ("lines", "participant", "words"),
    [
        (BORIS["aggregated"], "P01", "subjects: child, parent"),
        (BORIS["aggregated"], "P03", "observations P01, P02"),
        (BORIS["tabular"][:-1], "P01", "`robot` at 1.5 s has no STOP"),
    ],
)
def test_a_boris_export_that_leaves_doubt_is_refused(tmp_path, lines, participant, words):
    (tmp_path / "coder.csv").write_text("\n".join(lines).replace("|", ","))
    with pytest.raises(GazeError, match=words):
        read_labels(tmp_path / "coder.csv", "", participant)


def test_boris_times_that_count_from_an_earlier_video_are_refused(tmp_path):
    lines = ["Behavior,Media file name,Start (s),Stop (s)", "mug,C:/b.mp4,61,62", "robot,C:/a.mp4,1,2"]
    (tmp_path / "coder.csv").write_text("\n".join(lines))
    assert spans(tmp_path / "coder.csv", "", "p", Path("a.mp4"))[0] == ("robot", 1, 2)
    with pytest.raises(GazeError, match="count from the video `a`"):
        read_labels(tmp_path / "coder.csv", "", "p", Path("b.mp4"))


def test_a_misspelt_label_is_named_and_gives_no_kappa(tmp_path):
    (tmp_path / "coder.csv").write_text("target,start_s,end_s\nRobot,0,1\nred-ball,1,2\nblink,2,3\nblue,3,60")
    with pytest.raises(SystemExit, match="`red-ball`, `blue` are no targets"):
        study(tmp_path, f"{HEADER},labels\np,{DEMO / 'left.mp4'},1,0,1,robot,coder.csv")
    assert not (tmp_path / "out").exists()

    invent(tmp_path / "a.jsonl", "robot", "red_ball", "robot", "blue_ball")
    study(tmp_path, f"{HEADER},labels\np,a.jsonl,1,0,1,robot,coder.csv")
    (quality,) = rows(tmp_path / "out/quality.csv")
    assert quality["kappa"] == ""
    assert "`red-ball`, `blue` are no targets" in quality["problems"]
    assert "labels run on to 60 s" in quality["problems"]


def test_kappa_is_cohens():
    counts = {("a", "a"): 20, ("a", "b"): 5, ("b", "a"): 10, ("b", "b"): 15, ("a", "(not seen)"): 99}
    assert (kappa(Counter(counts)), kappa(Counter({("a", "a"): 3}))) == (pytest.approx(0.4), None)


@pytest.mark.parametrize(
    ("name", "skipped"),
    [("boris-export/coder.tsv", 0), ("elan-nested-tiers/coder.eaf", 0), ("elan-time-origin/coder.eaf", 1)],
)
def test_the_shared_coders_files_hold_the_demos_labels(name, skipped):
    def rounded(labels):
        return [Label(label.target, round(label.start, 3), round(label.end, 3)) for label in labels]

    assert rounded(read_labels(shared(f"cases/{name}"))) == rounded(read_labels(DEMO / "labels.csv"))[skipped:]


def test_the_shared_misspelt_labels_are_named(tmp_path):
    with pytest.raises(SystemExit, match="`blue-ball`, `red` are no targets"):
        run("study", shared("cases/labels-unknown-code/trials.csv"), *SETUP, "--output", tmp_path)


def test_an_elan_file_is_still_ours_under_another_numpy(tmp_path):
    """NumPy 1 prints its numbers as Python does, and NumPy 2 does not."""
    elan.write_tiers(tmp_path / "a.eaf", {"looks": [Label("mug", 0.5, 1.5)]}, None)
    assert elan.was_written_from(tmp_path / "a.eaf", {"looks": [Label("mug", *np.array([0.5, 1.5]))]})
