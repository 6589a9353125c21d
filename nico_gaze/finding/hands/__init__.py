"""Hands, and what they carry, found by sight."""
