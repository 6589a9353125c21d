# One hand, and what it means. Geometry is in the enclosing message's frame.

uint32 id                        # stays the same while it is in view
string gesture                   # pointing, reaching, touching, holding or resting; empty on gaze/seen_hands
string target                    # an object's id or a group; empty if it means nothing, or if it cannot be told what
float64 probability              # of `target`, or of nothing if that is empty [0 to 1]
uint32 person                    # whose it is, as in GazeEstimate; 0 if that cannot be told, as with no face in view
string[] targets                 # the ranking, the likeliest first, with "" for nothing; empty at rest
float64[] probabilities          # one for each of them
geometry_msgs/Point position     # of the middle of the palm [m]
geometry_msgs/Point fingertip    # of the index finger [m]
geometry_msgs/Vector3 direction  # of the index finger [unit vector]
geometry_msgs/Point[21] joints   # the wrist, then four for each finger from its base to its tip, the thumb first [m]
builtin_interfaces/Time stamp    # of the newest image that showed it; hands are not looked for in every one
geometry_msgs/Point viewpoint    # the camera that saw it [m]
float64 range_sigma              # standard deviation of its distance from there [m]
bool in_stereo                   # whether both cameras placed it
string carries                   # the id of an object that has left its place with this hand; else empty
