# What sight says of a camera, in place of its files and its joints.

string camera              # "left" or "right"
geometry_msgs/Pose pose    # of its optical frame, in the workspace's frame [m]
float64 zoom               # over that of its calibration
float64 position_sigma     # standard deviations, on top of the calibration's [m]
float64 orientation_sigma  # [rad]; pi while the pose is lost
float64 zoom_sigma         # as a share of the focal length
