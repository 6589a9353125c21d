"""The adapters, through the real packages."""

import subprocess
import sys
import warnings

import cv2
import numpy as np
import pytest
from paper_weights import flagged, mesh_face, retinaface_weights, sixdrepnet_weights
from support import DEMO, LENS, ROOT, degrees_between, faces_in, shot

from nico_gaze import GazePipeline
from nico_gaze.cli.main import main
from nico_gaze.errors import GazeError
from nico_gaze.perception.backends import open_head_estimator
from nico_gaze.perception.faces.landmarks import portrait_view
from nico_gaze.perception.gaze.eye_patches import Strip
from nico_gaze.perception.head.pose import fit_head
from nico_gaze.perception.stages import FaceStage
from nico_gaze.settings import Models


def test_retinaface_gets_its_colours_and_puts_the_image_left_eye_first(tmp_path):
    backends = Models(face_model="retinaface", face_weights=retinaface_weights(tmp_path / "face.onnx"))
    filters = list(warnings.filters)
    tracker, truth = FaceStage(backends, Strip()), mesh_face()
    assert ("ignore", None, Warning, None, 0) not in set(warnings.filters) - set(filters)
    assert tracker.find([shot(flagged((255, 0, 0)))])[0].faces == ()
    (first,), (face,) = (tracker.find([shot(flagged(), stamp)])[0].faces for stamp in (0.1, 0.2))
    assert face.id == first.id
    assert face.eye_places * LENS.size == pytest.approx(truth.eye_places * LENS.size, abs=1.5)
    assert face.eye_centres == pytest.approx(truth.eye_centres, abs=2.5)
    assert degrees_between(fit_head(face).rotation.T, fit_head(truth).rotation.T).max() < 10


@pytest.mark.parametrize(
    ("angles", "axis", "expected"),
    [
        ((30, 0, 0), 0, [0, -0.5, -0.866]),  # the nose up
        ((0, 30, 0), 0, [-0.5, 0, -0.866]),  # the nose toward image left
        ((0, 0, 30), 2, [0.5, -0.866, 0]),  # the crown toward image right
    ],
)
def test_sixdrepnets_signs(tmp_path, angles, axis, expected):
    backends = Models(head_model="sixdrepnet", head_weights=sixdrepnet_weights(tmp_path / "head.pth", *angles))
    (face,) = faces_in(flagged(), **vars(backends))
    estimator, inputs = open_head_estimator(backends), []
    estimator._network.model.register_forward_pre_hook(lambda _, given: inputs.append(given[0]))
    assert estimator(face).rotation[:, axis] @ portrait_view(face.points).rotation == pytest.approx(expected, abs=1e-3)
    red, _, blue = inputs[0][0, :, 80:150, 80:150].mean((1, 2)).numpy() * [0.229, 0.224, 0.225] + [0.485, 0.456, 0.406]
    assert red > blue + 0.05


def test_the_papers_preset_on_the_command_line(tmp_path, capsys):
    cv2.imwrite(str(tmp_path / "frame.png"), flagged())
    weights = ["--face-weights", retinaface_weights(tmp_path / "face.onnx")]
    weights += ["--head-weights", sixdrepnet_weights(tmp_path / "head.pth", -10, 0, 0)]
    main(list(map(str, ["run", tmp_path / "frame.png", "--camera", DEMO / "left.yaml", "--preset", "paper", *weights])))
    assert float(capsys.readouterr().out.split('"pitch": ')[1].split(",")[0]) < np.radians(-15)


@pytest.mark.parametrize(("stage", "model"), [("face", "retinaface"), ("head", "sixdrepnet")])
def test_a_missing_file_or_package_says_how_to_get_it(tmp_path, stage, model):
    pytest.importorskip(model)
    (tmp_path / "broken").write_text("not weights")
    for name in ("gone", "broken"):
        with pytest.raises(GazeError, match=f"{name}: missing, or not .* download https://"):
            GazePipeline.from_files(**{f"{stage}_model": model, f"{stage}_weights": tmp_path / name})
    program = f"import sys; sys.modules[{model!r}] = None; from nico_gaze.cli.main import main; main()"
    command = [sys.executable, "-c", program, "run", "demo/left.mp4", f"--{stage}-model", model]
    (line,) = subprocess.run(command, cwd=ROOT, capture_output=True, text=True).stderr.splitlines()
    assert line.endswith("pip install '.[paper]'")
