"""A human coder's labels: reading them, writing ours for ELAN, and how well the two agree."""

import math
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from nico_gaze.analysis import boris, elan
from nico_gaze.analysis.label import Label
from nico_gaze.analysis.target_names import TargetNames
from nico_gaze.analysis.timeline import STATES, VALID, Timeline
from nico_gaze.attention.selection import State
from nico_gaze.defaults import as_name
from nico_gaze.errors import GazeError
from nico_gaze.media.csv_files import read_notes_and_table, with_decimal_point

AWAY, UNSEEN = "away", "(not seen)"
AWAY_WORDS = (AWAY, "elsewhere", "none", "nothing", "other")
# A coder's words for time in which they could not tell. It is left out, like time with no label.
UNCODED_WORDS = ("?", "blink", "not_visible", "unclear", "uncodable", State.AMBIGUOUS.value, *STATES[len(VALID) :])
STATES_TIER = "states"
STEP = 0.02  # seconds between the moments that are compared

Confusion = Counter[tuple[str, str]]  # moments, by the coder's label and ours


def _tiers(timeline: Timeline) -> elan.Tiers:
    looks = [Label(look.target, look.start, look.end) for look in timeline.looks]
    states = [Label(stretch.state, stretch.start, stretch.end) for stretch in timeline.states()]
    return {elan.LOOKS_TIER: looks, STATES_TIER: states}


def write_elan(path: Path, timeline: Timeline, video: Path | None = None) -> None:
    elan.write_tiers(path, _tiers(timeline), video)


def is_elan_of(path: Path, timeline: Timeline) -> bool:
    return elan.was_written_from(path, _tiers(timeline))


def _plain_labels(rows: list[dict[str, str]]) -> Iterator[Label]:
    for number, row in enumerate(rows, 1):
        cells = {name: cell for name, cell in row.items() if cell}
        try:
            start = float(with_decimal_point(cells["start_s"]))
            other = float(with_decimal_point(cells.get("end_s") or cells["length_s"]))
            yield Label(as_name(cells["target"]), start, other if "end_s" in cells else start + other)
        except (KeyError, ValueError) as error:
            needs = "a `target`, and plain seconds in `start_s` and in `length_s` or `end_s`"
            raise GazeError(f"row {number} needs {needs}") from error


def _from_table(path: Path, tier: str, participant: str, recording: Path | None) -> list[Label]:
    notes, rows = read_notes_and_table(path, "target", boris.BEHAVIOR)
    rows = [{name.lower(): cell for name, cell in row.items()} for row in rows]
    try:
        if boris.BEHAVIOR in rows[0] and "start_s" not in rows[0]:
            return boris.labels_of(rows, notes, tier, participant, recording)
        return list(_plain_labels(rows))
    except GazeError as error:
        raise GazeError(f"{path}: {error}") from error


def read_labels(path: Path, tier: str = "", participant: str = "", recording: Path | None = None) -> list[Label]:
    """`participant` and `recording` say which is meant, in a file that holds several."""
    is_elan = path.suffix.lower() == ".eaf"
    labels = elan.read_tier(path, tier, recording) if is_elan else _from_table(path, tier, participant, recording)
    if not labels:
        raise GazeError(f"{path}: holds no labels")
    labels.sort(key=lambda label: label.start)
    earliest = -math.inf
    for label in labels:
        if not (earliest - 2 * STEP <= label.start <= label.end and math.isfinite(label.end - label.start)):
            raise GazeError(f"{path}: the label at {label.start:g} s runs backward, or overlaps the one before it")
        earliest = label.end
    return labels


def _plain(word: str) -> str:
    return word.casefold().replace(" ", "_")


def in_our_words(labels: Sequence[Label], targets: TargetNames) -> list[Label]:
    """A coder's spelling may differ from ours in case and in spaces. Any other label would pass for a disagreement."""
    spellings = dict.fromkeys(UNCODED_WORDS, "") | dict.fromkeys(AWAY_WORDS, AWAY)
    spellings |= {_plain(name): name for name in targets.names}

    def ours(word: str) -> str | None:
        for spelling in (word, _plain(word)):
            if spelling in targets:
                return spelling
        return spellings.get(_plain(word))

    spelt, unknown = [], []
    for label in labels:
        words = (label.target, *label.other_words)
        target = next((word for word in map(ours, words) if word is not None), None)
        if target is None:
            unknown.append(f"`{' '.join(words)}`")
        elif target:
            spelt.append(replace(label, target=target))
    if unknown:
        listed = ", ".join(list(dict.fromkeys(unknown))[:12])
        raise GazeError(f"the coder's labels {listed} are no targets; use {targets}, {AWAY} or unclear")
    return spelt


def _at(times: np.ndarray, stretches: Sequence[Label]) -> np.ndarray:
    """Empty where there is none."""
    found = np.full(len(times), "", object)
    for stretch in stretches:
        found[slice(*np.searchsorted(times, (stretch.start, stretch.end)))] = stretch.target
    return found


def compare(labels: Sequence[Label], timeline: Timeline) -> Confusion:
    """Over the time that the coder labelled. The labels are `in_our_words`."""

    def word(state: str) -> str:
        return AWAY if state == State.ELSEWHERE else State.AMBIGUOUS.value if state in VALID else UNSEEN

    times = np.arange(STEP / 2, timeline.duration, STEP)
    ours = [Label(word(stretch.state), stretch.start, stretch.end) for stretch in timeline.stretches]
    ours += [Label(look.target, look.start, look.end) for look in timeline.looks]
    pairs = zip(_at(times, labels), _at(times, ours), strict=True)
    return Counter((coded, read or UNSEEN) for coded, read in pairs if coded)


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
