"""Whether there is enough light around the eyes, and not too much."""

import cv2
import numpy as np

from nico_gaze.attention.result import PersonResult, Result
from nico_gaze.capture import Shot
from nico_gaze.drawing.marks import drawable, through_camera
from nico_gaze.geometry.arrays import Image
from nico_gaze.monitoring.verdict import Level, Verdict

# Grey levels. The brightest tenth is judged, so that dark skin or dark glasses do not pass for a dark room.
BRIGHTEST = 90
BLACK, DIM, WHITE = 12, 35, 250
MOST_WHITE = 0.5  # share of the pixels
STEP = 16  # pixels between the samples of a whole picture


def _around_eyes(shot: Shot, result: Result, person: PersonResult) -> Image | None:
    project = through_camera(shot, result)
    if project is None or not len(eyes := drawable(project(person.origin[None]))):
        return None
    half = np.array([0.75, 0.5]) * person.eye_pixels
    corners = np.array([eyes[0] - half, eyes[0] + half])
    (left, top), (right, bottom) = corners.clip(0).astype(int).tolist()
    patch = shot.image[top:bottom, left:right]
    return patch if patch.size else None


def judge_light(shot: Shot, result: Result, person: PersonResult | None) -> Verdict:
    """Without a face, the whole picture is judged."""
    face = _around_eyes(shot, result, person) if person else None
    place = "picture" if face is None else "face"
    grey = cv2.cvtColor(shot.image[::STEP, ::STEP] if face is None else face, cv2.COLOR_BGR2GRAY)
    level = np.percentile(grey, BRIGHTEST)
    if level < BLACK:
        return Verdict(Level.RED, f"The {place} is black.", "Switch on the light, and uncover the camera.")
    if level < DIM:
        return Verdict(Level.AMBER, f"The {place} is dark.", "Add light from the front, and shade any window behind.")
    if (grey >= WHITE).mean() > MOST_WHITE:
        return Verdict(Level.AMBER, f"The {place} is washed out.", "Dim the light, or shorten the camera's exposure.")
    return Verdict(Level.GREEN, f"The {place} is bright enough.")
