"""The experimenter's notes, as the rows of notes.csv."""

from collections.abc import Iterator, Sequence

from nico_gaze.analysis.rows import KEYS, Row
from nico_gaze.analysis.trial_table import Trial
from nico_gaze.recording.sitting import Sitting

NOTE_COLUMNS = (*KEYS, "time_s", "note")


def note_rows(name: str, sitting: Sitting, trials: Sequence[Trial]) -> Iterator[Row]:
    """`trials` are the sitting's. They say what the study calls its participants, whose codes a table may correct."""
    for note in sitting.notes:
        names = {trial.participant for trial in trials if note.participant in ("", trial.recorded_code)}
        participant = min(names) if len(names) == 1 else note.participant
        yield dict(zip(NOTE_COLUMNS, (participant, name, note.trial, note.time, note.text), strict=True))
