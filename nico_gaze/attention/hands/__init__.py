"""What hands point at, reach for, touch and hold."""
