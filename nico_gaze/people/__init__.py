"""From sightings to people: who is who, one ray each, and their own profile."""
