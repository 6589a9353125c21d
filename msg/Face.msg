# One face in one camera's image. Geometry is in that camera's optical frame.

uint32 track_id                             # stable within this camera; people's ids are given later
uint32 former_track_id                      # that it had until it was recognised as an earlier face; else 0
float64 score                               # how sure the face model is of its landmarks [0 to 1]
float32[] landmarks                         # x y z of 468 points; no unit, the face is about 1 away
uint8[] strip                               # BGR picture across the eyes, row by row, as the gaze model asks for it
uint32 strip_width                          # [pixels]
uint32 strip_height                         # [pixels]
float64 strip_scale                         # for a face of average size [pixels/m]
geometry_msgs/Quaternion strip_orientation  # of the virtual pinhole camera that sees the strip
float64 strip_focal                         # its focal length [pixels]
float64 eye_pixels                          # between the pupils in the raw image, if the face were frontal [pixels]
float64[4] eye_places                       # x y of each eye in the raw image, the image-left first [0 to 1]
float64 blockiness                          # of JPEG around the eyes; 1 is none
uint8[] portrait                            # BGR picture of the face, 224 by 224; empty unless the head model needs it
