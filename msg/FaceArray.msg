# The faces at one moment.

std_msgs/Header header  # the first view's
CameraFaces[] views     # one for each camera, the left first
float64 age             # seconds since its image reached the first stage; a program of your own may leave it 0
CameraCorrection[] corrections  # empty while the files and the joints hold
