# The faces in one image.

std_msgs/Header header  # the image's stamp and the camera's optical frame
string camera           # "left" or "right"
string lens_trust       # "calibrated", "nominal" (another camera's) or "assumed" (a guess)
bool fresh              # in stereo: true if the image differs from the last, as a frozen camera's does not
Face[] faces            # empty when nobody is seen
