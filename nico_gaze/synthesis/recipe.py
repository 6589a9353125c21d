"""The renderer's recipe: who is drawn, where they look, and in what light."""

import numpy as np

from nico_gaze.yaml_files import Chance, Positive, Section, Span

Normal = tuple[float, Positive]  # mean and standard deviation


def shares(weights: tuple[float, ...]) -> list[float]:
    return (np.array(weights) / sum(weights)).tolist()


class Population(Section):
    ancestries: tuple[Positive, Positive, Positive] = (0.25, 0.33, 0.42)  # MakeHuman's African, Asian and Caucasian
    men: Chance = 0.5
    young: Chance = 0.08  # between a child and an adult
    youngest: Chance = 0.4  # 1 is MakeHuman's child
    make_up: tuple[Chance, Chance] = (0.04, 0.5)  # among men, and among women
    eyewear: tuple[Positive, Positive, Positive] = (0.64, 0.31, 0.05)  # none, glasses, an eye tracker's frame
    outward_axis: Normal = (3.5, 1.3)  # degrees from the visual axis to the eyeball's own
    upward_axis: Normal = (0, 1.0)


class LidShapes(Section):
    """In metres. `LidStyle` explains each."""

    upper: Normal = (0.0041, 0.0008)
    lower: Normal = (-0.0056, 0.0007)
    upper_follow: Span = (0.82, 1.1)
    lower_follow: Span = (0.25, 0.52)
    corner_follow: Span = (0.04, 0.22)
    roundness: Span = (0.7, 1.1)
    crease_depth: Span = (0.2, 1)
    stretch: Span = (0, 0.16)
    outer_wrap: Span = (0.0005, 0.0035)


class Gazes(Section):
    """In degrees, from the line to the camera. Pairs that are no span are yaw and pitch."""

    kinds: tuple[Positive, Positive, Positive] = (0.5, 0.32, 0.18)  # at a table, near the camera, anywhere
    table_yaw_spread: Positive = 27
    table_pitch: tuple[float, float, float] = (-64, -28, -8)  # the least, the likeliest and the most
    camera_spread: tuple[Positive, Positive] = (15, 12)
    anywhere_yaw: Span = (-62, 62)
    anywhere_pitch: Span = (-35, 27)
    head_share: Span = (0.1, 0.8)  # of a look that the head makes
    camera_distance: Span = (0.45, 1.6)  # metres
    lids: tuple[Positive, Positive, Positive, Positive] = (0.88, 0.05, 0.03, 0.04)  # open, drowsy, in a blink, shut
    expression: Chance = 0.2  # for each of a smile, a frown, surprise and speech


class Light(Section):
    sky: Span = (0.15, 0.7)
    key_lamp: Positive = 3.5  # at its strongest
    fill_lamp: Positive = 1.6
    exposure: Span = (0.2, 0.36)


class RenderRecipe(Section):
    population: Population = Population()
    lids: LidShapes = LidShapes()
    gazes: Gazes = Gazes()
    light: Light = Light()


USUAL = RenderRecipe()
