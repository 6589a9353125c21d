# Something that happened. Whatever starts also ends, and each event is sent once.

std_msgs/Header header  # when it happened, which is a little before it was known
string kind             # look_, eye_contact_ or shared_attention_, then started or ended; person_arrived; person_left;
                        # and with hands on: pointing_, reaching_, touching_ or holding_, then started or ended
uint32 person           # their id; 0 for a hand whose owner is not known
string target           # empty for an arrival or a leaving
string leader           # for shared_attention_started, who looked first: "robot" or "person"
float64 latency         # and how long the other took to follow [s]
uint32 hand             # a gesture's, as in Hand; its end names the same hand, person and target as its start
