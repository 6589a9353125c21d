"""What a behaviour can ask for."""
