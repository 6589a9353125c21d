"""The augmentation's recipe: how often, and how strongly, each thing happens to a training picture."""

from nico_gaze.yaml_files import Chance, Positive, Section, Span


class Faults(Section):
    """Sizes are in the strip's pixels, angles in degrees, and a pair is the least and the most unless it says so."""

    # The camera
    eye_pixels: Span = (25, 120)  # between the pupils
    anti_aliasing: bool = False  # whether a reduction averages its pixels, as it must for a face under 25 px
    noise: Positive = 7  # grey levels, at the most
    glare: Chance = 0.15
    soft_focus: Chance = 0.35
    defocus: Chance = 0.04
    defocus_sigma: Span = (1.5, 5)
    motion: Chance = 0.09
    motion_length: Span = (3, 18)
    hopeless_blur: Positive = 2.3  # a vertical standard deviation from which the eyes count as unusable
    jpeg: Chance = 0.35
    jpeg_quality: Span = (35, 95)
    heavy_jpeg: Chance = 0.04
    heavy_jpeg_quality: Span = (4, 30)

    # The tracker, as standard deviations
    head_error: tuple[Positive, Positive, Positive] = (4, 8, 2)  # yaw, pitch and roll
    centre_error: Positive = 0.0009  # metres
    roll_error: Positive = 3.4
    real_crop_error: Chance = 0.6  # the share of the crop's errors that real pictures get, on top of their own

    # Rendered eyes
    raised_lids: Chance = 0.3
    dark_sockets: Chance = 0.6
    liner: Chance = 0.25
    catchlights: Chance = 0.3
    rim: Chance = 0.1

    # Real eyes whose outline is known
    redirected: Chance = 0.15
    redirected_eye_contact: Chance = 0.9  # such sets hold no other direction
    redirection: tuple[Positive, Positive] = (14, 12)  # standard deviations of yaw and pitch
    shut: Chance = 0.04

    # Things in front of the eyes
    both_hidden: Chance = 0.02
    one_hidden: Chance = 0.05
    partly_covered: Chance = 0.2
    sunglasses: Chance = 0.03
