"""Weighing what one person's eyes and hands showed, to tell which object they meant.

The eyes are one cue and the hands another. Each is usually about what is meant, and sometimes about something else.
A cue's frames share their errors, so they are averaged. Only the two cues are multiplied.
"""

from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from nico_gaze.attention.referent import Candidate, Referent
from nico_gaze.scene.hands import Gesture

GAZE = "gaze"
GLANCE = 0.15  # seconds of a look or a gesture that is as likely in passing as meant
FADING = 0.5  # seconds beyond its lead, in which evidence fades away
COINCIDENCE = 6.0  # a cue that is about something else falls on a given object once in so many times
MISHEARD = 0.1  # the odds of an object that the words exclude, against one that they allow
LEAST_SHARE = 0.1  # of a frame's probability on the table, below which it is a look away
LEAST_RANKED = 0.001
HEARD = 0.15  # of the strongest evidence, from which other evidence is named beside it


class Source(NamedTuple):
    reliability: float  # how often it is about what is meant
    weight: float  # of one second, against the cue's other seconds
    lead: float  # seconds by which it may come before the words


SOURCES: Mapping[str, Source] = {
    GAZE: Source(reliability=0.9, weight=1.0, lead=1.0),
    Gesture.POINTING.value: Source(reliability=0.95, weight=1.0, lead=0.5),
    Gesture.REACHING.value: Source(reliability=0.9, weight=0.3, lead=0.5),
    Gesture.TOUCHING.value: Source(reliability=0.9, weight=0.3, lead=0.5),
    Gesture.HOLDING.value: Source(reliability=0.65, weight=0.03, lead=0.5),
}
LONGEST_LEAD = max(source.lead for source in SOURCES.values()) + FADING

Shares = Mapping[str | None, float]


@dataclass(frozen=True, slots=True)
class Reading:
    """One frame of the eyes or of a hand."""

    source: str
    time: float
    seconds: float  # that it stands for
    shares: Shares  # by object, and None for an unlisted thing; what they leave over says nothing


@dataclass(frozen=True)
class _Sign:
    """All the frames of one source that favour the same answer: a look or a gesture."""

    source: str
    shares: Shares  # they add up to 1
    strength: float  # the probability that it is about what is meant, were it the cue's only sign
    weight: float  # against the cue's other signs


def weigh(
    readings: Iterable[Reading],
    start: float,
    end: float,
    candidates: Collection[str] = (),
    min_probability: float = 0.5,
    person: int | None = None,
) -> Referent:
    timely = [one for one in readings if start - SOURCES[one.source].lead - FADING < one.time <= end]
    signs = [_sign(frames, start) for frames in _by_leading_answer(timely)]
    eyes = _cue([sign for sign in signs if sign.source == GAZE])
    hands = _cue([sign for sign in signs if sign.source != GAZE])
    odds = _allowed(_combined(eyes, hands), candidates)

    total = sum(odds.values())
    likely = [(name, odd / total) for name, odd in odds.items() if name and odd / total >= LEAST_RANKED]
    likely.sort(key=lambda one: (-one[1], one[0]))
    ranking = [Candidate(name, probability, _evidence(signs, name)) for name, probability in likely]
    none = max(1.0 - sum(candidate.probability for candidate in ranking), 0.0)
    # Eyes that were seen, and never on the table, speak for none.
    evidence = _evidence(signs) or tuple(source for source in SOURCES if any(one.source == source for one in timely))
    if ranking and ranking[0].probability >= min_probability:
        return Referent(ranking[0].target, ranking[0].probability, ranking, none, evidence, person)
    return Referent(None, none, ranking, none, evidence, person)


def _by_leading_answer(readings: Iterable[Reading]) -> Iterable[list[Reading]]:
    groups = defaultdict(list)
    for one in readings:
        if one.seconds and sum(one.shares.values()) >= LEAST_SHARE:
            groups[one.source, max(one.shares, key=one.shares.__getitem__)].append(one)
    return groups.values()


def _sign(frames: Sequence[Reading], start: float) -> _Sign:
    """All within the lead counts in full toward its strength. Among several signs, those in the span weigh most."""
    source = SOURCES[frames[0].source]
    reach = source.lead + FADING
    seconds, weight = 0.0, 0.0
    sums: dict[str | None, float] = defaultdict(float)
    for frame in frames:
        remaining = reach - max(start - frame.time, 0.0)
        counted = frame.seconds * min(remaining / FADING, 1.0)
        seconds += counted
        weight += frame.seconds * (remaining / reach) ** 2 * sum(frame.shares.values())
        for name, share in frame.shares.items():
            sums[name] += counted * share
    seconds_on_table = sum(sums.values())
    if not seconds_on_table:
        return _Sign(frames[0].source, {}, 0.0, 0.0)
    is_no_glance = seconds**2 / (seconds**2 + GLANCE**2)
    strength = source.reliability * is_no_glance * min(seconds_on_table / seconds, 1.0)
    shares = {name: value / seconds_on_table for name, value in sums.items()}
    return _Sign(frames[0].source, shares, strength, source.weight * weight * strength)


def _cue(signs: Sequence[_Sign]) -> Shares:
    """For each answer, the probability that the cue is about what is meant, and shows that answer."""
    total = sum(sign.weight for sign in signs)
    cue: dict[str | None, float] = defaultdict(float)
    if total:
        strength = max(sign.strength for sign in signs)
        for sign in signs:
            for name, share in sign.shares.items():
                cue[name] += strength * share * sign.weight / total
    return cue


def _combined(eyes: Shares, hands: Shares) -> Shares:
    """The odds of each answer: both cues are about it, or one of them is. If neither is about anything, it is none."""
    eyes_astray, hands_astray = 1 - sum(eyes.values()), 1 - sum(hands.values())
    odds: dict[str | None, float] = {None: 0.0}
    for name in {**eyes, **hands}:
        by_eyes, by_hands = eyes.get(name, 0.0), hands.get(name, 0.0)
        odds[name] = COINCIDENCE * by_eyes * by_hands + by_eyes * hands_astray + by_hands * eyes_astray
    odds[None] += eyes_astray * hands_astray
    return odds


def _allowed(odds: Shares, candidates: Collection[str]) -> Shares:
    if not candidates:
        return odds
    excluded = sum(odd for name, odd in odds.items() if name and name not in candidates)
    return {name: odd for name, odd in odds.items() if name in candidates} | {None: odds[None] + MISHEARD * excluded}


def _evidence(signs: Iterable[_Sign], name: str = "") -> tuple[str, ...]:
    """The sources that spoke for this object, or without one, for anything."""
    support = dict.fromkeys(SOURCES, 0.0)
    for sign in signs:
        share = sign.shares.get(name, 0.0) if name else 1.0
        support[sign.source] = max(support[sign.source], sign.strength * share)
    needed = HEARD * max(support.values())
    return tuple(source for source, value in support.items() if value > needed)
