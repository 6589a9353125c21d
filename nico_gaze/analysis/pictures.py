"""What the report draws of one recording. Words stay out of the pixels, so that they print in any script."""

import base64
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

import cv2
import numpy as np

from nico_gaze.analysis.looks import CELL, LookLog
from nico_gaze.analysis.measures import span
from nico_gaze.analysis.timeline import STATES, Timeline
from nico_gaze.analysis.trial_table import Trial
from nico_gaze.geometry.arrays import Numbers
from nico_gaze.scene.workspace import Table

Bar = tuple[float, float]  # start and end


@dataclass(frozen=True)
class Pictures:
    duration: float
    trials: list[tuple[str, Bar]]
    looks: dict[str, list[Bar]]  # by target
    states: dict[str, list[Bar]]
    heat_map: str  # a PNG in Base64; empty without a table
    places: dict[str, tuple[float, float]]  # on it, as shares of its width and height


def seconds_on_table(log: LookLog, table: Table) -> Numbers:
    """Smoothed. Rows run along x and columns along y, from the table's lowest corner."""
    first = (np.subtract(table.center, np.divide(table.size, 2)) // CELL).astype(int)
    seconds = np.zeros(np.ceil(np.divide(table.size, CELL)).astype(int) + 1)
    for cell, time in log.table_time.items():
        seconds[tuple(np.clip(cell - first, 0, np.subtract(seconds.shape, 1)))] += time
    return cv2.GaussianBlur(seconds, (0, 0), 1.5)


def draw(trials: Sequence[Trial], timeline: Timeline, table: Table | None) -> Pictures:
    looks, states = defaultdict(list), defaultdict(list)
    for look in sorted(timeline.looks, key=lambda look: look.target):
        looks[look.target].append((look.start, look.end))
    for stretch in sorted(timeline.states(), key=lambda stretch: STATES.index(stretch.state)):
        if stretch.state != STATES[0]:
            states[stretch.state].append((stretch.start, stretch.end))
    heat_map, places = "", {}
    if table:
        seconds = seconds_on_table(timeline.log, table)[::-1, ::-1]  # as the robot sees it
        colours = cv2.applyColorMap(
            (255 * np.sqrt(seconds / (seconds.max() or 1))).astype(np.uint8), cv2.COLORMAP_MAGMA
        )
        heat_map = base64.b64encode(cv2.imencode(".png", colours)[1].tobytes()).decode()
        for id, position in timeline.log.places.items():
            down, across = (0.5 - np.subtract(position[:2], table.center) / table.size).tolist()
            if 0 <= down <= 1 and 0 <= across <= 1:
                places[id] = across, down
    bars = list({(trial.name, span(trial, timeline)): None for trial in trials})
    return Pictures(max(timeline.duration, 0.1), bars, dict(looks), dict(states), heat_map, places)
