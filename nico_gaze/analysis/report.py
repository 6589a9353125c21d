"""A study's one page, with its figures and its Methods. The page needs no network, and holds no picture of a face."""

import base64
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

import pandas as pd
from jinja2 import Environment, FileSystemLoader, StrictUndefined
from matplotlib.ticker import MaxNLocator

from nico_gaze.analysis import coding, figures
from nico_gaze.analysis.counts import FirstLooks, count_reasons, count_recordings
from nico_gaze.analysis.exclusions import INCLUDED, REASONS
from nico_gaze.analysis.findings import Findings, confusion_of, has_hands
from nico_gaze.analysis.methods import checks_of, differences, methods_of
from nico_gaze.analysis.options import Analysis
from nico_gaze.analysis.rows import Row
from nico_gaze.analysis.signed_files import renew
from nico_gaze.analysis.tables import FIGURE_FILES, REPORT, Tables
from nico_gaze.analysis.timeline import STATES, VALID
from nico_gaze.analysis.wording import (
    MAIN_HAND_MEASURES,
    MAIN_MEASURES,
    Measure,
    counted,
    first_looks_in_words,
    listed,
    reason_in_words,
    state_in_words,
)
from nico_gaze.files import replacing

LEAST_VALID = 0.8  # of the time in a recording's trials, under which it is marked
MOST_UNKNOWN = 0.2  # of the first looks in a group, from which the report warns
ONE_GROUP, NO_VALUE = "all trials", "(none)"


def _name(levels: Sequence[str]) -> str:
    """Quotes keep two groups from having one name."""
    is_unclear = NO_VALUE in levels or (len(levels) > 1 and any("," in level for level in levels))
    return ", ".join(f'"{level}"' if is_unclear else level or NO_VALUE for level in levels)


def _grouped(table: pd.DataFrame, by: Sequence[str]) -> pd.DataFrame:
    """With one column `group` in place of the user's own."""
    names = [_name(levels) for levels in zip(*(table[name] for name in by), strict=True)]
    return table.assign(group=names if by else ONE_GROUP)


def _exclusions(tables: Tables) -> dict[str, Counter[str]]:
    """Trials, by group and reason. Every group is here, even one of which nothing is known."""
    counts: dict[str, Counter[str]] = {}
    for group, reason, trials in _grouped(tables.exclusions, tables.by)[["group", "reason", "trials"]].to_numpy():
        counts.setdefault(group, Counter())[reason] += trials
    return counts


def _results(tables: Tables, groups: Sequence[str], main: Sequence[Measure]) -> dict[Measure, pd.DataFrame]:
    """A row for each group, of each main measure that is known for anybody."""
    summary = _grouped(tables.summary, tables.by).set_index("group")
    trials = _grouped(tables.participants, tables.by).groupby(["measure", "group"])["trials"].sum()
    results = {}
    for measure in main:
        rows = summary[summary["measure"] == measure.name].reindex(pd.Index(groups, name="group"))
        if rows["mean"].notna().any():
            rows = rows.assign(trials=trials[measure.name])
            results[measure] = rows.reset_index().fillna({"participants": 0}).astype({"participants": int})
    return results


def _figures(
    tables: Tables, results: Mapping[Measure, pd.DataFrame], groups: Sequence[str], analysis: Analysis
) -> dict[str, str]:
    if len(groups) > figures.MOST_GROUPS:
        return {}
    by, people, course = ", ".join(tables.by), _grouped(tables.participants, tables.by), tables.time_course
    drawn = {
        measure.name: figures.group_means(measure, rows, people[people["measure"] == measure.name], by)
        for measure, rows in results.items()
    }
    course = _grouped(course, tables.by)
    if course["mean"].notna().any():
        drawn["time_course"] = figures.time_courses(course, groups, analysis.bin)
        if 1 < len(groups) <= len(figures.COLOURS) and course["mean"][course["area"] == "target"].notna().any():
            drawn["time_course_target"] = figures.target_courses(course, groups, analysis.bin, by)
    return drawn


def _of_recordings(findings: Sequence[Findings], damaged: int) -> Iterator[str]:
    of_all = f"of {counted(count_recordings(findings) + damaged, 'recording')}"
    broken = [one for one in findings if not one.pictures]
    if broken or damaged:
        names = list(dict.fromkeys(str(one.quality["recording"]) for one in broken))
        names += [f"{counted(damaged, 'damaged sitting')}, named below"] if damaged else []
        yield f"{count_recordings(broken) + damaged} {of_all} could not be read: {listed(names, most=5)}."
    read = (one for one in findings if one.pictures)
    poor = [one for one in read if one.quality["problems"] or one.quality["valid_share_in_trials"] < LEAST_VALID]
    if poor:
        yield (
            f"{count_recordings(poor)} {of_all} had a problem, or under {LEAST_VALID:.0%} of valid time in the trials; "
            "see Data quality."
        )
    if unsure := [one for one in findings if any(row["owner"] == "unknown" for row in one.gestures or ())]:
        yield (
            f"In {count_recordings(unsure)} {of_all}, some gestures may or may not be the participant's, so the "
            "measures that they could change are empty; gestures.csv lists them."
        )
    if unlike := differences(findings):
        yield f"The recordings were not all made alike. They differ in {listed(unlike)}."


def _of_latencies(tables: Tables, analysis: Analysis) -> Iterator[str]:
    groups = _grouped(tables.measures, tables.by).groupby("group", sort=False)
    looks = {str(group): FirstLooks.of(rows) for group, rows in groups}
    if unsure := [
        f"{group} ({own.unknown} of {own.total})"
        for group, own in looks.items()
        if own.unknown and own.unknown >= MOST_UNKNOWN * own.total
    ]:
        yield (
            f"The first look of many included trials is not known, in: {listed(unsure, most=5)}. "
            "They have no latency; the column “missing_because” of measures.csv says why."
        )
    ends = _grouped(tables.time_course, tables.by).groupby("group")["time_s"].max() + analysis.bin
    latencies = _grouped(tables.summary, tables.by).query("measure == 'first_look_s'").set_index("group")["mean"]
    if early := [str(group) for group, end in ends.items() if end < latencies[group]]:
        yield (
            f"The time course ends before the mean latency, and so misses most looks, in: {listed(early, most=5)}. "
            "That comes of trials that end on the look: let every trial run for the same time. --min-running 0 draws "
            "the rest, but from the slower trials alone."
        )


def _of_trials(tables: Tables, exclusions: Mapping[str, Counter[str]]) -> Iterator[str]:
    counts = count_reasons(tables.measures)
    if counts[INCLUDED] < counts.total() / 2:
        yield f"Most trials are excluded: {counts.total() - counts[INCLUDED]} of {counts.total()}."
    elif thin := [group for group, own in exclusions.items() if own[INCLUDED] < own.total() / 2]:
        yield f"Most trials are excluded in: {listed(thin, most=5)}."

    people = _grouped(tables.participants.dropna(subset="mean"), tables.by)
    left = set(people["participant"])
    if len(left) == 1:
        yield "The results are those of one participant, so they have no intervals and say nothing about others."
    elif alone := [str(group) for group, rows in people.groupby("group") if rows["participant"].nunique() == 1]:
        yield f"There is only one participant, and so no interval, in: {listed(alone, most=5)}."
    if left and (lost := [code for code in tables.measures["participant"].unique() if code not in left]):
        yield f"No trial is included from {counted(len(lost), 'participant')}: {listed(lost, most=5)}."


def _setting_in_words(value: object) -> str:
    if isinstance(value, list | tuple):
        return ", ".join(map(str, value)) or "none"
    return ("on" if value else "off") if isinstance(value, bool) else str(value)


def _ticks(duration: float) -> list[float]:
    return [time for time in MaxNLocator(8, steps=[1, 2, 5, 10]).tick_values(0, duration) if time <= duration]


def _page(**values: object) -> str:
    pages = Environment(loader=FileSystemLoader(Path(__file__).parent), autoescape=True, undefined=StrictUndefined)
    pages.tests["known"] = pd.notna
    pages.filters["base64"] = lambda text: base64.b64encode(text.encode()).decode()
    pages.filters["in_words"] = state_in_words
    return pages.get_template("report.html").render(counted=counted, ticks=_ticks, **values)


def _agreement(findings: Sequence[Findings]) -> dict[str, object]:
    confusion = confusion_of(findings)
    return {
        "confusion": confusion,
        "kappa": coding.kappa(confusion),
        "coded": sorted({label for label, _ in confusion}),
        "read": sorted({label for _, label in confusion}),
        "step": coding.STEP,
    }


def write_report(
    folder: Path,
    tables: Tables,
    findings: Sequence[Findings],
    provenance: Mapping[str, Any],
    analysis: Analysis,
    sitting_notes: Sequence[Row] = (),
) -> list[str]:
    """Writes report.html, methods.md and figures/*.svg. Gives a note for each file that had to be left as it is."""
    exclusions = _exclusions(tables)
    groups, counts = list(exclusions), count_reasons(tables.measures)
    damaged, looks = provenance.get("damaged", 0), FirstLooks.of(tables.measures)
    main = MAIN_MEASURES + (MAIN_HAND_MEASURES if has_hands(findings) else ())
    results = _results(tables, groups, main)
    drawn, methods = _figures(tables, results, groups, analysis), methods_of(tables, findings, analysis, damaged)

    files = {"methods.md": methods.as_markdown()} | {file: drawn.get(name) for file, name in FIGURE_FILES.items()}
    kept = [
        f"{name} holds somebody's own work, so it was left as it is and may be out of date; move it and run again."
        for name, text in files.items()
        if not renew(folder / name, text)
    ]
    page = _page(
        warnings=[
            *_of_recordings(findings, damaged),
            *_of_trials(tables, exclusions),
            *_of_latencies(tables, analysis),
            *kept,
        ],
        recordings=count_recordings(findings) + damaged,
        first_looks=first_looks_in_words(looks) if looks.total else "",
        notes=provenance.get("notes"),
        participants=tables.measures["participant"].nunique(),
        trials=counts.total(),
        included=counts[INCLUDED],
        by=", ".join(tables.by),
        analysis=analysis,
        results=[(measure, rows.to_dict("records")) for measure, rows in results.items()],
        unknown=[measure.title for measure in main if measure not in results],
        figures=drawn,
        has_too_many_groups=len(groups) > figures.MOST_GROUPS,
        exclusions=exclusions,
        reasons={
            reason: reason_in_words(reason, analysis)
            for reason in REASONS
            if any(own[reason] for own in exclusions.values())
        },
        findings=findings,
        least_valid=LEAST_VALID,
        lost=STATES[len(VALID) :],
        checks=checks_of(findings),
        sitting_notes=sitting_notes,
        methods=methods,
        settings={name: _setting_in_words(value) for name, value in provenance["settings"].items()},
        **_agreement(findings),
    )
    with replacing(folder / REPORT) as scratch:
        scratch.write_text(page, "utf-8")
    return kept
