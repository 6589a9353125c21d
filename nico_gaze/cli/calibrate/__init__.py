"""Measure the lenses, the eyes' poses, the table, its objects, or one person."""
