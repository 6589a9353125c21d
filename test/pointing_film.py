"""A few trials of one rendered person with hands, cut from `synthesize pointing` with seed 0.

Each video holds each distinct picture once, and a step's `image` is its number there. The folder is a lab.
"""

from functools import cache
from itertools import islice

from support import ROOT

from nico_gaze.defaults import Camera
from nico_gaze.media.sources import file_frames
from nico_gaze.synthesis.film import play, read_lines

POINTING = ROOT / "test/data/pointing"
STEPS = read_lines(POINTING / "truth.jsonl")
TRIALS = {trial["kind"]: trial for trial in read_lines(POINTING / "trials.jsonl")}  # `point`, `none` and `move`


@cache
def _frames(camera):
    return [frame.image for frame in file_frames(POINTING / f"{camera}.mp4")]


def pictures(image):
    """The left and the right one, without noise."""
    return [_frames(camera)[int(image)].copy() for camera in Camera]


def steps_of(kind):
    return [step for step in STEPS if TRIALS[kind]["start"] <= step["stamp"] < TRIALS[kind]["end"]]


def film(kind, every=1):
    """The stamp, left image, right image and truth of a trial, at 30 Hz. `every=3` gives 10 Hz, for a quicker test."""
    return islice(play(steps_of(kind), pictures), 0, None, every)


def key_picture(gesture):
    """The left image, right image and truth of the first pose in which a hand makes this gesture."""
    step = next(step for step in STEPS if any(hand["gesture"] == gesture for hand in step["hands"]))
    return *pictures(step["image"]), step
