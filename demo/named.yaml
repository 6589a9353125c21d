# The demo's workspace, with the balls found by name in place of their positions.
version: 1
table:
  center: [0.38, 0.0]
  size: [0.76, 1.2]
named_objects:
- {id: red_ball, looks_like: red ball}
- {id: green_ball, looks_like: green ball}
- {id: blue_ball, looks_like: blue ball}
- {id: yellow_ball, looks_like: yellow ball}
- {id: white_ball, looks_like: white ball}
- {id: purple_ball, looks_like: purple ball}
cameras:
  left:
    position: [0.103088, 0.024433, 0.343182]
    orientation: [-0.5579936, 0.6064982, -0.4168223, 0.383487]
  right:
    position: [0.097267, -0.045325, 0.343182]
    orientation: [-0.5579936, 0.6064982, -0.4168223, 0.383487]
