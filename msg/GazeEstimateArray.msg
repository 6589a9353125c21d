# Everyone's gaze in one processed frame.

std_msgs/Header header    # the image's stamp, and the frame of all that follows
bool located              # true if that is the workspace's frame, false if it is a camera's
CameraPose[] cameras      # those whose pose is known
GazeEstimate[] estimates  # the primary person first; empty when nobody is seen
float64 age               # seconds since its image reached the first stage; a program of your own may leave it 0
CameraCorrection[] corrections  # empty while the files and the joints hold
