"""From pixels to the joints of hands."""
