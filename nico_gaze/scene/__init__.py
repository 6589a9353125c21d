"""What can be looked at, and where the cameras are."""
