import zipfile

import pytest

from nico_gaze.downloads import Wheel, sha256
from nico_gaze.errors import GazeError
from nico_gaze.perception import model_files


@pytest.fixture
def wheel(tmp_path, monkeypatch):
    """In a lab's mirror, which only pip's settings name."""
    path, folder = tmp_path / "models-1-py3-none-any.whl", model_files.fetch_models(names=list(model_files.HASHES))
    with zipfile.ZipFile(path, "w") as archive:
        archive.writestr("models-1.dist-info/METADATA", "Metadata-Version: 2.1\nName: models\nVersion: 1\n")
        archive.writestr("models-1.dist-info/WHEEL", "Wheel-Version: 1.0\n")
        for name in model_files.HASHES:
            archive.write(folder / name, f"modules/{name}")
    monkeypatch.setenv("PIP_NO_INDEX", "1")
    monkeypatch.setenv("PIP_FIND_LINKS", str(tmp_path))
    monkeypatch.setattr(model_files, "WHEEL", Wheel("models==1", sha256(path)))
    return path


def test_a_damaged_model_is_fetched_again_and_whole_ones_need_no_network(wheel, tmp_path):
    folder = model_files.fetch_models(tmp_path / "models")
    (folder / model_files.MESH).write_bytes(b"cut short")
    assert list(model_files.model_states(folder).values()) == ["ok", "damaged"]
    model_files.fetch_models(folder)
    wheel.unlink()
    assert list(model_files.model_states(model_files.fetch_models(folder)).values()) == ["ok", "ok"]


@pytest.mark.parametrize(
    ("damage", "complaint"),
    [(lambda path: path.write_bytes(path.read_bytes() + b"x"), "pinned hash"), (lambda path: path.unlink(), "offline")],
)
def test_a_broken_download_leaves_nothing(wheel, tmp_path, damage, complaint):
    damage(wheel)
    with pytest.raises(GazeError, match=complaint):
        model_files.fetch_models(tmp_path / "models")
    assert not (tmp_path / "models").exists()
