# All objects. The robot and people's faces are targets too, and are in GazeEstimateArray.

std_msgs/Header header  # the workspace's frame
Target[] targets
