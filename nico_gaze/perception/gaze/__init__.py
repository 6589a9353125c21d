"""Each face's gaze, as one camera sees it."""
