"""The colour that a name begins with, checked against the pixels."""

import cv2
import numpy as np

from nico_gaze.geometry.arrays import Image

# Hues in degrees. They overlap, because people and lamps disagree about colours.
HUES = {
    "red": (335, 18),
    "orange": (7, 45),
    "brown": (0, 50),
    "yellow": (35, 75),
    "green": (58, 195),
    "blue": (175, 255),
    "purple": (250, 325),
    "violet": (250, 325),
    "pink": (285, 15),
}
GREYS = ("white", "grey", "gray", "black")
# The least saturation. It is higher for the colours that lamps and daylight cast on white things.
PALEST = {"pink": 0.08, "green": 0.2, "purple": 0.2, "violet": 0.2}
ENOUGH = 0.25  # of a thing's middle, because labels and lids have colours of their own


def without_colour(name: str) -> str:
    first, _, rest = name.strip().partition(" ")
    return rest if rest and first.lower() in (*HUES, *GREYS) else name


def colour_fit(name: str, picture: Image) -> float | None:
    """From 0 to 1, or None if the name begins with no colour. "Orange" by itself is a fruit, but of that colour."""
    colour = next(iter(name.lower().split()), "")
    hue, saturation, value = cv2.cvtColor(picture.astype(np.float32) / 255, cv2.COLOR_BGR2HSV).reshape(-1, 3).T
    if colour in HUES:
        first, last = HUES[colour]
        fits = (value > 0.15) & ((hue - first) % 360 <= (last - first) % 360) & (saturation > PALEST.get(colour, 0.3))
        if colour == "pink":  # at the hue of red, it is pale
            fits &= (saturation < 0.55) | ((hue > first) & (hue < 345))
    elif colour in GREYS:
        fits = value < 0.35 if colour == "black" else (saturation < 0.3) & (value > (0.5 if colour == "white" else 0.2))
    else:
        return None
    return min(float(fits.mean()) / ENOUGH, 1.0) ** 2
