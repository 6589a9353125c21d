# An object as the pipeline knows it now.

string id                   # empty for an unnamed thing, which gaze/targets never holds
string group                # if not empty, a look at it is called this
geometry_msgs/Pose pose     # of its centre [m]
geometry_msgs/Vector3 size  # along its own axes [m]
float64 doubt               # standard deviation of its position [m]; it grows while the object is hidden
bool by_sight               # whether the robot's own camera placed it
float64 confidence 1.0      # the probability that the thing in this place is what it is called
