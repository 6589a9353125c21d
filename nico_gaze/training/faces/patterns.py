"""Pictures that show no face, of the kinds that the detector and the mesh can take for one."""

import string
from pathlib import Path

import cv2
import numpy as np
import PIL.Image
from matplotlib import get_data_path
from PIL import ImageDraw, ImageFont

from nico_gaze.geometry.arrays import Image

SIDE = 128
FONTS = sorted(Path(get_data_path(), "fonts/ttf").glob("DejaVuS*[!y].ttf"))  # those for display have no letters
CHARACTERS = list(string.ascii_letters + string.digits + "  .,:-_()@&oOeeab8B06")


def random_colour(rng: np.random.Generator) -> list[float]:
    """Grey, anything, or as warm as skin."""
    colours = np.full(3, rng.uniform(0, 255)), rng.uniform(0, 255, 3), np.sort(rng.uniform(0, 255, 3))
    return colours[rng.integers(3)].tolist()


def _write(picture: Image, rng: np.random.Generator) -> None:
    font = ImageFont.truetype(FONTS[rng.integers(len(FONTS))], int(rng.uniform(25, 125)))
    lines = "\n".join("".join(rng.choice(CHARACTERS, rng.integers(2, 8))) for _ in range(rng.choice([1, 1, 3])))
    colour = tuple(map(int, random_colour(rng)))
    outline_colour = tuple(int(level * 0.5) for level in random_colour(rng))
    outline = max(int(font.size * rng.uniform(-0.03, 0.1)), 0)
    page = PIL.Image.fromarray(picture)
    x, y = rng.normal(SIDE / 2, font.size / 8, 2).tolist()
    ImageDraw.Draw(page).text((x, y), lines, colour, font, "mm", stroke_width=outline, stroke_fill=outline_colour)
    picture[:] = np.asarray(page)


def _draw_shapes(picture: Image, rng: np.random.Generator) -> None:
    """On a disc that is about as large as a face."""
    cv2.circle(picture, rng.integers(56, 72, 2).tolist(), int(rng.integers(25, 60)), random_colour(rng), -1)
    for _ in range(rng.integers(2, 9)):
        corners, thickness = rng.normal(SIDE / 2, 16, (2, 2)).astype(int).tolist(), int(rng.choice([-1, -1, -1, 2, 6]))
        if rng.random() < 0.4:
            cv2.rectangle(picture, corners[0], corners[1], random_colour(rng), thickness)
        else:
            axes = np.ceil(rng.uniform(4, 22) * rng.uniform(0.4, 1, 2)).astype(int).tolist()
            cv2.ellipse(picture, corners[0], axes, rng.uniform(0, 180), 0, 360, random_colour(rng), thickness)


def _stain(picture: Image, rng: np.random.Generator) -> None:
    noise = cv2.resize(rng.normal(size=rng.integers(6, 30, 2).tolist()), (SIDE, SIDE), interpolation=cv2.INTER_CUBIC)
    share = np.clip(rng.uniform(0, 0.6) + noise * rng.lognormal(-0.5, 0.8), 0, 1)[..., None]
    picture[:] = picture * (1 - share) + share * random_colour(rng)


def draw_pattern(rng: np.random.Generator) -> Image:
    """Lettering, shapes or stains. Some have a mirrored half, because faces are symmetric too."""
    picture = np.full((SIDE, SIDE, 3), random_colour(rng), np.uint8)
    for _ in range(1 + (rng.random() < 0.2)):
        (_write, _write, _write, _draw_shapes, _stain)[rng.integers(5)](picture, rng)
    if rng.random() < 0.15:
        picture[:, SIDE // 2 :] = picture[:, SIDE // 2 - 1 :: -1]
    return picture
