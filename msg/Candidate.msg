# An object that a person may have meant.

string target        # an object's id or a group
float64 probability  # [0 to 1]
string[] evidence    # what spoke for it: gaze, pointing, reaching, touching or holding
