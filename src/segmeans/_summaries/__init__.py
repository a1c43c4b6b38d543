"""Small stand-ins for an image's pixels. Summaries of one kind add up."""
