"""What an experimenter should be asked before a code is given, because a slip would mix up people in the results."""

from collections.abc import Collection

from nico_gaze.recording.status import RecordingStatus


def caution_about_code(code: str, locked: str, recorded: Collection[str], recording: RecordingStatus | None) -> str:
    """`locked` is the code until now, and `recorded` are those in the study's recordings. Empty if all is well."""
    if code in recorded:
        return f"{code} has been recorded before, and all of it will count as one person. Is this the same person?"
    if alike := [other for other in recorded if other.casefold() == code.casefold()]:
        return f"{alike[0]} has been recorded before. Is {code} another person?"
    if recording and recording.finished_trials and locked not in ("", code):
        return f"The trials so far stay those of {locked}. Is {code} another participant?"
    return ""
