"""The names that both the nodes and `GazeClient` use."""

WAIT_FOR_LOOK = "gaze/wait_for_look"
LOOK_AT = "gaze/look_at"
HINT = "gaze/hint"
ROBOT_TARGET = "gaze/robot_target"
TARGETS = "gaze/targets"
SIGHTED = "gaze/sighted_targets"
UNNAMED = "gaze/unnamed_things"
