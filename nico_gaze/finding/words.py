"""What a name is checked against: other things that lie on tables, and its own colour."""

import re

import cv2
import numpy as np

from nico_gaze.geometry.arrays import Image

# A thing that nobody listed must have a name to win, or the nearest of the user's would take it.
EVERYDAY = (
    """
apple, banana, orange, lemon, pear, peach, strawberry, tomato, carrot, pepper, potato, egg, bread, cookie, sponge,
cup, mug, glass, bottle, soap dispenser, mustard bottle, jar, can, tube of crisps, box, carton, bag, bowl, plate, pot,
spoon, fork, knife, scissors, pen, marker, brush, hammer, screwdriver, tape, stapler, key, coin, watch, glasses,
book, notebook, paper, card, wallet, phone, tablet, laptop, keyboard, computer mouse, remote control, cable, camera,
ball, cube, block, toy car, toy animal, doll, teddy bear, rubber duck, flower, plant, candle, towel, shoe, hat,
hand, finger, arm, face, shirt, trousers, chair, table, shadow
""".replace("\n", " ")
    .strip()
    .split(", ")
)

# Hues in degrees. They overlap, because people and lamps disagree about colours.
HUES = {
    "red": (335, 18),
    "orange": (10, 45),
    "brown": (0, 50),
    "yellow": (35, 75),
    "green": (58, 180),
    "blue": (175, 255),
    "purple": (250, 325),
    "violet": (250, 325),
    "pink": (285, 15),
}
ENOUGH = 0.25  # of a thing's middle


def words_of(name: str) -> set[str]:
    return {word.removesuffix("s") for word in re.findall(r"\w+", name.lower())}


def has_its_colour(name: str, picture: Image) -> bool | None:
    """None if the name begins with no colour. "Orange" by itself is a fruit, but of that colour."""
    colour = next(iter(name.lower().split()), "")
    hue, saturation, value = cv2.cvtColor(picture.astype(np.float32) / 255, cv2.COLOR_BGR2HSV).reshape(-1, 3).T
    if colour in HUES:
        first, last = HUES[colour]
        fits = (
            (value > 0.15)
            & ((hue - first) % 360 <= (last - first) % 360)
            & (saturation > (0.08 if colour == "pink" else 0.3))
        )
    elif colour in ("white", "grey", "gray", "black"):
        fits = value < 0.35 if colour == "black" else (saturation < 0.3) & (value > (0.5 if colour == "white" else 0.2))
    else:
        return None
    return bool(fits.mean() > ENOUGH)
