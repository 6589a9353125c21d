"""A human coder's labels: reading them, writing ours for ELAN, and how well the two agree."""

import math
from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from pympi import Eaf

from nico_gaze.analysis.timeline import VALID, Stretch, Timeline
from nico_gaze.attention.selection import State
from nico_gaze.errors import GazeError
from nico_gaze.files import replacing
from nico_gaze.media.csv_files import read_table, with_decimal_point

AWAY, UNSEEN = "away", "(not seen)"
AWAY_WORDS = (AWAY, "elsewhere", "none", "nothing", "other")
LOOKS_TIER, STATES_TIER = "looks", "states"
STEP = 0.02  # seconds between the moments that are compared

Confusion = Counter[tuple[str, str]]  # moments, by the coder's label and ours


@dataclass(frozen=True)
class Label:
    target: str
    start: float
    end: float


def write_elan(path: Path, timeline: Timeline, video: Path | None = None) -> None:
    document = Eaf(author="nico_gaze")
    document.remove_tier("default")
    if video:
        document.add_linked_file(video.resolve().as_uri(), mimetype="video/*")
    looks = [Stretch(look.target, look.start, look.end) for look in timeline.looks]
    for tier, stretches in ((LOOKS_TIER, looks), (STATES_TIER, timeline.stretches)):
        document.add_tier(tier)
        earliest = 0
        for stretch in stretches:
            start, end = max(round(1000 * stretch.start), earliest), round(1000 * stretch.end)
            if end > start:
                document.add_annotation(tier, start, end, stretch.state)
                earliest = end
    with replacing(path) as scratch:
        document.to_file(str(scratch))


def _from_elan(path: Path, tier: str) -> list[Label]:
    try:
        document = Eaf(str(path), suppress_version_warning=True)
        tiers = {name: document.get_annotation_data_for_tier(name) for name in document.get_tier_names()}
    except Exception as error:  # pympi raises a bare Exception
        raise GazeError(f"{path}: missing, or not an ELAN file") from error
    filled = [name for name, annotations in tiers.items() if annotations]
    chosen = [name for name in filled if name.lower() == (tier or LOOKS_TIER).lower()] or ([] if tier else filled)
    if len(chosen) != 1:
        raise GazeError(f"{path}: choose the tier of looks with --tier from: {', '.join(filled) or 'none'}")
    timed = (entry for entry in tiers[chosen[0]] if None not in entry[:2] and (entry[2] or "").strip())
    return [Label(text.strip(), start / 1000, end / 1000) for start, end, text, *_ in timed]


def _from_csv(path: Path) -> list[Label]:
    labels = []
    for number, row in enumerate(read_table(path, "target"), 1):
        cells = {name.lower(): cell for name, cell in row.items() if cell}
        try:
            start = float(with_decimal_point(cells["start_s"]))
            other = float(with_decimal_point(cells.get("end_s") or cells["length_s"]))
            labels.append(Label(cells["target"], start, other if "end_s" in cells else start + other))
        except (KeyError, ValueError) as error:
            needs = "a `target`, and plain seconds in `start_s` and in `length_s` or `end_s`"
            raise GazeError(f"{path}: row {number} needs {needs}") from error
    return labels


def read_labels(path: Path, tier: str = "") -> list[Label]:
    labels = _from_elan(path, tier) if path.suffix.lower() == ".eaf" else _from_csv(path)
    labels.sort(key=lambda label: label.start)
    earliest = 0.0
    for label in labels:
        if not earliest - 2 * STEP <= label.start <= label.end < math.inf:
            raise GazeError(f"{path}: the label at {label.start:g} s runs backward, or overlaps the one before it")
        earliest = label.end
    return labels


def _at(times: np.ndarray, stretches: Sequence[Label]) -> np.ndarray:
    """Empty where there is none."""
    found = np.full(len(times), "", object)
    for stretch in stretches:
        found[slice(*np.searchsorted(times, (stretch.start, stretch.end)))] = stretch.target
    return found


def compare(labels: Sequence[Label], timeline: Timeline, targets: Collection[str]) -> Confusion:
    """Over the time that the coder labelled. Their spelling may differ from ours in case and in spaces."""
    spellings = dict.fromkeys(AWAY_WORDS, AWAY) | {name.lower().replace(" ", "_"): name for name in targets}

    def spelt(text: str) -> str:
        return text if text in targets else spellings.get(text.lower().replace(" ", "_"), text)

    def word(state: str) -> str:
        return AWAY if state == State.ELSEWHERE else State.AMBIGUOUS.value if state in VALID else UNSEEN

    times = np.arange(STEP / 2, timeline.duration, STEP)
    theirs = _at(times, [Label(spelt(label.target), label.start, label.end) for label in labels])
    ours = [Label(word(stretch.state), stretch.start, stretch.end) for stretch in timeline.stretches]
    ours += [Label(look.target, look.start, look.end) for look in timeline.looks]
    return Counter((coded, read or UNSEEN) for coded, read in zip(theirs, _at(times, ours), strict=True) if coded)


def kappa(confusion: Confusion) -> float | None:
    """Cohen's, over the moments that we could see. None where it is not defined."""
    seen = {pair: count for pair, count in confusion.items() if pair[1] != UNSEEN}
    theirs, ours, total = Counter[str](), Counter[str](), sum(seen.values())
    for (coded, read), count in seen.items():
        theirs[coded] += count
        ours[read] += count
    by_chance = sum(theirs[label] * ours[label] for label in theirs)
    agreed = sum(count for (coded, read), count in seen.items() if coded == read)
    return (agreed * total - by_chance) / (total**2 - by_chance) if by_chance < total**2 else None
