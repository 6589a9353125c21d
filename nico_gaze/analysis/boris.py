"""The events that BORIS exports: aggregated, with one row a state, or tabular, with a START and a STOP row."""

from collections.abc import Iterator, Sequence
from pathlib import Path, PureWindowsPath

from nico_gaze.analysis.label import Label
from nico_gaze.defaults import as_name
from nico_gaze.errors import GazeError
from nico_gaze.media.csv_files import with_decimal_point

BEHAVIOR = "behavior"
OFFSET = "time offset (s)"  # BORIS adds it to the video's time
MEDIA_COLUMNS = ("media file name", "media file path", "media file")

Row = dict[str, str]  # by lower-case column


def labels_of(
    rows: list[Row], notes: Sequence[Sequence[str]], tier: str, participant: str, recording: Path | None
) -> list[Label]:
    """`notes` are the rows above the header. `tier` is a subject, a behavioural category or a behaviour."""
    above = {note[0].lower(): note[1] for note in notes if len(note) > 1}
    rows = [{OFFSET: above.get(OFFSET, "")} | {name: as_name(cell) for name, cell in row.items()} for row in rows]
    rows = _observation(rows, participant, recording)
    if recording:
        _check_played_first(rows, as_name(recording.stem))
    states = [row for row in rows if _kind(row) != "POINT"]
    if not states:
        raise GazeError("holds only point events; code each look as a state event")
    states = _of_tier(states, as_name(tier), participant)
    if "start (s)" in states[0]:
        return [_label(row, _seconds(row, "start (s)"), _seconds(row, "stop (s)")) for row in states]
    return list(_paired(states))


def _kind(row: Row) -> str:
    return (row.get("status") or row.get("behavior type", "")).upper()


def _values(rows: list[Row], column: str) -> list[str]:
    return list(dict.fromkeys(row.get(column, "") for row in rows))


def _observation(rows: list[Row], participant: str, recording: Path | None) -> list[Row]:
    """One file may hold a whole study's observations."""
    names = _values(rows, "observation id")
    if len(names) == 1:
        return rows
    named = [row for row in rows if row["observation id"] == participant]
    filmed = [row for row in rows if recording and _video_of(row) == as_name(recording.stem)]
    for chosen in (filmed, named):
        if len(_values(chosen, "observation id")) == 1:
            return chosen
    raise GazeError(f"holds the observations {', '.join(names[:12])}; export only that of `{participant}`")


def _video_of(row: Row) -> str:
    return PureWindowsPath(next(filter(None, map(row.get, MEDIA_COLUMNS)), "")).stem


def _check_played_first(rows: list[Row], video: str) -> None:
    """In an observation that plays several videos in a row, the time runs on from each into the next."""
    first = _video_of(min(rows, key=lambda row: _seconds(row, "start (s)" if "start (s)" in row else "time")))
    if video != first and video in map(_video_of, rows):
        raise GazeError(f"its times count from the video `{first}`; give `{video}` an observation of its own")


def _of_tier(rows: list[Row], tier: str, participant: str) -> list[Row]:
    columns = ("subject", "behavioral category", BEHAVIOR)
    if tier:
        rows = [row for row in rows if tier.casefold() in (row.get(column, "").casefold() for column in columns)]
        if not rows:
            raise GazeError(f"has no subject, category or behaviour `{tier}`, which --tier asks for")
    subjects = _values(rows, "subject")
    if len(subjects) == 1:
        return rows
    if participant not in subjects:
        raise GazeError(f"choose the participant with --tier from its subjects: {', '.join(subjects)}")
    return [row for row in rows if row["subject"] == participant]


def _seconds(row: Row, column: str) -> float:
    try:
        return float(with_decimal_point(row[column])) - float(with_decimal_point(row[OFFSET]) or 0)
    except (KeyError, ValueError) as error:
        raise GazeError(f"an event `{row[BEHAVIOR]}` needs plain seconds in `{column}` and `{OFFSET}`") from error


def _modifiers(row: Row) -> tuple[str, ...]:
    words = (word.strip() for name, cell in row.items() if name.startswith("modifier") for word in cell.split("|"))
    return tuple(word for word in words if word not in ("", "None"))


def _label(row: Row, start: float, end: float) -> Label:
    return Label(row[BEHAVIOR], start, end, _modifiers(row))


def _paired(rows: list[Row]) -> Iterator[Label]:
    starts: dict[tuple[str, ...], list[float]] = {}
    for row in rows:
        waiting, time = starts.setdefault((row[BEHAVIOR], *_modifiers(row)), []), _seconds(row, "time")
        if _kind(row) == "START":
            waiting.append(time)
        elif _kind(row) == "STOP" and waiting:
            yield _label(row, waiting.pop(0), time)
        else:
            raise GazeError(f"the event `{row[BEHAVIOR]}` at {row['time']} s is no START, nor the STOP of one")
    for (behaviour, *_), waiting in starts.items():
        if waiting:
            raise GazeError(f"the event `{behaviour}` at {waiting[0]:g} s has no STOP")
