"""Topics out: each class publishes one view of a record."""
