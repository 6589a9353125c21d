"""Camera files as other tools write them, turned into the keys of ROS's YAML."""

import re
from typing import Any

from nico_gaze.errors import GazeError
from nico_gaze.yaml_files import load_yaml

KALIBR_MODELS = {"radtan": "plumb_bob", "none": "plumb_bob", "equidistant": "equidistant", "equi": "equidistant"}
OPENCV_KEYS = ("image_width", "image_height", "camera_matrix", "distortion_coefficients", "distortion_model")
INI_MATRICES = {
    "camera matrix": "camera_matrix",
    "distortion": "distortion_coefficients",
    "rectification": "rectification_matrix",
    "projection": "projection_matrix",
}


def _from_ini(text: str, source: str) -> dict[str, Any]:
    text = re.sub(r"#.*", "", text)
    entries = re.findall(rf"^\s*(width|height|{'|'.join(INI_MATRICES)})\s*$((?:\s+[-+.\d]\S*)*)", text, re.MULTILINE)
    values = {name: numbers.split() for name, numbers in entries}
    if len(values) < len(entries):
        raise GazeError(f"{source}: ROS's INI format with several cameras; save each camera's part in its own file")
    sizes = {f"image_{name}": values[name][0] for name in ("width", "height") if values.get(name)}
    return sizes | {key: {"data": values[name]} for name, key in INI_MATRICES.items() if name in values}


def _from_kalibr(chain: dict[str, Any], source: str) -> dict[str, Any]:
    if len(chain) > 1:
        raise GazeError(f"{source}: a Kalibr camchain of several cameras; save each one's block in its own file")
    (camera,) = chain.values()
    try:
        if camera["camera_model"] != "pinhole" or camera["distortion_model"] not in KALIBR_MODELS:
            raise GazeError(f"{source}: a Kalibr camchain; calibrate with pinhole-equi or pinhole-radtan")
        (fx, fy, cx, cy), (width, height) = camera["intrinsics"], camera["resolution"]
        return {
            "image_width": width,
            "image_height": height,
            "camera_matrix": {"data": [fx, 0, cx, 0, fy, cy, 0, 0, 1]},
            "distortion_model": KALIBR_MODELS[camera["distortion_model"]],
            "distortion_coefficients": {"data": camera["distortion_coeffs"]},
        }
    except (KeyError, TypeError, ValueError) as error:
        raise GazeError(f"{source}: a Kalibr camchain that lacks its model, intrinsics or resolution") from error


def _from_opencv(content: dict[str, Any]) -> dict[str, Any]:
    """Its sample program writes much else beside the lens."""
    kept = {key: content[key] for key in OPENCV_KEYS if key in content}
    if "fisheye_model" in content:
        kept["distortion_model"] = "plumb_bob" if content["fisheye_model"] == "0" else "equidistant"
    return kept


def camera_keys(raw: bytes, source: str) -> Any:
    text = raw.decode("utf-8-sig", "replace")
    if re.search(r"^\[image\]", text, re.MULTILINE):
        return _from_ini(text, source)
    if "<opencv_storage>" in text:
        raise GazeError(f"{source}: OpenCV's FileStorage as XML; have OpenCV write it as .yml instead")
    content = load_yaml(raw.replace(b"%YAML:1.0", b"#", 1), source)  # OpenCV's first line is not YAML
    if not isinstance(content, dict):
        return content
    if "!!opencv-matrix" in text:
        return _from_opencv(content)
    if content and all(re.fullmatch(r"cam\d+", key) for key in content):
        return _from_kalibr(content, source)
    if "camera_model" in content:  # an older name in ROS
        content.setdefault("distortion_model", content.pop("camera_model"))
    return content
