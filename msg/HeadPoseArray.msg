# The heads at one moment. Their distances assume faces of average size.

std_msgs/Header header  # the first view's
CameraHeads[] views     # one for each camera, the left first
float64 age             # seconds since its image reached the first stage; a program of your own may leave it 0
CameraCorrection[] corrections  # empty while the files and the joints hold
