import csv
import json
import subprocess
import sys

import cv2
import numpy as np
import pytest
from support import CONFIG, DEMO, NECK, ROOT, STEADY, TRUTH, looking_at, run

from nico_gaze import read_results
from nico_gaze.cli.main import CALIBRATION_STEPS, COMMANDS
from nico_gaze.evaluation.scenes import read_truth

SETUP = ["--camera", DEMO / "left.yaml", "--workspace", DEMO / "workspace.yaml"]
TARGETS = ["yellow_ball", "robot", "blue_ball"]


def rows(path):
    return list(csv.DictReader(path.read_text().splitlines()))


@pytest.fixture
def stills(tmp_path):
    folder = tmp_path / "left"
    folder.mkdir()
    for number, target in enumerate(TARGETS):
        cv2.imwrite(str(folder / f"{number}.jpg"), looking_at(target))
    return folder


def test_stills_to_json_lines_and_pictures(stills, tmp_path):
    run("run", stills, *SETUP, "--stills", "--output", tmp_path / "out.jsonl", "--overlay", tmp_path / "seen.png")
    lines = [json.loads(line) for line in (tmp_path / "out.jsonl").read_text().splitlines()]
    assert [(line["frame"], line["source"], line["frame_id"]) for line in lines] == [
        (n, f"{n}.jpg", "table") for n in range(3)
    ]
    assert [line["people"][0]["attended"] for line in lines] == TARGETS
    assert lines[0]["people"][0]["table_point"][2] == 0
    assert len(list(tmp_path.glob("seen*.png"))) == 3


def test_a_video_to_csv_a_summary_and_an_overlay(tmp_path):
    workspace = tmp_path / "lab.yaml"
    workspace.write_text((DEMO / "workspace.yaml").read_text().replace("yellow_ball", "=$x^$"))
    outputs = ["--output", tmp_path / "out.csv", "--summary", tmp_path / "summary", "--overlay", tmp_path / "seen.mp4"]
    run("run", DEMO / "left.mp4", "--camera", DEMO / "left.yaml", "--workspace", workspace, *outputs)
    assert rows(tmp_path / "out.csv")[STEADY["yellow_ball"]]["attended"] == "'=$x^$"
    (look,) = (
        look
        for look in rows(tmp_path / "summary/looks.csv")
        if look["target"] == "'=$x^$" and float(look["length_s"]) > 0.5
    )
    assert float(look["start_s"]) == pytest.approx(TRUTH[STEADY["yellow_ball"] - 15]["stamp"], abs=0.3)
    assert float(look["length_s"]) == pytest.approx(1.3, abs=0.3)
    assert {path.name for path in (tmp_path / "summary").iterdir()} == {
        "looks.csv",
        "targets.csv",
        "timeline.png",
        "heat_map.png",
    }
    assert cv2.VideoCapture(str(tmp_path / "seen.mp4")).get(cv2.CAP_PROP_FRAME_COUNT) == len(TRUTH)


def test_without_a_camera_it_says_what_it_assumes(stills, capsys):
    run("run", stills / "0.jpg")
    out, err = capsys.readouterr()
    assert "assuming an ordinary webcam" in err
    assert json.loads(out)["frame_id"] == "left_eye_optical"


@pytest.mark.parametrize(
    ("arguments", "complaint"),
    [
        (["gone.mp4"], "gone.mp4: no such file"),
        (["broken.mp4"], "broken.mp4: not a readable"),
        (["broken.bag"], "broken.bag: not a readable bag"),
        (["left", "--camera", "gone.yaml"], "gone.yaml: No such file"),
        (["left", "--camera", CONFIG / "logitech.yaml"], "logitech.yaml: made for 640x480"),
        (["left", "--gaze-model", "broken.mp4"], "broken.mp4: not a gaze model"),
        (["left/0.jpg", "--overlay", "left/0.jpg"], "would overwrite"),
    ],
)
def test_a_wrong_file_is_one_line_and_earlier_output_stays(stills, tmp_path, arguments, complaint):
    for name in ("broken.mp4", "broken.bag", "out.jsonl"):
        (tmp_path / name).write_text("earlier")
    program = f"import sys; sys.path.insert(0, {str(ROOT)!r}); from nico_gaze.cli.main import main; main()"
    command = [sys.executable, "-c", program, "run", *map(str, arguments), "--output", "out.jsonl"]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert done.returncode == 1
    assert complaint in done.stderr
    assert done.stderr.count("\n") == 1
    assert (tmp_path / "out.jsonl").read_text() == "earlier"


def test_a_failure_half_way_keeps_the_finished_frames(stills, tmp_path):
    (stills / "2.jpg").write_bytes(b"")
    with pytest.raises(SystemExit, match=r"2.jpg: not a readable image.*out.partial.jsonl"):
        run("run", stills, "--output", tmp_path / "out.jsonl")
    assert len((tmp_path / "out.partial.jsonl").read_text().splitlines()) == 2


def test_evaluate_scores_a_scene(stills, tmp_path, capsys):
    for name in ("left.yaml", "workspace.yaml"):
        (tmp_path / name).write_text((DEMO / name).read_text())
    truth = [TRUTH[STEADY[target]] | {"image": f"{number}.jpg"} for number, target in enumerate(TARGETS)]
    truth[2]["looking_at"] = "red_ball"
    (tmp_path / "truth.jsonl").write_text("\n".join(map(json.dumps, truth)))
    run("evaluate", tmp_path, "--predictions", tmp_path / "guesses.csv")
    assert json.loads(capsys.readouterr().out)["left_camera"]["right_target"] == 0.667
    assert float(rows(tmp_path / "guesses.csv")[0]["pitch_deg"]) < -25


def test_doctor_passes_good_files_and_names_bad_ones(tmp_path, capsys):
    run("models", "fetch")
    run("doctor", *SETUP, "--right-camera", CONFIG / "logitech.yaml")
    assert "warning  right camera: nominal" in capsys.readouterr().out
    with pytest.raises(SystemExit, match="2 of 4"):
        run("doctor", "--models", tmp_path, "--workspace", DEMO / "left.yaml")
    with pytest.raises(SystemExit, match="models fetch"):
        run("models", "verify", "--models", tmp_path)


def test_tags_are_printed_over_as_many_pages_as_they_need(tmp_path):
    tagged = "".join(f"- {{id: thing{n}, tag: {n}, tag_size: 0.1}}\n" for n in range(3))
    (tmp_path / "lab.yaml").write_text(f"{(DEMO / 'workspace.yaml').read_text()}tagged_objects:\n{tagged}")
    run("tags", tmp_path / "lab.yaml", "--output", tmp_path / "tags.pdf")
    assert b"/Count 3" in (tmp_path / "tags.pdf").read_bytes()


@pytest.mark.parametrize(("stills_option", "lines_with_objects"), [([], 1), (["--stills"], 3)])
def test_results_hold_the_objects_and_read_back(stills, tmp_path, stills_option, lines_with_objects):
    run("run", stills, *SETUP, "--rate", 1, "--output", tmp_path / "out.jsonl", *stills_option)
    assert (tmp_path / "out.jsonl").read_text().count('"objects"') == lines_with_objects
    frames = list(read_results(tmp_path / "out.jsonl"))
    assert [(frame.people[0].state, frame.people[0].attended) for frame in frames] == [
        ("on_target", t) for t in TARGETS
    ]
    assert frames[-1].objects[0].model_dump() == {
        "id": "red_ball",
        "position": (0.335, 0.221, 0.025),
        "size": (0.05,) * 3,
        "confidence": 1.0,
    }
    assert [(event.kind, event.target) for event in frames[1].events if "look" in event.kind] == [
        ("look_ended", "yellow_ball"),
        ("look_started", "robot"),
    ]


def test_results_of_the_first_release_read_back():
    (frame,) = read_results(ROOT / "test/data/released/results.jsonl")
    assert (frame.people[0].attended, frame.people[0].state, frame.objects) == ("purple_ball", None, None)


def test_a_replay_takes_the_robots_tuning_and_says_what_is_nominal(stills, capsys):
    run("run", stills / "0.jpg", "--camera", CONFIG / "see3cam_zoom200.yaml", *SETUP[2:], "--min-probability", 1)
    out, err = capsys.readouterr()
    assert (json.loads(out)["people"][0]["state"], "nominal calibration" in err) == ("ambiguous", True)
    with pytest.raises(SystemExit, match="switch_time: must be a number from 0 to 10"):
        run("run", stills, "--switch-time", 120)


def test_a_still_neck_is_two_angles(stills, capsys):
    files = "--camera", DEMO / "left.yaml", "--workspace", NECK / "workspace.yaml"
    run("run", stills / "0.jpg", *files, "--neck-degrees", *np.degrees(TRUTH[0]["joints"]))
    assert json.loads(capsys.readouterr().out)["people"][0]["attended"] == "yellow_ball"
    with pytest.raises(SystemExit, match="need a workspace with a `neck`"):
        run("run", stills, *SETUP, "--neck-degrees", 0, 20)


def test_a_video_takes_its_joints_from_a_file(tmp_path, capsys):
    lines = [
        f"{number / 30},{truth['joints'][0]},{truth['joints'][1]}" for number, truth in enumerate(read_truth(NECK))
    ]
    (tmp_path / "neck.csv").write_text("\n".join(["time_s,head_z,head_y", *lines]))
    files = "--camera", DEMO / "left.yaml", "--workspace", NECK / "workspace.yaml"
    run("run", NECK / "left.mp4", *files, "--joints", tmp_path / "neck.csv")
    people = [json.loads(line)["people"][0] for line in capsys.readouterr().out.splitlines()]
    assert [person["attended"] for person in people] == ["yellow_ball"] * 5


@pytest.mark.parametrize(
    "words", [[name] for name in COMMANDS] + [["calibrate", step] for step in CALIBRATION_STEPS], ids=" ".join
)
def test_every_command_has_help(capsys, words):
    with pytest.raises(SystemExit, match="0"):
        run(*words, "--help")
    assert f"nico-gaze {' '.join(words)}" in capsys.readouterr().out
