"""The eye tracking part of a paper's Methods. It says only what the data show, and lists the rest for the authors."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import PurePath
from typing import Any, NamedTuple

import pandas as pd

from nico_gaze import __version__
from nico_gaze.analysis import coding
from nico_gaze.analysis.counts import FirstLooks, count_reasons, count_recordings
from nico_gaze.analysis.exclusions import ANTICIPATION, INCLUDED, REASONS, TOO_LITTLE_VALID_TIME
from nico_gaze.analysis.findings import Findings, confusion_of
from nico_gaze.analysis.options import Analysis
from nico_gaze.analysis.tables import Tables
from nico_gaze.analysis.wording import counted, first_looks_in_words, listed, reason_in_words
from nico_gaze.errors import GazeError
from nico_gaze.geometry.camera_file import read_lenses
from nico_gaze.recording.layout import Check
from nico_gaze.recording.sitting import Sitting

GUIDELINE = (
    "Dunn, M. J., et al. (2024). Minimal reporting guideline for research involving eye tracking (2023 edition). "
    "Behavior Research Methods, 56(5), 4351-4357. doi:10.3758/s13428-023-02187-1"
)
NEVER_IN_THE_DATA = (
    "The cameras' make and model, and the robot that carried them.",
    "The participants' distance from the cameras, the targets' sizes and places, and any headrest.",
    "The room's lighting.",
    "Who the participants were, whether they wore glasses, and any who were left out before this analysis.",
    "Whether prompted looks, hints or saved profiles were used to calibrate the participants.",
    "The cue that a trial's start stands for, and any delay between the two.",
    "Your statistical models.",
)


class Missing(NamedTuple):
    """What the authors must add, because these data do not show it."""

    item: str


Said = Iterator[str | Missing]


@dataclass(frozen=True)
class Methods:
    paragraph: str
    to_add: list[str]

    def as_markdown(self) -> str:
        items = "".join(f"- {_escaped(item)}\n" for item in self.to_add)
        return (
            f"# Methods\n\n{_escaped(self.paragraph)}\n\n"
            f"## For the authors to add\n\nThis analysis could not tell these:\n\n{items}\n"
            f"## Reporting guideline\n\n{GUIDELINE}\n"
        )


def _escaped(text: str) -> str:
    """Markdown gives no meaning to an underscore inside a word."""
    return re.sub(r"[\\`*\[\]<>&|~$]|(?<![^\W_])_|_(?![^\W_])", r"\\\g<0>", " ".join(text.split()))


def _range(values: Iterable[float], unit: str = "", form: str = "g") -> str:
    numbers = list(values)
    low, high = format(min(numbers), form), format(max(numbers), form)
    return f"{low}{unit}" if low == high else f"{low} to {high}{unit}"


def _mean_and_range(values: Iterable[float | None], unit: str, form: str = ".1f") -> str:
    """Empty if none is known."""
    known = pd.Series(list(values), dtype=float).dropna()
    if known.empty:
        return ""
    mean, spread = f"{known.mean():{form}}{unit}", _range(known, unit, form)
    return mean if mean == spread else f"{mean} on average (range {spread})"


def _recordings(findings: Iterable[Findings]) -> str:
    return counted(count_recordings(findings), "recording")


class _Sources:
    """What the recordings that could be read say about themselves."""

    def __init__(self, findings: Sequence[Findings]) -> None:
        self.read = [one for one in findings if one.pictures]
        self.made_with: list[Mapping[str, Any]] = []
        for one in self.read:
            changes = [setup.made_with for setup in one.sitting.setups] if one.sitting else []
            is_as_recorded = changes and (not one.made_with or one.made_with in changes)  # or else it was read anew
            self.made_with += changes if is_as_recorded else [one.made_with or {}]

    def values(self, name: str) -> list[Any]:
        """The distinct values of an entry or a setting. Empty unless every recording gives it."""
        values = [{**(one.get("settings") or {}), **one}.get(name) for one in self.made_with]
        return [] if None in values else sorted(set(values))


def differences(findings: Sequence[Findings]) -> list[str]:
    """What was not the same throughout, of all that decides how a look or a gesture is named."""
    sources = _Sources(findings)
    sources.made_with = [one for one in sources.made_with if one]
    names = ("nico_gaze", "weights", "min_probability", "switch_time", "blink_time", "self_calibration", "second_pass")
    unlike = ["version" if name == "nico_gaze" else name for name in names if len(sources.values(name)) > 1]
    return unlike + ["hands"] * (len({one.gestures is None for one in sources.read}) > 1)


def _system(sources: _Sources) -> Said:
    versions, weights = sources.values("nico_gaze"), sources.values("weights")
    about = [f"version {listed(versions, 'or')}"] if versions else []
    about += [f"weights {listed([PurePath(name).name for name in weights], 'or')}"] if weights else []
    system = f"nico_gaze ({'; '.join(about)})" if about else "nico_gaze"
    yield (
        f"Gaze was estimated with {system}, a remote, video-based system "
        "in which a neural network reads the images of both eyes and the head's pose, without corneal reflections."
    )
    yield (
        "For each frame it gave one gaze ray for both eyes together, as an origin and a direction in three dimensions, "
        "and the target that was looked at."
    )
    if not versions or not weights:
        yield Missing("The version of nico_gaze and its weights: not every recording names them.")


def _cameras_of(sitting: Sitting | None) -> list[tuple[tuple[int, int], ...]]:
    """The image sizes of each set-up. Empty if one is not known."""
    if sitting is None:
        return []
    labs = [sitting.files(setup) for setup in sitting.setups]
    try:
        lenses = [read_lenses(lab.camera, lab.right_camera) for lab in dict.fromkeys(labs)]
    except GazeError:
        return []
    sizes = [tuple(lens.size for lens in each.values()) for each in lenses]
    return sizes if all(sizes) else []  # a lens that was only assumed has no file


def _cameras(sources: _Sources) -> Said:
    each = [_cameras_of(one.sitting) for one in sources.read]
    if not all(each):
        yield Missing("The number of cameras and their resolution.")
        return
    setups = [sizes for recording in each for sizes in recording]
    numbers = {len(sizes) for sizes in setups}
    cameras = "one or two cameras" if len(numbers) > 1 else "one camera" if 1 in numbers else "two cameras"
    sizes = [f"{width} x {height}" for width, height in sorted({size for sizes in setups for size in sizes})]
    yield f"The images came from {cameras} of {listed(sizes, 'or')} pixels."


def _rate(tables: Tables) -> Said:
    if rate := _mean_and_range(tables.quality["rate_hz"], " Hz"):
        yield f"The measured sampling rate was {rate}."
    else:
        yield Missing("The sampling rate.")


def _how_often(values: Sequence[bool]) -> str:
    return "" if all(values) else " in some recordings"


def _calibration(sources: _Sources) -> Said:
    learning, second_pass = sources.values("self_calibration"), sources.values("second_pass")
    if not learning:
        yield Missing("Whether self-calibration was on.")
    elif not any(learning):
        yield "Self-calibration was turned off."
    else:
        yield f"Self-calibration, which learns each participant's bias from their looks, was on{_how_often(learning)}."
        if any(second_pass):
            yield f"A second pass applied it from the first frame{_how_often(second_pass)}."


def checks_of(findings: Sequence[Findings]) -> list[tuple[Findings, Check]]:
    """Each once, though several participants may share a sitting."""
    sittings = {one.sitting.folder: (one, one.sitting) for one in reversed(findings) if one.sitting}
    return [(one, check) for one, sitting in reversed(sittings.values()) for check in sitting.checks]


def _checks(sources: _Sources) -> Said:
    named: dict[str, list[Check]] = defaultdict(list)
    checked = set()
    for one, check in checks_of(sources.read):
        named[check.name].append(check)
        if one.sitting and check.has_enough_looks:
            checked.add(one.sitting.folder)
    if not checked:
        yield Missing("Accuracy and precision: no check with prompted looks measured them.")
        return
    with_checks = [one for one in sources.read if one.sitting and one.sitting.folder in checked]
    is_anew = any(one.was_read_anew for one in with_checks)
    live = ", as measured live, before the videos were read anew" if is_anew else ""
    yield (
        f"Prompted looks at known targets, in {count_recordings(with_checks)} of {_recordings(sources.read)}, gave the "
        "accuracy (from a look's median direction to its target's centre) and the precision of the smoothed "
        f"gaze{live}."
    )
    for name, checks in named.items():
        seen = [check for check in checks if check.has_enough_looks]
        results = {
            "accuracy was": _mean_and_range((check.accuracy_deg for check in seen), "°"),
            "sample-to-sample RMS was": _mean_and_range((check.precision_rms_deg for check in seen), "°", ".2f"),
            "the standard deviation was": _mean_and_range((check.precision_sd_deg for check in seen), "°", ".2f"),
        }
        if seen:
            figures = listed([f"{what} {value}" for what, value in results.items() if value])
            yield f'In {counted(len(seen), "check")} named "{name}", {figures}.'
        if unseen := len(checks) - len(seen):
            yield f'Too few looks could be measured in {counted(unseen, "check")} named "{name}".'


def _data_loss(tables: Tables) -> Said:
    if loss := _mean_and_range(100 * (1 - tables.quality["valid_share_in_trials"].astype(float)), "%"):
        yield (
            "Data loss, the share of the trials' time with no usable gaze of the participant (as with shut or hidden "
            f"eyes, no face in view or missing frames), was {loss}."
        )


def _looks(sources: _Sources) -> Said:
    probability, switch, blink = map(sources.values, ("min_probability", "switch_time", "blink_time"))
    if probability and switch and blink:
        yield (
            "Gaze was smoothed within fixations. A look was counted once a target had been the likeliest for "
            f"{_range(switch, ' s')}, with a probability of at least {_range(probability)}, and was timed from its "
            f"onset; blinks of up to {_range(blink, ' s')} did not end it."
        )
    else:
        yield Missing("How a look was defined (min_probability, switch_time, blink_time): not every recording says.")


def _hands(sources: _Sources) -> Said:
    with_hands = [one for one in sources.read if one.gestures is not None]
    if not with_hands:
        return
    where = (
        ""
        if len(with_hands) == len(sources.read)
        else f" in {count_recordings(with_hands)} of {_recordings(sources.read)}"
    )
    yield (
        f"Hands were tracked{where} with the palm detector and hand landmark model of Google's MediaPipe. Pointing, "
        "reaching, touching and holding were counted while their object could be named. A hand without a known owner "
        "was taken for the participant's only while no face was in view."
    )
    yield Missing("How well the gestures agree with a human coder: the checks above are of gaze alone.")


def _robot(sources: _Sources) -> Said:
    still = [one for one in sources.read if one.sitting and not one.robot_had_a_target]
    if still and any(one.robot_had_a_target for one in sources.read):
        yield f"The robot looked at no target in {_recordings(still)}, where shared attention was 0."


def _coder(findings: Sequence[Findings]) -> Said:
    coded = [one for one in findings if one.confusion]
    if (kappa := coding.kappa(confusion_of(coded))) is not None:
        yield (
            f"Agreement with a coder's labels of {_recordings(coded)}, over the time in which the eyes "
            f"could be read, was Cohen's kappa = {kappa:.2f}."
        )
        yield Missing("Who coded the recordings, and how.")


def _unread(findings: Sequence[Findings], damaged: int) -> Said:
    if unread := count_recordings(one for one in findings if not one.pictures) + damaged:
        uncounted = f"; the trials of {damaged} of these are in none of the counts" if damaged else ""
        yield f"Of {counted(count_recordings(findings) + damaged, 'recording')}, {unread} could not be read{uncounted}."


def _exclusions(tables: Tables, analysis: Analysis) -> Said:
    """A rule that the user set is given even if it excluded nothing."""
    counts = count_reasons(tables.measures)
    total, kept = counts.total(), counts[INCLUDED]
    limits = {TOO_LITTLE_VALID_TIME: analysis.min_valid, ANTICIPATION: analysis.anticipation}
    rules = [
        f"{reason_in_words(reason, analysis)} ({counted(counts[reason], 'trial')})"
        for reason in REASONS
        if counts[reason] or limits.get(reason)
    ]
    if rules:
        yield f"A trial was excluded if {listed(rules, 'or')}."
    people = counted(tables.measures["participant"].nunique(), "participant")
    yield f"Of {counted(total, 'trial')} from {people}, {kept} ({kept / total:.1%}) remained."
    if total < len(tables.measures):
        yield "A trial with several targets was judged for each, and counts as remaining if it did for any."
    if (looks := FirstLooks.of(tables.measures)).total:
        yield first_looks_in_words(looks)


def _sample_sizes(known: pd.DataFrame, by: Sequence[str]) -> str:
    """Empty if no group has an interval. Each group's own is given, unless everybody is in every group."""
    total = known["participant"].nunique()
    sizes = {cells: rows["participant"].nunique() for cells, rows in known.groupby(list(by), sort=False)} if by else {}
    if max(sizes.values(), default=total) < 2:
        return ""
    each = [f"{size} for {'/'.join(cell or 'no value' for cell in cells)}" for cells, size in sizes.items()]
    return f"N = {total}" if set(sizes.values()) <= {total} else f"N = {total}: {listed(each)}"


def _statistics(tables: Tables, analysis: Analysis) -> Said:
    known = tables.participants.dropna(subset="mean")
    if known.empty:
        return
    factors = [name for name in tables.by if name != "participant"]
    groups = f" and each level of {listed(factors)}" if factors else ""
    yield (
        f"In nico_gaze {__version__}, each measure was averaged for each participant{groups}, "
        "over the included trials in which it was known."
    )
    if sizes := _sample_sizes(known, tables.by):
        yield f"Means and 95% confidence intervals (Student's t) were then taken over participants ({sizes})."
    if len(tables.time_course):
        yield (
            "The time course gives the share of the observed time on the target, the other objects and the robot, in "
            f"bins of {1000 * analysis.bin:g} ms from the trial's start, for as long as "
            f"{100 * analysis.min_running:g}% of a group's trials were still running."
        )


def methods_of(tables: Tables, findings: Sequence[Findings], analysis: Analysis, damaged: int = 0) -> Methods:
    """`damaged` counts the sittings that have no findings, because not even their trials could be read."""
    sources = _Sources(findings)
    if not sources.read:
        return Methods("No recording could be read.", list(NEVER_IN_THE_DATA))
    said = [
        *_system(sources),
        *_cameras(sources),
        *_rate(tables),
        *_calibration(sources),
        *_checks(sources),
        *_data_loss(tables),
        *_looks(sources),
        *_hands(sources),
        *_robot(sources),
        *_coder(findings),
        *_unread(findings, damaged),
        *_exclusions(tables, analysis),
        *_statistics(tables, analysis),
    ]
    missing = [one.item for one in said if isinstance(one, Missing)]
    return Methods(" ".join(one for one in said if isinstance(one, str)), [*missing, *NEVER_IN_THE_DATA])
