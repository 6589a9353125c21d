"""Measures of a whole recording."""
