"""Changes to the eyes themselves, and things in front of them."""

import math

import cv2
import numpy as np

from nico_gaze.geometry.arrays import Image, Numbers, Pixels
from nico_gaze.training.camera_faults import BLOTCHES, CLOUDS, window
from nico_gaze.training.faults import Faults


def _shaded(strip: Image, shade: Image) -> Image:
    return (strip * shade.reshape(shade.shape + (1,) * (strip.ndim - 2))).astype(np.uint8)


def raise_lower_lids(strip: Image, landmarks: Pixels, rng: np.random.Generator) -> tuple[Image, Pixels]:
    """Narrow eyes whose lower lid covers part of the iris, which would otherwise mean only "looking down"."""
    rows, columns = np.indices(strip.shape[:2], np.float32)
    source, landmarks, wanted = rows.copy(), landmarks.copy(), rng.uniform(0.8, 3.5)
    for left, right, upper, lower, _ in landmarks:
        lift = min(wanted, 0.4 * max(lower[1] - upper[1], 0))
        along = (columns[0] - left[0]) / max(right[0] - left[0], 1)
        bulge = np.maximum(4 * along * (1 - along), 0)
        lid = left[1] + along * (right[1] - left[1]) + bulge * (lower[1] - (left[1] + right[1]) / 2 - lift)
        below = rows - lid
        source += (lift * bulge * np.clip(below + 1.5, 0, 1) * np.clip(1 - below / 14, 0, 1)).astype(np.float32)
        lower[1] -= lift
    return cv2.remap(strip, columns, source, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE), landmarks


def clutter(strip: Image, landmarks: Pixels, faults: Faults, rng: np.random.Generator) -> Image:
    """What real eyes show more often than rendered ones: dark sockets, liner, catchlights, and a rim across the eye."""
    if rng.random() < faults.dark_sockets:
        middles, reach = landmarks[:, :2].mean(1) + rng.normal(0, [2, 3]), rng.uniform([14, 8], [28, 18])
        across, down = (
            np.exp(-(((np.arange(strip.shape[1 - axis])[:, None] - middles[:, axis]) / reach[axis]) ** 2))
            for axis in (0, 1)
        )
        strip = _shaded(strip, 1 - rng.uniform(0, 0.55) * (down @ across.T))
    if rng.random() < faults.liner:  # a wing of it, or a deep crease, which must not be taken for the eye's corner
        ink, lift, wing = np.zeros(strip.shape[:2], np.uint8), rng.uniform(0, 4), rng.uniform([-1, 0], [7, 8])
        for eye, points in enumerate(landmarks):
            start, outer = points[2] - [0, lift], points[eye]
            tip = outer + wing * [2 * eye - 1, -1]
            stroke = np.array([start, (start + outer) / 2 - [0, 1 + wing[1] / 3], tip])
            cv2.polylines(ink, [(16 * stroke).astype(np.int32)], False, (255,), 1, cv2.LINE_AA, 4)
        spread = cv2.GaussianBlur(ink, (7, 7), rng.uniform(0.6, 1.8))
        strip = _shaded(strip, 1 - spread * (rng.uniform(0.2, 0.75) / max(spread.max(), 1)))
    if rng.random() < faults.catchlights:
        marked = strip.copy()
        for offset in rng.normal([0, -1], 1.8, (rng.integers(1, 3), 2)):
            for _, _, upper, lower, iris in landmarks:
                if upper[1] + 1 < iris[1] + offset[1] < lower[1] - 1:
                    cv2.circle(marked, (16 * (iris + offset)).astype(int).tolist(), 6, (255,) * 3, -1, cv2.LINE_AA, 4)
        strip = cv2.addWeighted(marked, share := rng.uniform(0.15, 0.7), strip, 1 - share, 0)
    if rng.random() < faults.rim:
        marked, along, tint = strip.copy(), np.linspace(-30, 30, 7), (rng.uniform(0, 255),) * 3
        arc = np.stack([along, rng.normal(-5, 5) + rng.uniform(0, 0.008) * along**2], 1)
        rims = [(16 * (arc + eye[:2].mean(0))).astype(np.int32) for eye in landmarks]
        cv2.polylines(marked, rims, False, tint, int(rng.integers(1, 3)), cv2.LINE_AA, 4)
        strip = cv2.addWeighted(marked, share := rng.uniform(0.4, 1), strip, 1 - share, 0)
    return strip


def put_on_sunglasses(strip: Image, centres: Pixels, transmission: float, rng: np.random.Generator) -> Image:
    """Lenses that pass this share of the picture's brightness, and mirror the room."""
    lenses = np.zeros(strip.shape[:2], np.uint8)
    apart = math.dist(*centres)
    size, drop = apart * rng.uniform([0.7, 0.45], [0.95, 0.8]), apart * rng.uniform(0, 0.1)
    for x, y in centres.tolist():
        cv2.ellipse(lenses, ((x, y + drop), size.tolist(), 0), (1,), -1)
    room = rng.uniform(3, 45) + 40 * rng.random() ** 2 * np.maximum(window(CLOUDS, strip.shape, rng), 0)
    behind = np.clip(transmission * strip + room, 0, 255).astype(np.uint8)
    return cv2.copyTo(behind, lenses, strip.copy())


def cover(patch: Image, corner: Numbers, extent: Numbers, rng: np.random.Generator) -> None:
    """Hide a box, given in fractions of the patch."""
    starts, ends = ((edge * patch.shape[:2]).astype(int) for edge in (corner, corner + extent))
    rows, columns = map(slice, starts, ends)
    shape = patch[rows, columns].shape
    cover = rng.uniform(0, 1.4) * patch.mean() * (1 + rng.uniform(0, 0.3) * window(CLOUDS, shape, rng))
    patch[rows, columns] = np.clip(cover + rng.uniform(0, 6) * window(BLOTCHES, shape, rng), 0, 255)


def hide(patch: Image, rng: np.random.Generator) -> None:
    """Put a hand, dark glasses or some other thing over the whole eye."""
    rows, columns = patch.shape[:2]
    thing, outline = patch.copy(), np.zeros((rows, columns), np.uint8)
    cover(thing, np.zeros(2), np.ones(2), rng)
    if rng.random() < 0.5:  # as bright as the skin around it
        thing = cv2.addWeighted(thing, 0.3, cv2.blur(patch, (columns, rows)), 0.7, 0)
    if rng.random() < 0.4:  # gaps between fingers
        turn, (y, x) = rng.uniform(0, math.pi), np.indices((rows, columns))
        across = (x * math.cos(turn) + y * math.sin(turn)) / columns / rng.uniform(0.3, 0.5) + rng.random()
        thing = _shaded(thing, 1 - rng.uniform(0.2, 0.7) * np.cos(math.pi * across) ** 8)
    centre, reach = rng.normal(0.5, 0.04, 2) * (columns, rows), rng.uniform([0.9, 0.65], [2.5, 1.5]) * (columns, rows)
    cv2.ellipse(outline, (centre.tolist(), reach.tolist(), rng.normal(0, 8)), (1,), -1)
    patch[outline > 0] = thing[outline > 0]
