"""The open-vocabulary detector: Google's OWL-ViT, run without torch."""

import re
import subprocess
import sys
import tempfile
import threading
import zlib
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from importlib.util import find_spec
from pathlib import Path
from weakref import WeakValueDictionary

import cv2
import numpy as np
import onnxruntime

from nico_gaze.downloads import download_folder
from nico_gaze.errors import GazeError
from nico_gaze.files import replacing
from nico_gaze.finding.vocabulary import EVERYDAY
from nico_gaze.geometry.arrays import Image, Matrix, Numbers, Pixels
from nico_gaze.geometry.directions import unit

SIDE, TOKENS = 768, 16
IMAGE_MODEL, TEXT_MODEL, TOKENIZER = "image.onnx", "text.onnx", "tokenizer.json"
PHRASINGS = ("{}", "a photo of a {}", "a photo of the small {}.", "a picture of a {}.")  # their mean is steadier
MEAN, SPREAD = np.array([[122.77, 116.75, 104.09], [68.5, 66.63, 70.32]], np.float32)  # of RGB, as it was trained


def _need(*packages: str) -> None:
    if missing := [name for name in packages if not find_spec(name)]:
        raise GazeError(f"named_objects need {missing[0]}; in the checkout, run: pip install '.[objects]'")


def detector_folder(name: str | Path, models: str | Path = "") -> Path:
    return download_folder(Path(models) if models else None) / "objects" / re.sub(r"[^\w.-]+", "--", str(name))


def fetch_detector(name: str | Path, models: str | Path = "") -> Path:
    """`name` is on the model hub, or a folder. The first time, it is downloaded and converted."""
    folder = detector_folder(name, models)
    if folder.is_dir():
        return folder
    _need("transformers", "torch", "onnxscript")
    print(f"nico-gaze: preparing {name}; this happens once, and takes a few minutes", file=sys.stderr)
    folder.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=folder.parent) as scratch:
        (ready := Path(scratch, "ready")).mkdir()
        command = [sys.executable, "-m", "nico_gaze.finding.owl_export", str(Path(name).expanduser()), str(ready)]
        done = subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True, text=True)
        if done.returncode:
            cause = next((line for line in done.stderr.splitlines()[::-1] if "Error" in line), "it was stopped")
            raise GazeError(
                f"{name}: not an OWL-ViT model on the hub or in a folder ({cause[:200]}). To work offline, run "
                "`nico-gaze models fetch --objects` on another computer, and copy its models folder"
            )
        if not folder.is_dir():  # another process may have been quicker
            ready.rename(folder)
    return folder


def _session(path: Path) -> onnxruntime.InferenceSession:
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    return onnxruntime.InferenceSession(path, options, ["CPUExecutionProvider"])


@dataclass(frozen=True)
class Boxes:
    """One for each patch of the picture, whether anything is there or not."""

    corners: Pixels  # left, top, right and bottom
    embeddings: Matrix  # unit rows
    shifts: Numbers
    scales: Numbers

    def logits(self, queries: Matrix) -> Numbers:
        return (self.embeddings @ queries.T + self.shifts) * self.scales


def embed(folder: Path, names: Sequence[str]) -> Matrix:
    _need("tokenizers")
    from tokenizers import Tokenizer

    tokenizer, session = Tokenizer.from_file(str(folder / TOKENIZER)), _session(folder / TEXT_MODEL)
    tokenizer.enable_truncation(TOKENS)
    tokenizer.enable_padding(length=TOKENS, pad_id=0)
    embeddings = []
    for name in names:
        texts = tokenizer.encode_batch([phrasing.format(name) for phrasing in PHRASINGS])
        embeddings.append(session.run(None, {"input": [text.ids for text in texts]})[0].sum(0))
    return unit(embeddings).astype(np.float32)


@cache
def everyday_embeddings(folder: Path) -> Matrix:
    """Kept beside the model under a checksum of the words, so that any release's folder serves any other."""
    texts = [term.text for term in EVERYDAY]
    path = folder / f"everyday-{zlib.crc32(repr((texts, PHRASINGS)).encode()):08x}.npy"
    with suppress(OSError, ValueError, EOFError):
        return np.load(path)
    print(f"nico-gaze: preparing the names of everyday things in {folder}; this takes a minute", file=sys.stderr)
    embeddings = embed(folder, texts)
    with suppress(OSError), replacing(path) as scratch:  # the folder may be read-only
        np.save(scratch, embeddings)
    return embeddings


class Owl:
    def __init__(self, folder: Path) -> None:
        self._folder, self._image = folder, _session(folder / IMAGE_MODEL)
        self._embeddings: dict[str, Numbers] = {}  # of the names so far, for the text model is slow to load

    def queries(self, names: Sequence[str]) -> Matrix:
        """The embeddings of the everyday things, and then of these names."""
        if new := [name for name in names if name not in self._embeddings]:
            self._embeddings.update(zip(new, embed(self._folder, new), strict=True))
        return np.vstack([everyday_embeddings(self._folder), *(self._embeddings[name] for name in names)])

    def detect(self, picture: Image) -> Boxes:
        pixels = (cv2.cvtColor(picture, cv2.COLOR_BGR2RGB) - MEAN) / SPREAD
        boxes, *rest = (output[0] for output in self._image.run(None, {"input": pixels.transpose(2, 0, 1)[None]}))
        centres, halves = boxes[:, :2] * SIDE - 0.5, boxes[:, 2:] * SIDE / 2
        return Boxes(np.hstack([centres - halves, centres + halves]), *rest)


_in_use: WeakValueDictionary[Path, Owl] = WeakValueDictionary()
_opening = threading.Lock()


def open_detector(name: str | Path, models: str | Path = "") -> Owl:
    """One for all in a process who use it at the same time. The first may wait for minutes."""
    with _opening:
        folder = fetch_detector(name, models)
        try:
            owl = _in_use[folder] = _in_use.get(folder) or Owl(folder)
        except Exception as error:  # ONNX Runtime's errors share no other base
            raise GazeError(f"{folder}: the object detector is damaged; delete that folder to fetch it anew") from error
        return owl
