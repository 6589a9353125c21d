version: 1
table:
  center: [0.42, 0.0]
  size: [0.84, 1.2]
objects:
- id: red_ball
  position: [0.395, 0.211, 0.025]
- id: green_ball
  position: [0.395, -0.004, 0.025]
- id: blue_ball
  position: [0.373, -0.233, 0.025]
- id: yellow_ball
  position: [0.565, 0.23, 0.025]
- id: white_ball
  position: [0.581, -0.015, 0.025]
- id: purple_ball
  position: [0.592, -0.231, 0.025]
cameras:
  left:
    position: [0.102004, 0.017214, 0.348838]
    orientation: [-0.5314078, 0.6127095, -0.4419171, 0.3832782]
  right:
    position: [0.092106, -0.052083, 0.348838]
    orientation: [-0.5314078, 0.6127095, -0.4419171, 0.3832782]
