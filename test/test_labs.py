"""A lab's folder in place of its files, on the command line and in Python."""

import json
import shutil

import cv2
import pytest
from studies import HEADER, invent, rows
from support import CONFIG, DEMO, looking_at, run

from nico_gaze import GazePipeline
from nico_gaze.downloads import download_folder
from nico_gaze.errors import GazeError
from nico_gaze.labs import lab_files
from nico_gaze.scene.workspace import read_workspace


def make_lab(folder, red="red_ball"):
    folder.mkdir()
    for name in ("left.yaml", "right.yaml"):
        shutil.copy(DEMO / name, folder)
    (folder / "workspace.yaml").write_text((DEMO / "workspace.yaml").read_text().replace("red_ball", red))
    return folder


@pytest.fixture
def lab(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("NICO_GAZE_MODELS", str(download_folder()))
    monkeypatch.setenv("HOME", str(tmp_path))
    for eye in ("left", "right"):
        cv2.imwrite(f"{eye}.jpg", looking_at("red_ball", eye))
    return make_lab(tmp_path / "lab")


def answer(capsys, *options):
    run("run", "left.jpg", *options)
    printed = capsys.readouterr()
    assert not printed.err
    return json.loads(printed.out)["people"][0]


def test_a_run_reads_the_eyes_that_it_is_given(lab, capsys):
    one, both = answer(capsys, "--lab", "lab"), answer(capsys, "--lab", "~/lab", "--right", "right.jpg")
    assert one == answer(capsys, "--camera", DEMO / "left.yaml", "--workspace", DEMO / "workspace.yaml")
    assert one["attended"] == both["attended"] == "red_ball"
    assert one["origin"] != both["origin"]
    (lab / "right.yaml").unlink()
    with pytest.raises(SystemExit, match=r"a lab with a right\.yaml"):
        run("run", "left.jpg", "--lab", lab, "--right", "right.jpg")


def test_a_file_that_is_given_replaces_the_labs(lab):
    other = make_lab(lab.with_name("other"), red="apple") / "workspace.yaml"
    (lab / "workspace.yaml").unlink()
    pipeline = GazePipeline.from_files(lab="~/lab", workspace=other, right_camera=CONFIG / "logitech.yaml")
    assert pipeline.process(cv2.imread("left.jpg"), 0.0).attended == "apple"
    assert pipeline.rig.lenses["right"].size == (640, 480)


@pytest.mark.parametrize(
    ("folder", "complaint"),
    [("lba", "no such folder"), ("lab/left.yaml", "a lab is a folder"), (".", "no left.yaml and no workspace.yaml")],
)
def test_what_is_no_lab_is_named(lab, folder, complaint):
    with pytest.raises(GazeError, match=complaint):
        lab_files(folder)


def test_commands_read_and_write_the_labs_workspace(lab, capsys):
    run("calibrate", "objects", "left.jpg", "--lab", "lab", "--ids", "cup=960,900")
    assert read_workspace(lab / "workspace.yaml").objects[-1].id == "cup"
    with (lab / "workspace.yaml").open("a") as file:
        file.write("tagged_objects: [{id: mug, tag: 0}]\n")
    run("tags", "--lab", "lab")
    assert "1 tags" in capsys.readouterr().out
    invent(lab / "a.jsonl", "robot")
    with pytest.raises(SystemExit, match=r"no workspace\.yaml"):
        run("export", lab / "a.jsonl", "--lab", ".", "--output", "a.rrd")


def test_doctor_checks_a_labs_files_against_each_other(lab, capsys):
    text = (lab / "workspace.yaml").read_text()
    (lab / "workspace.yaml").write_text(text[: text.index("  right:")] + "robot: {position: [0, 0, -0.4]}\n")
    run("doctor", "--lab", "lab")
    printed = capsys.readouterr().out
    assert "ok       camera" in printed
    assert "no pose for the right camera" in printed
    assert "the robot's face is below" in printed


def study(lab, *cells, options=()):
    lines = [f"p{n},{name},1,0,0.1,{target},{cell}" for n, (name, target, cell) in enumerate(cells)]
    (lab.parent / "trials.csv").write_text("\n".join([f"{HEADER},lab", *lines]))
    run("study", "trials.csv", "--output", "out", "--jobs", 1, *options)
    return rows(lab.parent / "out/measures.csv")


def test_each_recording_of_a_study_may_have_its_own_lab(lab):
    make_lab(lab.with_name("moved"), red="apple")
    shutil.copy("left.jpg", "later.jpg")
    measures = study(lab, ("left.jpg", "red_ball", ""), ("later.jpg", "apple", "moved"), options=["--lab", "lab"])
    assert [row["lab"] for row in measures] == ["", "moved"]
    results = sorted(lab.with_name("out").glob("results/*.jsonl"))
    assert [json.loads(path.read_text())["people"][0]["attended"] for path in results] == ["red_ball", "apple"]

    written = [path.stat().st_mtime_ns for path in results]
    (lab / "background.json").write_text('{"poses": "", "keyframes": []}')
    (lab.with_name("moved") / "notes.txt").touch()
    study(lab, ("left.jpg", "red_ball", ""), ("later.jpg", "apple", "moved"), options=["--lab", "lab"])
    assert [path.stat().st_mtime_ns > then for path, then in zip(results, written, strict=True)] == [True, False]
    with pytest.raises(SystemExit, match=r"row 2: .*mvoed: no such"):
        study(lab, ("left.jpg", "red_ball", "lab"), ("later.jpg", "red_ball", "mvoed"), options=["--lab", "lab"])


def test_a_column_of_sites_stays_the_users_own(lab):
    invent(lab.with_name("a.jsonl"), "robot")
    assert study(lab, ("a.jsonl", "robot", "Hamburg"))[0]["lab"] == "Hamburg"
    # As the release before labs named it: a coder may have worked in this file.
    assert [path.name for path in lab.with_name("out").glob("elan/*")] == ["p0-a-ebf847.eaf"]
    with pytest.raises(SystemExit, match="rename the column"):
        study(lab, ("a.jsonl", "robot", "mvoed"), options=["--lab", "lab"])
