# NICO with a moving head, in the Bratislava convention. Copy this file and add your objects.
# The table top is z = 0; the origin of the robot's model lies 0.054 m below it.
version: 1
nominal: true  # remove once you have measured the table and the cameras
frame: table
table:
  center: [0.26, 0.0]
  size: [0.6, 0.9]
objects: []
# - id: red_cube
#   position: [0.4, 0.2, 0.025]
#   size: [0.05, 0.05, 0.05]
neck:
  yaw_joint: head_z
  pitch_joint: head_y
  positive_yaw: left
  positive_pitch: up
  pitch_limits: [-0.87, 0.43]  # radians; the joint goes from -50 to 25 degrees
  base:
    position: [-0.025, 0.0, 0.176]
    orientation: [0.0, 0.0, 0.0, 1.0]
  pitch_origin: [0.0, 0.0, 0.105]
  cameras:
    left:
      position: [0.1, 0.035, 0.09]
      orientation: [-0.5, 0.5, -0.5, 0.5]
    right:
      position: [0.1, -0.035, 0.09]
      orientation: [-0.5, 0.5, -0.5, 0.5]
