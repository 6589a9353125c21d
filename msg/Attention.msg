# What one person looks at. Geometry is in the enclosing message's frame.

uint32 id                        # the person's, as in GazeEstimate
string state                     # on_target, ambiguous, elsewhere, eyes_hidden or unknown
string target                    # an object's id, "robot", or empty; `state` then says why
float64 probability              # of that answer [0 to 1]; 0 where there is no table result
string[] targets                 # every object's id, "robot", and "" for nothing; empty with no table result
float64[] probabilities          # one for each of them, summing to 1
float64 dwell_time               # for which the target has been the same [s]
bool eye_contact                 # whether the target is the robot
bool on_table                    # whether the gaze meets the table; if not, the next two are zero
geometry_msgs/Point table_point  # where it does [m]
float64[4] table_covariance      # of that point: xx, xy, yx, yy [m^2]
