"""Objects placed by sight: by their tags, or by what they look like."""
