"""From gaze rays to targets: likelihood, selection and events."""
