"""Why a result is missing or doubtful, with the fix. Diagnostics, `doctor` and `run` all word it from here."""

from dataclasses import dataclass
from enum import Enum


class Cause(Enum):
    """A setting is named as its ROS parameter and, in brackets, as the command line's option."""

    GUESSED_LENS = (
        "no calibration for the {camera} camera: assuming {detail}, and giving no table result; "
        "set camera_file (--camera) and in stereo right_camera_file (--right-camera), or publish CameraInfo"
    )
    NOMINAL_LENS = "nominal calibration: the lens file is another camera's; run `nico-gaze setup` on this one"
    NOMINAL_POSES = "nominal calibration: the workspace's poses are a drawing's; run `nico-gaze setup`"
    NO_WORKSPACE = (
        "no workspace, so gaze is in the camera's frame and there is no table result; set workspace_file (--workspace)"
    )
    NO_FIXED_POSE = "no pose for the {camera} camera, so no table result from it: add it to the workspace's `cameras`"
    NO_JOINTS = (
        "no pose for the {camera} camera at the image's stamp, so no table result from it: publish {detail} in radians "
        "on joint_topic (--joint-topic, or --joints for a file), stamped by the camera's clock, or set neck_degrees "
        "(--neck-degrees); joints at a low rate place the cameras only while the neck is still"
    )
    NO_TRANSFORM = (
        "no pose for the {camera} camera at the image's stamp, so no table result from it: publish TF {detail}, "
        "or give the workspace poses"
    )
    NO_ROBOT = "no pose for the robot's face, so no eye contact: publish TF {detail}"
    WRONG_ZOOM = (
        "the images do not fit the calibration{detail}, so no table result: set each camera to the zoom of its "
        "calibration, and in stereo check that left and right are not swapped, and show the same moment"
    )
    MOVED = "the {camera} camera has moved by {detail} since it was calibrated; that is followed by sight"
    ZOOMED = "the {camera} camera's zoom is {detail} times that of its calibration; that is followed by sight"
    POSE_LOST = (
        "the {camera} camera is covered, or has been turned or zoomed too far, so no table result from it: {detail}"
    )
    POSE_UNSURE = (
        "the {camera} camera does not recognise the room, so its pose is unsure and fewer looks get a name: {detail}"
    )
    SHEET_DRIFT = (
        "by the sheet, the lab has drifted by {detail}; if the sheet lies where it lay at the set-up, "
        "run `nico-gaze setup` again"
    )
    ONE_EYE = "one eye only: the other is silent, or their stamps are over 50 ms apart; stamp both from one clock"
    SMALL_FACE = "face too small (under 25 px between the pupils): raise the resolution, or sit closer"
    EYES_DISAGREE = (
        "the two cameras show different moments, so they are not combined; check that neither is frozen or late"
    )
    NOT_UPRIGHT = (
        "the person comes out upside down or on their side, so no table result: the image is turned, or the "
        "camera's pose is wrong; turn the image upright, or run `nico-gaze setup`"
    )
    OTHER_WEIGHTS = "the profile was made with other gaze weights than `{detail}`, so it is not used; calibrate again"
    LATE_FRAME = "a frame was dropped, because its stamp is out of order; check how the camera's driver stamps them"
    UNSTEADY_STAMPS = (
        "the images' stamps step to and fro or stand still, so the times of their arrival stand in; mend the "
        "camera's driver, or set clock (--clock) to arrival"
    )
    TIME_JUMPED = "the images' stamps jumped by {detail} s, so all looks were ended there"
    OTHER_CLOCK = (
        "the images' stamps {detail}, so latencies and markers go by the arrival; synchronise the camera's clock "
        "or set use_sim_time, or if the images really take so long, set clock (--clock) to camera"
    )
    UNCONFIRMED = (
        "unconfirmed: the participant is away, and person {detail} is not recognised as them; if it is them, call "
        "gaze/confirm_participant (--confirm-at)"
    )
    PICTURE = "a face that has never moved is taken for a picture, and left out"
    STILL_PARTICIPANT = (
        "the participant's face has never moved, unlike another; if it is a picture, call gaze/set_participant "
        "with the right id, or give the workspace a seat"
    )
    UNFINISHED = "unfinished recording, or lost images: {detail}"
    NOT_RECORDED = "the recording is not being written: {detail}"
    VIDEO_BEHIND = (
        "pictures are left out of the recording's video, because the processor or the disk is too slow; the results "
        "are whole"
    )
    AS_RECORDED = "when it was recorded: {detail}"
    UNCHECKED_PLACES = "the lab was saved again with its sheet lying otherwise; check the fixed places of {detail}"
    NO_DETECTOR = "objects are not searched for: {detail}"
    BAD_REPORT = "{detail}"


@dataclass(frozen=True)
class Problem:
    cause: Cause
    camera: str = ""
    detail: str = ""

    @property
    def key(self) -> str:
        """The same for as long as it is the same problem, although its detail may change. Each loss is a new one."""
        if self.cause in (Cause.UNFINISHED, Cause.AS_RECORDED):
            return f"{self.cause.name} {self.detail}"
        return f"{self.cause.name} {self.camera}"

    @property
    def is_fault(self) -> bool:
        """Outside ROS, going without a workspace is a choice."""
        return self.cause is not Cause.NO_WORKSPACE

    def __str__(self) -> str:
        return str(self.cause.value).format(camera=self.camera, detail=self.detail)
