"""Head rotation from the `sixdrepnet` package. The position still comes from the landmarks."""

import io
import pickle
from pathlib import Path

import numpy as np
import torch
from sixdrepnet import SixDRepNet

from nico_gaze.downloads import download_folder
from nico_gaze.errors import GazeError
from nico_gaze.geometry.pose import Pose
from nico_gaze.perception.faces.face import Face
from nico_gaze.perception.faces.landmarks import portrait_view
from nico_gaze.perception.head.pose import fit_head, from_aflw_angles

URL = "https://cloud.ovgu.de/s/Q67RnLDy6JKLRWm/download/6DRepNet_300W_LP_AFLW2000.pth"
HOW = f"download {URL} and name it as the head weights"


def _published_weights(models: Path | None) -> Path:
    path = download_folder(models) / URL.rpartition("/")[2]
    if not path.exists():
        path.parent.mkdir(parents=True, exist_ok=True)
        try:
            torch.hub.download_url_to_file(URL, str(path))
        except OSError as error:
            raise GazeError(f"{path.name}: download failed ({error}); {HOW}") from error
    return path


class SixDRepNetHead:
    def __init__(self, weights: Path | None, models: Path | None, device: str) -> None:
        if device == "cuda" and not torch.cuda.is_available():
            raise GazeError("6DRepNet on CUDA: torch finds no CUDA GPU")
        weights, tensors = weights or _published_weights(models), io.BytesIO()
        try:
            # The package's own download would run any code in the file, and its loader wants the saver's GPU.
            state = torch.load(weights, "cpu", weights_only=True)
            torch.save(state.get("model_state_dict", state), tensors)
            tensors.seek(0)
            self._network = SixDRepNet(gpu_id=0 if device == "cuda" else -1, dict_path=tensors)
        except (OSError, pickle.UnpicklingError, RuntimeError, EOFError, LookupError, AttributeError) as error:
            raise GazeError(f"{weights}: missing, or not 6DRepNet's weights; {HOW}") from error

    @torch.no_grad()
    def __call__(self, face: Face) -> Pose:
        if face.portrait is None:
            raise GazeError("6DRepNet needs pictures of faces: give the face stage the same head_model")
        angles = np.concatenate(self._network.predict(face.portrait))  # it takes BGR
        return Pose(portrait_view(face.points).rotation @ from_aflw_angles(angles), fit_head(face).position)
