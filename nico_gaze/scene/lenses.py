"""Which lens an image was taken through."""

from nico_gaze.capture import Frame
from nico_gaze.errors import GazeError
from nico_gaze.geometry.lens import Lens, Trust, lens_for

NICO_TOPICS, RECTIFIED_TOPICS = "nico/vision/", "image_rect"
# By aspect. The zoom cannot be known, so these are good for angles only.
NICO_LENSES = {
    round(16 / 9, 2): Lens(
        (1920, 1080),
        (884.107, 882.64),
        (959.694, 547.897),
        "equidistant",
        (0.010946, -0.042033, 0.033857, -0.009799),
        trust=Trust.ASSUMED,
        source="NICO's See3CAM at zoom 200",
    ),
    round(4 / 3, 2): Lens(
        (640, 480),
        (214.625, 214.007),
        (324.142, 203.764),
        "equidistant",
        (-0.03354, 0.063614, -0.07523, 0.051993),
        trust=Trust.ASSUMED,
        source="NICO's Logitech",
    ),
}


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
