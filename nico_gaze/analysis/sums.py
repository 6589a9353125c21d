"""A study's means and intervals. Participants are the unit, because one person's trials are not independent."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

import numpy as np
import pandas as pd
from natsort import natsorted
from scipy.special import stdtrit

from nico_gaze.analysis.areas import AREAS, Areas
from nico_gaze.analysis.counts import count_reasons, distinct_trials
from nico_gaze.analysis.exclusions import INCLUDED, REASONS
from nico_gaze.analysis.findings import Findings, MeasuredTrial, in_order
from nico_gaze.analysis.hand_measures import HAND_NUMBERS
from nico_gaze.analysis.measures import ABOUT, MEASURES, NUMBERS, OF_THE_TARGET
from nico_gaze.analysis.options import Analysis
from nico_gaze.analysis.quality import QUALITY_COLUMNS
from nico_gaze.analysis.rows import Row, own_columns, rounded
from nico_gaze.analysis.tables import Tables
from nico_gaze.analysis.timeline import ROUNDING
from nico_gaze.defaults import as_name
from nico_gaze.geometry.arrays import Numbers

CONFIDENCE = 0.95
INTERVAL = ("mean", "ci_low", "ci_high", "participants")
AVERAGED = (*NUMBERS, *HAND_NUMBERS)
_TAKEN = {*ABOUT, *MEASURES, *INTERVAL, "measure", "trials", "reason", "time_s", "area"}


def _measures(trials: Sequence[MeasuredTrial], own: dict[str, str], by: Sequence[str]) -> pd.DataFrame:
    """Rounded as in measures.csv, so that the file gives the same means."""
    rows = []
    for one in trials:
        row: Row = {name: rounded(cell) for name, cell in one.measures.items()}
        row |= {column: one.trial.more.get(name, "") for name, column in own.items()}
        row |= {name: row[name] or "" for name in ("missing_because", "excluded")}
        rows.append(row | {name: "" if row[name] is None else as_name(str(row[name])) for name in by})
    return pd.DataFrame(rows, columns=[*ABOUT, *own.values(), *MEASURES]).astype(dict.fromkeys(AVERAGED, float))


def _groups(measures: pd.DataFrame, by: Sequence[str]) -> Iterator[tuple[Row, pd.DataFrame]]:
    groups = dict(iter(measures.groupby(list(by)))) if by else {(): measures}
    for cells in natsorted(groups):
        yield dict(zip(by, cells, strict=True)), groups[cells]


def _intervals(values: pd.DataFrame) -> pd.DataFrame:
    """A row for each column of `values`, which has a row for each participant. The interval is Student's."""
    mean, count = values.mean(), values.count()
    margin = values.sem() * stdtrit(count - 1, (1 + CONFIDENCE) / 2)
    return pd.DataFrame(dict(zip(INTERVAL, (mean, mean - margin, mean + margin, count), strict=True)))


def _participants(group: pd.DataFrame) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Each one's means, and the number of trials in each. Those whose trials are all excluded have a row too."""
    included = group[list(AVERAGED)].where(group["excluded"] == "", axis="index").rename_axis(columns="measure")
    # A trial may have a row for each of its targets. What does not depend on the target counts once.
    again = group.index.difference(distinct_trials(group).index)
    included.loc[again, [name for name in AVERAGED if name not in OF_THE_TARGET]] = np.nan
    of_each = included.groupby(group["participant"], sort=False)
    return of_each.mean(), of_each.count()


def _bins_shown(trials: Sequence[Areas], analysis: Analysis) -> int:
    """A trial often ends once the person has looked, so those that go on longest are no fair sample of the group."""
    ends = np.sort([trial.steps(analysis.bin) for trial in trials])
    ended = np.searchsorted(ends, np.arange(max(ends, default=0)), side="right")
    return int(np.sum(np.round(1 - ended / len(ends), 9) >= analysis.min_running))


def _shares(rows: Sequence[tuple[Areas, bool]], bins: int, width: float) -> Numbers:
    """One participant's, as (bins, areas): the time on each area out of the time observed, over all their trials.

    Each row comes with whether it is its trial's first. The time on the robot is the same in the others.
    """
    looked, observed = np.zeros((2, bins, len(AREAS)))
    for areas, is_first in rows:
        counts = [is_first or area != "robot" for area in AREAS]
        for total, seconds in zip((looked, observed), areas.binned(width), strict=True):
            total[: len(seconds)] += seconds[:bins] * counts
    return looked / np.where(observed > ROUNDING, observed, np.nan)


def _time_course(group: pd.DataFrame, trials: Sequence[MeasuredTrial], analysis: Analysis) -> pd.DataFrame:
    of_each, firsts = defaultdict(list), set(distinct_trials(group).index)
    for index in group.index:
        one = trials[index]
        if one.areas and not one.measures["excluded"]:
            of_each[one.trial.participant].append((one.areas, index in firsts))
    bins = _bins_shown([areas for rows in of_each.values() for areas, is_first in rows if is_first], analysis)
    shares = np.array([_shares(theirs, bins, analysis.bin) for theirs in of_each.values()])
    course = _intervals(pd.DataFrame(shares.reshape(len(of_each), bins * len(AREAS))))
    times = np.round(analysis.bin * np.arange(bins), 6)
    return course.set_axis(pd.MultiIndex.from_product([times, AREAS], names=["time_s", "area"])).reset_index()


def _exclusions(group: pd.DataFrame) -> pd.DataFrame:
    counts = count_reasons(group)
    return pd.DataFrame([(reason, counts[reason]) for reason in (INCLUDED, *REASONS)], columns=["reason", "trials"])


def _sums(group: pd.DataFrame, trials: Sequence[MeasuredTrial], analysis: Analysis) -> dict[str, pd.DataFrame]:
    means, counts = _participants(group)
    participants = pd.DataFrame({"mean": means.unstack(), "trials": counts.unstack()})
    return {
        "participants": participants.swaplevel().reset_index(),
        "summary": _intervals(means).reset_index(),
        "time_course": _time_course(group, trials, analysis),
        "exclusions": _exclusions(group),
    }


def sum_up(findings: Sequence[Findings], analysis: Analysis) -> Tables:
    """`analysis.by` names columns as the trials spell them."""
    trials = in_order(findings)
    own = own_columns((one.trial for one in trials), _TAKEN)
    by = tuple(own.get(name, name) for name in analysis.by)
    measures = _measures(trials, own, by)
    parts = defaultdict(list)
    for cells, group in _groups(measures, by):
        for name, table in _sums(group, trials, analysis).items():
            rest = table.drop(columns=list(by), errors="ignore")  # the groups may be the participants
            parts[name].append(pd.DataFrame(cells, index=table.index).join(rest))
    sums = {name: pd.concat(tables, ignore_index=True) for name, tables in parts.items()}
    quality = pd.DataFrame([one.quality for one in findings], columns=list(QUALITY_COLUMNS))
    return Tables(measures=measures, quality=quality, by=by, **sums)
