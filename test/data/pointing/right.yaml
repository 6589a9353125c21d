version: 1
image_width: 1920
image_height: 1080
camera_matrix:
  rows: 3
  cols: 3
  data: [884.107, 0.0, 959.694, 0.0, 882.64, 547.897, 0.0, 0.0, 1.0]
distortion_model: equidistant
distortion_coefficients:
  rows: 1
  cols: 4
  data: [0.010946, -0.042033, 0.033857, -0.009799]
camera_name: camera
rectification_matrix:
  rows: 3
  cols: 3
  data: [1.0, 0.0, 0.0, 0.0, 1.0, 0.0, 0.0, 0.0, 1.0]
projection_matrix:
  rows: 3
  cols: 4
  data: [884.107, 0.0, 959.694, 0.0, 0.0, 882.64, 547.897, 0.0, 0.0, 0.0, 1.0, 0.0]
