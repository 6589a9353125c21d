# One person's gaze. Points, directions and poses are in header.frame_id.

std_msgs/Header header           # the image's stamp; the workspace's frame, or else the camera's optical frame
uint32 id                        # stays the same, also when the person comes back
geometry_msgs/Point origin       # between the eyeball centres [m]
geometry_msgs/Vector3 direction  # of the gaze [unit vector]
geometry_msgs/Vector3 uncorrected_direction  # the same, before this person's own bias is taken out
float64 yaw                      # from the line to the camera, toward image right [rad]
float64 pitch                    # from the line to the camera, upward [rad]
float64 sigma                    # the root mean square of the next two [rad]
float64 sigma_yaw                # standard deviation of the direction, toward the sides of the head [rad]
float64 sigma_pitch              # and toward the top of the head [rad]
geometry_msgs/Pose head_pose     # at the origin [m]: x forward, y to the person's left, z up
float64[9] origin_covariance     # row-major [m^2]
bool eyes_usable                 # false when they are shut or hidden; the direction is then the head's
float64 eye_pixels               # between the pupils in the raw image, if the face were frontal [pixels]
float64 eye_distance             # between the pupils as measured in stereo [m]; 0 if never measured
bool calibration_fits            # false if the zoom or the stereo measurement is impossible: no table result
bool personalised                # whether a profile or a prompted look has been applied
float64 calibration              # how much of the doubt about their own bias is gone [0 to 1]
bool primary                     # false for all while the seat is empty, or the participant is away
string participant               # the code under which they are locked
string identity                  # under a lock: participant, unconfirmed (may be them) or other; else empty
float64 eye_share 1.0            # of the direction that was read from the eyes; the rest is the head's [0 to 1]
uint32 fixation                  # counts the rests of their gaze
float64 fixation_length          # of the present one so far [s]
bool blinking                    # whether the lids are falling, shut or rising
string[] targets                 # as in Attention; a program of your own may leave this and the next empty
float64[] probabilities          # one for each of them
