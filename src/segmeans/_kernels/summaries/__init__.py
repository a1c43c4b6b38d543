"""From pixels to levels, buckets and statistics."""
