"""Which lens an image was taken through."""

from nico_gaze.capture import Frame
from nico_gaze.errors import GazeError
from nico_gaze.geometry.lens import Lens, Trust, lens_for

NICO_TOPICS, RECTIFIED_TOPICS = "nico/vision/", "image_rect"


def _nicos(name: str, size: tuple[int, int], matrix: tuple[float, ...], coefficients: tuple[float, ...]) -> Lens:
    fx, fy, cx, cy = matrix
    return Lens(size, (fx, fy), (cx, cy), "equidistant", coefficients, trust=Trust.ASSUMED, source=f"NICO's {name}")


SEE3CAM_100 = _nicos(
    "See3CAM at zoom 100",
    (1920, 1080),
    (447.466, 448.146, 963.936, 541.557),
    (-0.019372, 0.023135, -0.032147, 0.010688),
)
SEE3CAM_200 = _nicos(
    "See3CAM at zoom 200", (1920, 1080), (884.107, 882.64, 959.694, 547.897), (0.010946, -0.042033, 0.033857, -0.009799)
)
LOGITECH = _nicos(
    "Logitech", (640, 480), (214.625, 214.007, 324.142, 203.764), (-0.03354, 0.063614, -0.07523, 0.051993)
)
# By aspect. The zoom cannot be known, so these are good for angles only.
NICO_LENSES = {round(16 / 9, 2): SEE3CAM_200, round(4 / 3, 2): LOGITECH}


def lens_of(frame: Frame, from_file: Lens | None) -> Lens:
    """The file's, else the source's own, else a guess: NICO's on NICO's topics, and a webcam's anywhere else."""
    size = frame.image.shape[1], frame.image.shape[0]
    guess = NICO_LENSES.get(round(size[0] / max(size[1], 1), 2)) if NICO_TOPICS in frame.topic else None
    lens = from_file or frame.lens
    if RECTIFIED_TOPICS in frame.topic:
        return lens_for(lens and _rectified(lens, frame.topic), size)
    return lens_for(lens or guess, size)


def _rectified(lens: Lens, topic: str) -> Lens:
    if lens.rectified:
        return lens.rectified
    if lens.model == "equidistant" or any(lens.coefficients):
        raise GazeError(
            f"{topic} is rectified, but {lens.source} has no projection matrix without a turn; use the raw topic"
        )
    return lens
