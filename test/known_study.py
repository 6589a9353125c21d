"""An invented study with a known effect. It begins at the timelines, so that a large one takes little time."""

from dataclasses import asdict
from datetime import datetime, timezone
from itertools import pairwise
from pathlib import Path

import numpy as np
from studies import POINTS, WORKSPACE
from support import DEMO

from nico_gaze.analysis import study
from nico_gaze.analysis.looks import Look, SharedLook
from nico_gaze.analysis.options import Analysis
from nico_gaze.analysis.provenance import provenance_of
from nico_gaze.analysis.report import write_report
from nico_gaze.analysis.sessions import sessions_of
from nico_gaze.analysis.timeline import Stretch, Timeline
from nico_gaze.analysis.trial_table import Recording, Trial
from nico_gaze.recording.layout import Check, CheckedLook, SetupChange
from nico_gaze.recording.sitting import Sitting
from nico_gaze.settings import Settings

EFFECT = 0.3  # seconds by which each condition's latency is longer than that of the one before
OBJECTS = [thing.id for thing in WORKSPACE.objects]
STATES = {"shut": "eyes_hidden", "away": "elsewhere"}


def made_with(weights="default 0123abcd", **settings):
    return {"nico_gaze": "0.1.7", "weights": weights, "settings": asdict(Settings(**settings))}


def check(name, accuracy):
    angles = {"accuracy_deg": accuracy, "precision_rms_deg": accuracy and 0.2, "precision_sd_deg": accuracy and 0.5}
    looks = [CheckedLook(target="mug", time=0, seen=accuracy is not None, right=True)]
    return Check(time=0, name=name, right_share=1, looks=looks, accuracy_cm=accuracy and 2 * accuracy, **angles)


def sitting(name, *checks, lab=DEMO, made=None):
    setups = [SetupChange(time=0, lab=str(lab), made_with=made or made_with())]
    return Sitting(Path(name), datetime.now(timezone.utc), True, [], setups, list(checks))


def _timeline(onsets, random):
    """`onsets` are the times at which each look begins, and then the recording's end."""
    timeline = Timeline(people=1, targets=set(OBJECTS), period=0.05, robot_had_a_target=True)
    timeline.log.duration, timeline.log.places = onsets[-1][0], {name: POINTS[name] for name in OBJECTS}
    for (start, look), (end, _) in pairwise(onsets):
        judged = frozenset(() if look == "shut" else [*OBJECTS, "robot"])
        timeline.stretches.append(Stretch(STATES.get(look, "on_target"), start, end, judged))
        if look not in STATES:
            timeline.looks.append(Look(1, look, start, end - start))
        if look in OBJECTS:
            timeline.log.add_table_time(POINTS[look] + random.normal(0, 0.02, 3), end - start)
    return timeline


def person(code, conditions=("gaze", "voice"), trials=12, length=4, shut=(), recorded=None, has_table=True):
    """One participant's findings. Their eyes are shut in the trials whose numbers are in `shut`."""
    random = np.random.default_rng(list(code.encode()))
    own_latency, onsets, rows, shared = random.uniform(0.5, 0.8), [], [], []
    for number in range(trials):
        start, level = number * length, number % len(conditions)
        target, other = map(str, random.choice(OBJECTS, 2, replace=False))
        more = {"condition": conditions[level]}
        rows.append(Trial(number, code, Recording(Path(code)), code, str(number + 1), target, start, length, more))
        first = start + own_latency + EFFECT * level + random.uniform(-0.15, 0.15)
        last = first + random.uniform(0.5, 0.8) * (start + length - first)
        if number in shut:
            onsets.append((start, "shut"))
            continue
        glance = [(first - 0.2, other)] if random.random() < 0.2 else []
        onsets += [(start, "robot"), *glance, (first, target), (last, str(random.choice([other, "away", "robot"])))]
        shared.append(SharedLook(1, target, first, last, "robot", first - start))
    timeline = _timeline([*onsets, (trials * length, "")], random)
    timeline.shared, timeline.sitting = shared, recorded
    timeline.made_with = recorded.setups[0].made_with if recorded else None
    (session,) = sessions_of(rows, 0.0, ())
    return study.of_timeline(session, timeline, WORKSPACE if has_table else None, [], [], Analysis())


def broken(code):
    trial = Trial(0, code, Recording(Path(code)), f"{code}.mp4", "1", "robot", 0, 1, {"condition": "gaze"})
    return study.of_broken(*sessions_of([trial], 0.0, ()), "not a readable video")


def write_study(folder, findings, by=("condition",), **more):
    """Gives what `write_report` does."""
    analysis = Analysis(by=by)
    provenance = provenance_of({}, {str(place): one.made_with for place, one in enumerate(findings) if one.pictures})
    tables = study.write_tables(folder, findings, analysis)
    return write_report(folder, tables, findings, provenance | more, analysis)
