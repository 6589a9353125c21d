"""From pixels to sightings."""
