"""What the face stage learns: whether a picture shows a face, and whose."""
