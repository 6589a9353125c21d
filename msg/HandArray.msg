# The hands in one processed frame.

std_msgs/Header header  # the image's stamp, and the same frame as in GazeEstimateArray
Hand[] hands            # empty when none is seen or the camera has stopped
