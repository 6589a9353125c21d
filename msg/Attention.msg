# What one person looks at. Geometry is in the enclosing message's frame.

uint32 id                        # the person's, as in GazeEstimate
string state                     # on_target, ambiguous, elsewhere, eyes_hidden or unknown
string target                    # an object's id, a group, "robot", person_<id>, or empty; `state` then says why
float64 probability              # of that answer [0 to 1]; 0 where there is no table result
string[] targets                 # every object's id, "robot", and "" for nothing; empty with no table result
float64[] probabilities          # one for each of them, summing to 1
float64 dwell_time               # for which the target has been the same [s]
bool eye_contact                 # whether the target is the robot
bool on_table                    # whether the gaze meets the table; if not, the next two are zero
geometry_msgs/Point table_point  # where it does [m]
float64[4] table_covariance      # of that point: xx, xy, yx, yy [m^2]
bool on_flat_target              # whether the target is flat, such as a tablet; if not, the next is zero
float64[2] target_point          # x and y on it, from its centre and along its own axes [m]
bool primary                     # as in GazeEstimate
string participant               # as in GazeEstimate
string identity                  # as in GazeEstimate
