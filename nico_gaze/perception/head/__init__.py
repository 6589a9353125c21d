"""Each face's pose."""
