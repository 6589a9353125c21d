version: 1
table:
  center: [0.38, 0.0]
  size: [0.76, 1.2]
objects:
- id: green_ball
  position: [0.345, -0.01, 0.025]
- id: blue_ball
  position: [0.333, -0.223, 0.025]
- id: yellow_ball
  position: [0.567, 0.216, 0.025]
- id: white_ball
  position: [0.572, -0.005, 0.025]
- id: purple_ball
  position: [0.548, -0.211, 0.025]
neck:
  positive_pitch: down
  base:
    position: [-0.025, 0.0, 0.19]
    orientation: [0.0, 0.0, 0.0, 1.0]
  pitch_origin: [0.0, 0.0, 0.105]
  cameras:
    left:
      position: [0.1, 0.035, 0.09]
      orientation: [-0.5, 0.5, -0.5, 0.5]
    right:
      position: [0.1, -0.035, 0.09]
      orientation: [-0.5, 0.5, -0.5, 0.5]
