"""People found in pictures that have none, and in photos that have one: python benchmarks/not_faces.py [FOLDER ...]

The pictures are title cards, slides, logos and textures. Training draws its own, and has seen half of the fonts.
"""

import sys
from pathlib import Path

import cv2
import numpy as np
from matplotlib import get_data_path
from PIL import Image, ImageDraw, ImageFont

from nico_gaze import GazePipeline
from nico_gaze.media.sources import image_files, read_image

EACH, SIZE = 150, (960, 540)
FAMILIES = ("DejaVuSans-Bold", "DejaVuSans", "DejaVuSerif-Bold", "STIXGeneralBol", "cmb10", "cmss10")
FONTS = [Path(get_data_path(), f"fonts/ttf/{family}.ttf") for family in FAMILIES]
WORDS = ["Robot lab", "Session 08", "Look here", "Welcome", "Good job", "BLOCK 2", "Pause", "Google", "o_o", "2026"]


def colour(rng, is_warm=False):
    """Warm colours, from orange to skin, mislead the detector most."""
    levels = rng.uniform([190, 110, 20], [255, 190, 150]) if is_warm else rng.uniform(0, 255, 3)
    return tuple(levels.astype(int).tolist())


def title_card(rng, lines=1):
    picture = Image.new("RGB", SIZE, colour(rng))
    font = ImageFont.truetype(rng.choice(FONTS), int(rng.uniform(50, 170) / lines**0.5))
    outline = {"stroke_width": int(rng.integers(7)), "stroke_fill": tuple(rng.integers(0, 110, 3).tolist())}
    text, middle = "\n".join(rng.choice(WORDS, lines)), rng.uniform(0.4, 0.6, 2) * SIZE
    ImageDraw.Draw(picture).text(tuple(middle), text, colour(rng, rng.random() < 0.7), font, "mm", **outline)
    return np.array(picture)


def slide(rng):
    return title_card(rng, lines=4)


def logo(rng):
    picture = Image.new("RGB", SIZE, colour(rng))
    pen, radius = ImageDraw.Draw(picture), rng.uniform(40, 160)
    for size in radius * np.array([1, *rng.uniform(0.1, 0.5, 4)]):
        circle = (*(np.divide(SIZE, 2) + rng.uniform(-1, 1, 2) * (radius - size)), size)
        pen.regular_polygon(circle, int(rng.choice([3, 4, 6, 40])), 0, colour(rng, size == radius), "black")
    return np.array(picture)


def texture(rng):
    cells = np.divide(SIZE[::-1], rng.uniform(10, 60, 2)).astype(int)
    share = cv2.resize(rng.normal(0.6, 0.4, cells), SIZE, interpolation=cv2.INTER_CUBIC).clip(0, 1)[..., None]
    return (share * colour(rng, is_warm=True) + (1 - share) * rng.uniform(0, 90)).astype(np.uint8)


def pictures(kind):
    rng = np.random.default_rng(1)
    for _ in range(EACH):
        yield cv2.GaussianBlur(cv2.cvtColor(kind(rng), cv2.COLOR_RGB2BGR), (0, 0), rng.uniform(0.5, 2))


def report(name, images):
    counts = [len(GazePipeline().process(image, 0.0).people) for image in images]
    print(f"{name}: a person in {np.count_nonzero(counts)} of {len(counts)} pictures", flush=True)


if __name__ == "__main__":
    cv2.setNumThreads(1)
    for kind in (title_card, slide, logo, texture):
        report(kind.__name__, pictures(kind))
    for folder in sys.argv[1:]:
        report(folder, map(read_image, image_files(Path(folder))))
