"""Every step in turn, from a configuration that is wrong in every part."""

import cv2
import numpy as np
import pytest
from boards import CAMERAS, ON_TABLE, RIGHT_IN_LEFT, apart, waved, write_views
from support import CONFIG, DEMO, LENS, STEADY, TRUTH, looking_at, run

from nico_gaze import GazePipeline
from nico_gaze.geometry.rays import miss_at_height
from nico_gaze.scene.workspace import read_workspace
from nico_gaze.yaml_files import as_yaml

CHECKED = ["green_ball", "blue_ball", "yellow_ball"]


def table_error(*files):
    pipeline, misses = GazePipeline.from_files(*files), []
    for target in CHECKED:
        pipeline.reset()
        (gaze,) = pipeline.process(looking_at(target), 0.0, looking_at(target, "right")).people
        misses.append(miss_at_height(gaze.origin, gaze.direction, np.array(TRUTH[STEADY[target]]["target"])))
    return np.mean(misses)


FILES = "left.yaml", "workspace.yaml", "right.yaml"


def test_calibration_ends_within_a_centimetre_of_the_true_configuration(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    truth, nominal = read_workspace(DEMO / "workspace.yaml"), read_workspace(CONFIG / "workspace_hamburg.yaml")
    wrong = {"table": truth.table, "neck": None, "cameras": nominal.neck.cameras}
    (tmp_path / "lab.yaml").write_text(before := as_yaml(nominal.model_copy(update=wrong)))
    assert table_error(CONFIG / "see3cam_zoom200.yaml", "lab.yaml", CONFIG / "see3cam_zoom200.yaml") > 0.1

    poses = list(waved(16))
    write_views(tmp_path / "left", poses)
    write_views(tmp_path / "right", [RIGHT_IN_LEFT.inverse() @ pose for pose in poses])
    write_views(tmp_path / "table", [CAMERAS["left"].inverse() @ ON_TABLE], LENS)
    for eye in ("left", "right"):
        run("calibrate", "lens", eye, "--board", "9x6", "--square", 0.024, "--output", f"{eye}.yaml")
    cv2.imwrite("balls.png", looking_at("robot"))
    files = ["--camera", "left.yaml", "--right-camera", "right.yaml", "--workspace", "lab.yaml"]
    run("calibrate", "stereo", "left", "--right", "right", *files)
    assert read_workspace("lab.yaml").nominal
    run("calibrate", "table", "table", *files, "--at", 0.48, 0)
    centres = LENS.project(CAMERAS["left"].inverse().apply(np.array([thing.position for thing in truth.objects])))
    clicks = [f"{thing.id}={x:.0f},{y:.0f}" for thing, (x, y) in zip(truth.objects, centres, strict=True)]
    run("calibrate", "objects", "balls.png", *files, "--ids", *clicks)

    measured = read_workspace("lab.yaml")
    assert not measured.nominal
    assert (tmp_path / "lab.old1.yaml").read_text() == before
    assert all((apart(measured.fixed_poses[eye], CAMERAS[eye]) < [5, 0.5]).all() for eye in CAMERAS)
    for found, true in zip(measured.objects, truth.objects, strict=True):
        assert found.position == pytest.approx(true.position, abs=0.005)

    errors = table_error("left.yaml", "lab.yaml", "right.yaml"), table_error(*(DEMO / name for name in FILES))
    assert errors[0] == pytest.approx(errors[1], abs=0.01)
