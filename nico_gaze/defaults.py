"""Names and values that the launch files need too. They run under ROS's Python, so this imports nothing."""

MAX_POSE_AGE = 0.1  # seconds between an image and the nearest reading of a neck that may be turning
JOINT_TOPIC = "/NICOL/joint_states"
NECK_JOINTS = ("head_z", "head_y")  # yaw and pitch
WORKSPACE_FRAME = "table"


def camera_frame(camera: str) -> str:
    """The name of a camera's optical frame, unless its driver gives one."""
    return f"{camera}_eye_optical"


def camera_topic(camera: str) -> str:
    return f"/nico/vision/{camera}"
