"""Topics in: each class feeds one part of the pipeline."""
