"""The pipeline's problems, worded for somebody who has the console and no terminal."""

from nico_gaze.defaults import Word
from nico_gaze.monitoring.verdict import Level, Verdict
from nico_gaze.problems import Cause, Problem


class Need(Word):
    CAMERAS = "Cameras"
    FACE = "Face size"
    LIGHT = "Light"
    GEOMETRY = "Geometry"
    OBJECTS = "Objects"
    CLOCK = "Clock"
    DISK = "Disk"


SET_UP = "Lay the sheet on the table, and save the lab under Set-up."
ASK = "Ask whoever runs the robot"
RED, AMBER = Level.RED, Level.AMBER

# The causes that are left out are about people, and show beside them, or they are past.
ADVICE: dict[Cause, tuple[Need, Level, str, str]] = {
    Cause.NO_WORKSPACE: (Need.GEOMETRY, RED, "The lab is not set up.", SET_UP),
    Cause.GUESSED_LENS: (Need.GEOMETRY, RED, "The {camera} camera's lens is not measured.", SET_UP),
    Cause.NO_FIXED_POSE: (Need.GEOMETRY, RED, "The {camera} camera's place is not measured.", SET_UP),
    Cause.NOMINAL_LENS: (Need.GEOMETRY, AMBER, "The lens was measured on another camera.", SET_UP),
    Cause.NOMINAL_POSES: (Need.GEOMETRY, AMBER, "The cameras' places come from a drawing.", SET_UP),
    Cause.NO_JOINTS: (
        Need.GEOMETRY, RED, "The neck's angles are not known.", f"{ASK} to publish the joints {{detail}}."
    ),
    Cause.NO_TRANSFORM: (
        Need.GEOMETRY, RED, "The {camera} camera's place is not known.", f"{ASK} to publish TF {{detail}}."
    ),
    Cause.NO_ROBOT: (
        Need.GEOMETRY, AMBER, "Looks at the robot cannot be told.", f"{ASK} to publish TF {{detail}}."
    ),
    Cause.WRONG_ZOOM: (
        Need.GEOMETRY,
        RED,
        "The pictures do not fit the lab.",
        "Check each camera's zoom, and that left and right are not swapped. Or save the lab again under Set-up.",
    ),
    Cause.NOT_UPRIGHT: (
        Need.GEOMETRY, RED, "The person comes out upside down or on their side.", f"Turn the camera upright. {SET_UP}"
    ),
    Cause.POSE_LOST: (
        Need.GEOMETRY,
        RED,
        "The {camera} camera is covered, or has been turned too far.",
        "Uncover it or turn it back. Or save the lab again under Set-up.",
    ),
    Cause.POSE_UNSURE: (
        Need.GEOMETRY, AMBER, "The {camera} camera does not recognise the room.", f"Clear its view. Or else: {SET_UP}"
    ),
    Cause.MOVED: (
        Need.GEOMETRY,
        AMBER,
        "The {camera} camera has moved by {detail}; that is allowed for.",
        "Before the next participant, save the lab again under Set-up.",
    ),
    Cause.ZOOMED: (
        Need.GEOMETRY,
        AMBER,
        "The {camera} camera's zoom has changed; that is allowed for.",
        "Set the zoom back, or save the lab again under Set-up.",
    ),
    Cause.SHEET_DRIFT: (
        Need.GEOMETRY,
        AMBER,
        "By the sheet, the lab has drifted by {detail}.",
        "If the sheet lies where it lay at the set-up, save the lab again under Set-up.",
    ),
    Cause.ONE_EYE: (
        Need.CAMERAS, AMBER, "Only one of the two cameras is in use.", "Check the other camera and its cable."
    ),
    Cause.EYES_DISAGREE: (
        Need.CAMERAS, AMBER, "The two cameras show different moments.", "Check that neither is frozen or late."
    ),
    Cause.UNFINISHED: (Need.CAMERAS, AMBER, "Pictures are missing: {detail}.", "Check the camera, or the file."),
    Cause.OTHER_WEIGHTS: (
        Need.FACE, AMBER, "The person's profile was made with another model, and is not used.", "Make a new profile."
    ),
    Cause.UNCHECKED_PLACES: (
        Need.OBJECTS, RED, "The objects' places may have shifted.", "Under Set-up, check that each has its ring."
    ),
    Cause.NO_DETECTOR: (
        Need.OBJECTS, RED, "No object can be found by sight.", "Click each to give it a fixed place. Or: {detail}."
    ),
    Cause.BAD_REPORT: (Need.OBJECTS, AMBER, "{detail}.", f"{ASK} to mend the program that reports objects."),
    Cause.LATE_FRAME: (
        Need.CLOCK, AMBER, "Pictures come out of order, and are dropped.", f"{ASK} to check the camera's time stamps."
    ),
    Cause.TIME_JUMPED: (
        Need.CLOCK,
        AMBER,
        "The camera's clock jumped by {detail} s.",
        "Repeat the trial, if one was going on. If it happens again, have the camera's clock checked.",
    ),
    Cause.OTHER_CLOCK: (
        Need.CLOCK, AMBER, "The pictures' time stamps {detail}.", f"{ASK} to synchronise the computers' clocks."
    ),
    Cause.UNSTEADY_STAMPS: (
        Need.CLOCK,
        AMBER,
        "The pictures' time stamps are unsteady, so their arrival stands in.",
        f"{ASK} to check the camera's driver.",
    ),
    Cause.NOT_RECORDED: (Need.DISK, RED, "The recording is not being written.", "{detail}."),
    Cause.VIDEO_BEHIND: (
        Need.DISK,
        AMBER,
        "Pictures are left out of the video; the results are whole.",
        "Close other programs, or record without video.",
    ),
}  # fmt: skip


def verdict_of(problem: Problem) -> tuple[Need, Verdict] | None:
    if problem.cause not in ADVICE:
        return None
    need, level, *texts = ADVICE[problem.cause]
    finding, advice = (text.format(camera=problem.camera, detail=problem.detail) for text in texts)
    return need, Verdict(level, finding, advice)
