"""Where the cameras really are, by what they see: the still background, and the sheet."""
