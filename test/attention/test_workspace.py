import pytest
from support import CONFIG

from nico_gaze.errors import GazeError
from nico_gaze.scene.workspace import Placement, read_workspace
from nico_gaze.yaml_files import write_yaml

GOOD = """\
table: {center: [0.36, 0], size: [0.72, 1.2]}
objects:
- {id: 007, position: [0.28, 0.22, 25e-3]}
- {id: no, position: [0.5, 0, 0.025], size: [0.05, 0.05, 0.05]}
cameras:
  left: {position: [0.08, 0.03, 0.37], orientation: [-0.5, 0.5, -0.5, 0.5]}
"""


def read(tmp_path, text):
    (tmp_path / "lab.yaml").write_text(text)
    return read_workspace(tmp_path / "lab.yaml")


def test_ids_stay_text_and_numbers_are_numbers(tmp_path):
    assert [(thing.id, thing.position[2]) for thing in read(tmp_path, GOOD).objects] == [("007", 0.025), ("no", 0.025)]


@pytest.mark.parametrize(
    ("old", "new", "complaint"),
    [
        ("id: no", "id: 007", "`007` is used 2 times"),
        ("id: no", "id: robot", "reserved"),
        ("0.28, 0.22", "280, 220", "objects.0.position.0.*metres"),
        ("0.28", "nan", "objects.0.position.0"),
        ("-0.5, 0.5]", "-0.5, 2]", "unit quaternion"),
        ("center", "centre", "table.centre: unknown key"),
        ("cameras:", "objects: []\ncameras:", "`objects` appears twice"),
        ("table:", "version: 2\ntable:", "version"),
        (GOOD, "", "expected keys"),
    ],
)
def test_a_wrong_workspace_names_the_file_and_the_cause(tmp_path, old, new, complaint):
    with pytest.raises(GazeError, match=f"lab.yaml: .*{complaint}"):
        read(tmp_path, GOOD.replace(old, new))


@pytest.mark.parametrize("convention", ["hamburg", "bratislava"])
def test_no_sample_object_is_active(convention):
    assert read_workspace(CONFIG / f"workspace_{convention}.yaml").objects == ()


def test_a_value_that_two_cameras_share_through_an_anchor_is_changed_for_one(tmp_path):
    (path := tmp_path / "lab.yaml").write_text(
        "table: {center: [0, 0], size: [1, 1]}\n"
        "cameras:\n"
        "  left: {position: [0, 0, 1], orientation: &ahead [0, 0, 0, 1]}\n"
        "  right: {position: [0, 1, 1], orientation: *ahead}\n"
    )
    old = read_workspace(path)
    cameras = old.cameras | {"left": Placement(position=(0, 0, 1), orientation=(1, 0, 0, 0))}
    write_yaml(path, old.model_copy(update={"cameras": cameras}), original=path)
    assert read_workspace(path).cameras == cameras
